#include "query/samples.h"
#include "render/sampled.h"

/* By hf_lifetime_order. */
static const hf_option options[] = {
    {"sort", "ORDER", "bytes (the default), promoted or never_collected", HF_TYPE_CHOICE,
     HF_CHOICES("bytes", "promoted", "never_collected")},
    {0},
};

static hf_error *add_blocks(hf_request *request, hf_selection *selection, void *lifetimes)
{
    (void)request;
    const hf_store *store;
    const hf_u32_vector *blocks;
    HF_TRY(hf_selection_need_blocks(selection, "lifetimes"));
    HF_TRY(hf_selection_indices(selection, &store, &blocks));
    return hf_lifetimes_add(lifetimes, store, blocks, &selection->filter.frames);
}

static hf_error *add_file(hf_request *request, hf_session_file *file, void *lifetimes)
{
    return hf_request_select(request, file, (hf_setting){0}, add_blocks, lifetimes);
}

static hf_error *compute(hf_request *request, hf_lifetimes *lifetimes)
{
    lifetimes->by = (hf_grouping)hf_request_choice(request, "by");
    HF_TRY(hf_request_each_file(request, add_file, lifetimes));
    hf_lifetimes_rank(lifetimes, (hf_lifetime_order)hf_request_choice(request, "sort"), request->limit);
    return NULL;
}

HF_DEFINE_ANSWER(hf_lifetimes, compute, hf_lifetimes_deinit, hf_lifetimes_json, hf_lifetimes_text)

const hf_question hf_question_lifetimes = {
    .name = "lifetimes",
    .summary = "show how long each function's blocks live",
    .rank = 45,
    .description = "Splits what was allocated into what died in the minor heap, what died later, and what was never\n"
                   "collected. MEAN LIFE is that of the collected bytes. The JSON also has a histogram.\n",
    .examples = "holdfast lifetimes app.holdfast --sort promoted\n"
                "holdfast lifetimes trace.ctf --by line --allocated 2s..5s\n",
    .files = HF_SUMMED_FILES,
    .limit = {"rows", 200, 2000, 20},
    .options = {hf_grouping_options, options, HF_MEMORY_FILTERS},
    .answer = answer,
    .excerpts = {{HF_ABOUT_MOMENT | HF_ABOUT_MARK, {{"limit", "50"}}, "by"}},
    .refinements = "sort",
    .shape = "Lifetimes",
    .types = "interface Fates { died_young: number; died_old: number; never_collected: number }"
             "interface LifetimeSite extends Fates { name: string; bytes: number; promoted: number;"
             "  mean_lifetime_us: number | null }"
             "interface Lifetimes { total: LifetimeSite; buckets: (Fates & { from_us: number; to_us: number })[];"
             "  end_us: number; sites: LifetimeSite[]; rest: LifetimeSite | null }",
};
