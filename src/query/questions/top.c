#include "query/samples.h"
#include "render/sampled.h"

static const hf_option options[] = {
    {"inclusive", NULL, "also show each row together with all that it calls"},
    {"sort", "ORDER", "self (the default) or inclusive", HF_TYPE_CHOICE, HF_CHOICES("self", "inclusive")},
    {"search", "PATTERN", "show only matching rows; the others go in the last row"},
    {0},
};

typedef struct {
    hf_selection_sum samples;
    hf_flat_table table;
} top;

static hf_error *compute(hf_request *request, top *result)
{
    hf_flat_query query = {.by = (hf_grouping)hf_request_choice(request, "by"),
                           .limit = request->limit,
                           .inclusive = hf_request_text(request, "inclusive") != NULL,
                           .sort_by_inclusive = hf_request_choice(request, "sort") == 1,
                           .search = hf_request_text(request, "search")};
    HF_TRY(hf_request_weigh(request, hf_flat_query_detail(&query), &result->samples));
    return hf_flat_table_compute(&result->samples.column, &query, &result->table);
}

static void deinit(top *result)
{
    hf_flat_table_deinit(&result->table);
    hf_selection_sum_deinit(&result->samples);
}

static json_t *as_json(const top *result)
{
    return hf_json_set_files(hf_flat_table_json(&result->table), &result->samples);
}

static void as_text(const top *result, hf_text *text)
{
    hf_selection_sum_text(&result->samples, text);
    hf_flat_table_text(&result->table, text);
}

HF_DEFINE_ANSWER(top, compute, deinit, as_json, as_text)

const hf_question hf_question_top = {
    .name = "top",
    .summary = "list who allocated most, or what is live at a moment",
    .rank = 30,
    .description =
        "Charges each sample to its innermost named frame. Without --at, counts all that was ever allocated.\n"
        "The rows sum to 100%, and ERROR is the sampling error at 95% confidence.\n",
    .examples = "holdfast top app.holdfast --at peak\n"
                "holdfast top app.holdfast --at end --by line --hide Stdlib\n"
                "holdfast top fleet/*.holdfast --at end\n"
                "holdfast top trace.ctf --allocated 2s..5s --collected never\n"
                "holdfast top trace.ctf --focus Parser --limit all --json\n",
    .files = HF_SUMMED_FILES,
    .limit = {"rows", 200, 2000, 20},
    .options = {hf_grouping_options, options, HF_SAMPLE_FILTERS},
    .answer = answer,
    .excerpts = {{HF_ABOUT_MOMENT | HF_ABOUT_MARK | HF_ABOUT_CPU, {{"inclusive", ""}, {"limit", "100"}}, "by"}},
    .refinements = "search sort inclusive",
    .shape = "Top",
    .types = "type SiteGrouping = 'function' | 'line' | 'module' | 'file';"
             "interface Site { name: string; function?: string; file?: string; line?: number }"
             "type Share = Counted & Amount<'error_'> & { percent: number };"
             "type TopRow = Site & Share & Partial<Counted<'inclusive_'>> & { callers: (Site & Counted)[] };"
             "interface Top extends Total { by: SiteGrouping; rows: TopRow[]; rest: Share & { count: number } }",
};
