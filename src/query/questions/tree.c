#include "base/spelling.h"
#include "base/suggest.h"
#include "base/units.h"
#include "query/samples.h"
#include "render/sampled.h"

#define DEFAULT_MIN_PERCENT 0.5

static const hf_option options[] = {
    {"callers", NULL, "start at the innermost frames, and branch to their callers"},
    {"root", "NAME", "start at this function, wherever it is called"},
    {"path", "NAME", "start at this child of the root; repeat it to go further down", .repeatable = true},
    {"min-percent", "P", "leave out nodes under P% of the root"},
    {"depth", "N|all", "how many levels to show", HF_TYPE_COUNT},
    {"keep-recursion", NULL, "give each level of a function that calls itself its own node"},
    {0},
};

typedef struct {
    hf_selection_sum samples;
    hf_tree_query query;
    hf_call_tree tree;
} call_tree;

/* Giving one of --limit and --min-percent lifts the other's default. */
static hf_error *parse_query(const hf_request *request, hf_tree_query *query)
{
    const char *percent = hf_request_text(request, "min-percent");
    bool has_limit = hf_request_text(request, "limit") != NULL;
    *query = (hf_tree_query){.by = (hf_grouping)hf_request_choice(request, "by"),
                             .callers = hf_request_text(request, "callers") != NULL,
                             .root = hf_request_text(request, "root"),
                             .keep_recursion = hf_request_text(request, "keep-recursion") != NULL,
                             .limit = percent && !has_limit ? SIZE_MAX : request->limit,
                             .depth = hf_request_count(request, "depth", SIZE_MAX),
                             .min_percent = has_limit ? 0 : DEFAULT_MIN_PERCENT};
    if (percent && !(hf_parse_number(hf_slice_of(percent), &query->min_percent) && query->min_percent >= 0 &&
                     query->min_percent <= 100))
        return hf_error_create(HF_ERROR_USAGE, "--min-percent takes a number from 0 to 100, not \"%s\"", percent);

    const char *name;
    for (size_t position = 0; (name = hf_settings_next(request->settings, "path", &position));)
        HF_TRY(hf_vector_push(&query->path, name));
    return NULL;
}

/* A name that the file does not have at all is a mistake; one that the filters removed is an empty answer. */
static hf_error *check_name(const call_tree *result, const char *name)
{
    const hf_labels *labels = &result->tree.sides->labels;
    if (hf_labels_find_given(labels, name) != HF_NO_LABEL)
        return NULL;
    hf_suggestion suggestion = hf_suggestion_start(name);
    for (hf_label label = 1; label < hf_labels_count(labels); label++) {
        hf_suggestion_consider(&suggestion, hf_source_spelling(hf_label_name(labels, label)));
        hf_suggestion_consider(&suggestion, hf_label_name(labels, label));
    }
    const char *kind = hf_grouping_names[result->tree.by];
    const char *files = hf_selection_sum_name(&result->samples);
    if (suggestion.best)
        return hf_error_create(HF_ERROR_ABSENT, "no %s \"%s\" in %s; did you mean \"%s\"?", kind, name, files,
                               suggestion.best);
    return hf_error_create(HF_ERROR_ABSENT, "no %s \"%s\" in %s; give a whole name, or a pattern to --focus", kind,
                           name, files);
}

static hf_error *compute(hf_request *request, call_tree *result)
{
    const hf_call_tree *tree = &result->tree;
    HF_TRY(parse_query(request, &result->query));
    HF_TRY(hf_request_weigh(request, HF_WHOLE_STACKS, &result->samples));
    HF_TRY(hf_call_tree_compute(&result->samples.column, 1, &result->query, &result->tree));
    if (tree->nodes.items[tree->root].sides->samples > 0)
        return NULL;

    for (size_t index = result->query.root ? 0 : 1; index <= tree->root; index++)
        HF_TRY(check_name(result, tree->nodes.items[index].name));
    return NULL;
}

static void deinit(call_tree *result)
{
    hf_call_tree_deinit(&result->tree);
    hf_tree_query_deinit(&result->query);
    hf_selection_sum_deinit(&result->samples);
}

static json_t *as_json(const call_tree *result)
{
    return hf_json_set_files(hf_call_tree_json(&result->tree), &result->samples);
}

static void as_text(const call_tree *result, hf_text *text)
{
    const hf_tree_node *root = &result->tree.nodes.items[result->tree.root];
    hf_selection_sum_text(&result->samples, text);
    hf_call_tree_text(&result->tree, text);
    if (result->tree.sides->total_samples > 0 && root->sides->samples == 0)
        hf_text_printf(text, "None of them is under %s.\n", root->name);
}

HF_DEFINE_ANSWER(call_tree, compute, deinit, as_json, as_text)

const hf_question hf_question_tree = {
    .name = "tree",
    .summary = "show the call tree of allocations or of CPU time",
    .rank = 40,
    .description = "Shows the heaviest part of the call tree: by default at most 100 nodes, each at least 0.5% of the\n"
                   "root. A function that calls itself is one node. Only a fork indents.\n",
    .examples = "holdfast tree app.holdfast --at peak\n"
                "holdfast tree app.holdfast --callers --depth 3\n"
                "holdfast tree trace.ctf --root Stdlib__Hashtbl.resize --callers\n"
                "holdfast tree trace.ctf --by module --min-percent 2\n",
    .files = HF_SUMMED_FILES,
    .limit = {"nodes", 100, 20000},
    .options = {options, hf_grouping_options, HF_SAMPLE_FILTERS},
    .answer = answer,
    .shape = "Tree",
    .types = "interface TreeNode extends Site, Share, Counted<'self_'>, Counted<'rest_'> {"
             "  depth: number; parent: number | null }"
             "interface Tree extends Total { by: SiteGrouping; direction: 'callees' | 'callers';"
             "  ancestors: TreeNode[]; nodes: TreeNode[] }",
};
