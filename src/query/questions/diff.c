/* One of the two comparisons, `diff/samples` or `heap/diff`, as the flags and the files decide. */
#include "query/sides.h"
#include "render/heap/growth.h"
#include "render/process/process.h"
#include "render/sampled.h"

/* The first are those of hf_grouping. */
static const hf_option options[] = {
    {"by", "KEY", "function, line, module or file for samples; owner, root, site, type or ref for snapshots",
     HF_TYPE_CHOICE, HF_CHOICES("function", "line", "module", "file", "root", "site", "type", "ref", "owner")},
    {0},
};

typedef struct {
    bool is_of_snapshots;
    hf_sampled_diff sampled;
    hf_process_change process; /* beside that */
    hf_heap_growth exact;
} comparison;

static hf_error *complete_sides(const hf_request *request, hf_sides *sides)
{
    const char *at = hf_request_text(request, "at");
    const char *from = sides->moments[HF_OLD];
    const char *to = sides->moments[HF_NEW];
    bool one_file = request->file_count == 1;
    sides->is_series |= one_file && !from && !to;

    if (at && (one_file || from || to))
        return hf_error_create(HF_ERROR_USAGE, "--at is one moment of two files; otherwise use --from and --to");
    if (hf_request_text(request, "cpu") && (one_file || from || to))
        return hf_error_create(HF_ERROR_USAGE, "diff --cpu compares two files, and takes no --from or --to");
    if (!sides->is_series && to && !from)
        return hf_error_create(HF_ERROR_USAGE, "--to needs --from");
    if (!one_file && from && !to)
        return hf_error_create(HF_ERROR_USAGE, "with two files, --from needs --to; --at gives both the same moment");

    if (at)
        sides->moments[HF_OLD] = sides->moments[HF_NEW] = at;
    if (one_file && !to)
        sides->moments[HF_NEW] = "end";
    return NULL;
}

/* The name of a given flag that snapshots cannot honour, or NULL. */
static const char *flag_for_samples(const hf_request *request)
{
    static const hf_option_groups groups = {hf_block_options, hf_cpu_options};
    if (hf_request_text(request, "by") && hf_request_choice(request, "by") <= HF_BY_FILE)
        return "by";
    for (const hf_option *option = NULL; (option = hf_option_next(groups, option));) {
        if (hf_request_text(request, option->name) && strcmp(option->name, "size") != 0)
            return option->name;
    }
    return NULL;
}

/* Clears `*are_snapshots` unless this side is one. */
static hf_error *consider_side(const hf_request *request, const hf_source *source, const char *text,
                               bool *are_snapshots)
{
    if (!text || !(source->profile.contents & HF_HAS_MEMORY)) {
        *are_snapshots &= source->profile.snapshots.count > 0;
        return NULL;
    }

    hf_process_set processes = {0};
    hf_moment moment = {0};
    hf_error *error = hf_process_set_parse(request->settings, source, &processes);
    if (!error)
        error = hf_moment_parse(source, &processes, text, &moment);
    hf_process_set_deinit(&processes);
    *are_snapshots &= moment.kind == HF_MOMENT_SNAPSHOT;
    return error;
}

/* The flags decide if they can, and otherwise what the two sides are. */
static hf_error *wants_snapshots(const hf_request *request, const hf_sides *sides, bool *wanted_out)
{
    const char *for_samples = flag_for_samples(request);
    *wanted_out = sides->is_series || hf_request_choice(request, "by") > HF_BY_FILE ||
                  hf_request_text(request, "cells") || hf_request_text(request, "depth") ||
                  hf_request_text(request, "under") || hf_request_text(request, "demote") ||
                  hf_request_text(request, "entries");
    if (*wanted_out && for_samples)
        return hf_error_create(HF_ERROR_USAGE,
                               "this --%s is for samples, and the other arguments ask for snapshots; compare samples "
                               "with --from MOMENT --to MOMENT --by function",
                               for_samples);
    if (*wanted_out || for_samples)
        return NULL;

    *wanted_out = true;
    for (size_t side = 0; side < HF_MAX_SIDES; side++)
        HF_TRY(consider_side(request, sides->files[side]->source, sides->moments[side], wanted_out));
    return NULL;
}

static hf_error *compute(hf_request *request, comparison *result)
{
    hf_sides sides = hf_request_sides(request);
    HF_TRY(complete_sides(request, &sides));
    HF_TRY(wants_snapshots(request, &sides, &result->is_of_snapshots));
    result->exact.diff.limit = hf_request_text(request, "limit") ? request->limit : HF_HEAP_DEFAULT_LIMIT;
    if (result->is_of_snapshots)
        return hf_sides_compare_snapshots(request, &sides, &result->exact);

    hf_grouping by = (hf_grouping)hf_request_choice(request, "by");
    HF_TRY(hf_sides_select(request, &sides, result->sampled.sides));
    if (by == HF_BY_LINE && request->file != request->new_file)
        hf_warn(request->warnings, "lines are matched by number, which holds only if the source is unchanged");
    HF_TRY(hf_sides_compare_processes(&sides, result->sampled.sides, &result->process));
    return hf_sampled_diff_compute(&result->sampled, by, request->limit);
}

static void deinit(comparison *result)
{
    hf_sampled_diff_deinit(&result->sampled);
    hf_heap_growth_deinit(&result->exact);
}

static json_t *as_json(const comparison *result)
{
    if (result->is_of_snapshots)
        return hf_heap_growth_json(&result->exact);
    return hf_json_set(hf_sampled_diff_json(&result->sampled), "process", hf_process_change_json(&result->process));
}

static void as_text(const comparison *result, hf_text *text)
{
    if (result->is_of_snapshots) {
        hf_heap_growth_text(&result->exact, text);
        return;
    }
    hf_sampled_diff_text(&result->sampled, text);
    hf_process_change_text(&result->process, text);
}

HF_DEFINE_ANSWER(comparison, compute, deinit, as_json, as_text)

const hf_question hf_question_diff = {
    .name = "diff",
    .route = "diff/any",
    .summary = "show what grew between two moments or two files",
    .rank = 70,
    .description =
        "Compares two files, or two moments of one. If both sides are snapshots the answer is exact, and by\n"
        "root; otherwise it comes from the samples, by function, and growth within the sampling error is\n"
        "marked ~. Within one file, --to is the end by default, and without moments the answer is the series\n"
        "of all its snapshots. For snapshots it also names the entries that are new or grew, in the containers\n"
        "of the owners that grew the most. A second table has the growth of each part\n"
        "of the process, such as C's.\n",
    .examples = "holdfast diff app.holdfast --from warmed-up --to end\n"
                "holdfast diff before.holdfast after.holdfast\n"
                "holdfast diff before.ctf after.ctf --at peak --by module\n"
                "holdfast diff server.holdfast --by owner\n",
    .files = HF_TWO_FILES,
    .limit = {"rows", 200, 2000, 20},
    .options = {hf_side_options, hf_series_options, options, hf_heap_table_options, HF_SAMPLE_FILTERS},
    .answer = answer,
    .shape = "SampledDiff | HeapDiff",
};
