#include "base/suggest.h"
#include "cli/sampled_input.h"
#include "render/sampled.h"

static const hf_option tree_options[] = {
    {"callers", NULL, "start at the innermost frames, and branch to their callers"},
    {"root", "NAME", "start at this function, wherever it is called"},
    {"path", "NAME", "start at this child of the root; repeat it to go further down", .repeatable = true},
    {"by", "KEY", "a node is a function (the default), line, module or file", .choices = hf_grouping_names},
    {"limit", "N|all", "how many nodes to show, heaviest first"},
    {"min-percent", "P", "leave out nodes under P% of the root"},
    {"depth", "N|all", "how many levels to show"},
    {"keep-recursion", NULL, "give each level of a function that calls itself its own node"},
    {0},
};

/* A name that the file does not have at all is a mistake; one that the filters removed is an empty answer. */
static hf_error *check_name(const char *files, const hf_call_tree *tree, const char *name)
{
    hf_suggestion suggestion = hf_suggestion_start(name);
    for (hf_label label = 1; label < hf_labels_count(&tree->labels); label++) {
        if (strcmp(hf_label_name(&tree->labels, label), name) == 0)
            return NULL;
        hf_suggestion_consider(&suggestion, hf_label_name(&tree->labels, label));
    }
    const char *kind = hf_grouping_names[tree->by];
    if (suggestion.best)
        return hf_error_create(HF_ERROR_ABSENT, "no %s \"%s\" in %s; did you mean \"%s\"?", kind, name, files,
                               suggestion.best);
    return hf_error_create(HF_ERROR_ABSENT, "no %s \"%s\" in %s; give a whole name, or a pattern to --focus", kind,
                           name, files);
}

static hf_error *grow_tree(hf_sampled_input *input, const hf_tree_query *query, hf_call_tree *tree)
{
    HF_TRY(hf_call_tree_compute(&input->weighted, query, tree));
    if (tree->nodes.items[0].samples > 0)
        return NULL;

    if (query->root)
        HF_TRY(check_name(hf_sampled_input_name(input), tree, query->root));
    for (size_t index = 0; index < query->path.count; index++)
        HF_TRY(check_name(hf_sampled_input_name(input), tree, query->path.items[index]));
    return NULL;
}

static hf_error *report(hf_invocation *invocation, hf_sampled_input *input, hf_tree_query *query, hf_call_tree *tree)
{
    HF_TRY(hf_tree_query_parse(&invocation->options, query));
    HF_TRY(hf_sampled_input_weigh(invocation, HF_WHOLE_STACKS, input));
    HF_TRY(grow_tree(input, query, tree));
    if (hf_invocation_wants_json(invocation))
        return hf_sampled_input_print_json(invocation, input, hf_call_tree_json(tree));

    hf_text text = hf_sampled_input_text(invocation, input);
    hf_call_tree_text(tree, &text);
    if (tree->total_samples > 0 && tree->nodes.items[0].samples == 0)
        hf_text_printf(&text, "None of them is under %s.\n", tree->nodes.items[0].name);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run_tree(hf_invocation *invocation)
{
    hf_sampled_input input = {0};
    hf_tree_query query = {0};
    hf_call_tree tree = {0};
    hf_error *error = report(invocation, &input, &query, &tree);
    hf_call_tree_deinit(&tree);
    hf_tree_query_deinit(&query);
    hf_sampled_input_close(&input);
    return error;
}

const hf_command hf_command_tree = {
    .name = "tree",
    .rank = 40,
    .operands = "FILE...",
    .summary = "show the call tree of allocations or of CPU time",
    .description = "Shows the heaviest part of the call tree: by default at most 100 nodes, each at least 0.5% of the\n"
                   "root. A function that calls itself is one node. Only a fork indents.\n",
    .examples = "holdfast tree app.holdfast --at peak\n"
                "holdfast tree app.holdfast --callers --depth 3\n"
                "holdfast tree trace.ctf --root Stdlib__Hashtbl.resize --callers\n"
                "holdfast tree trace.ctf --by module --min-percent 2\n",
    .options = {tree_options, hf_sample_options, hf_frame_options, hf_process_options, hf_output_options},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run_tree,
};
