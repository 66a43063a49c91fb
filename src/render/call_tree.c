/* In the text, an only child stands directly under its parent, and only a fork indents: stacks are often a hundred
 * frames deep, and mostly straight. */
#include "render/sampled.h"

#include "render/figures.h"
#include "render/shares.h"

#define BRANCH "\xe2\x94\x9c\xe2\x94\x80 "
#define LAST_BRANCH "\xe2\x94\x94\xe2\x94\x80 "
#define TRUNK "\xe2\x94\x82  "
#define NO_TRUNK "   "

#define REST_PERCENT 0.5

enum {
    MAX_INDENT_BYTES = 400
};

/* A node some of whose lines are still to come. */
typedef struct {
    const hf_tree_node *node;
    uint32_t branches_left;
    bool forks;
    size_t indent; /* the bytes of the margin that its branches start after */
} open_node;

typedef struct {
    const hf_call_tree *tree;
    hf_table cells;
    hf_buffer margin;
    hf_vector(open_node) open;
} printer;

static void add_figures(printer *state, hf_style style, uint64_t samples, uint64_t self_samples)
{
    hf_scale scale = state->tree->sides->scale;
    hf_table_cell(&state->cells, style, "%s", hf_format_samples(scale, samples).text);
    if (scale.variance > 0)
        hf_table_cell(&state->cells, HF_STYLE_DIM, "%s", hf_format_error(scale, samples).text);
    hf_table_cell(&state->cells, style, "%.1f%%", hf_percent(samples, state->tree->sides->total_samples));
    hf_table_cell(&state->cells, style, "%s", self_samples ? hf_format_samples(scale, self_samples).text : "");
}

/* Adds the name of the innermost open node's next branch, and leaves the margin for what is under it. */
static void add_branch(printer *state, hf_style style, const char *name)
{
    open_node *parent = &state->open.items[state->open.count - 1];
    bool is_last = --parent->branches_left == 0;
    const char *joint = is_last ? LAST_BRANCH : BRANCH;
    state->margin.length = HF_MIN(parent->indent, state->margin.length);
    hf_table_cell(&state->cells, style, "%s%s%s", hf_buffer_text(&state->margin), parent->forks ? joint : "", name);
    if (parent->forks && state->margin.length < MAX_INDENT_BYTES)
        hf_buffer_append_text(&state->margin, is_last ? NO_TRUNK : TRUNK);
}

static void close_nodes(printer *state, size_t depth)
{
    for (; state->open.count > depth; state->open.count--) {
        const open_node *open = &state->open.items[state->open.count - 1];
        if (open->branches_left == 0)
            continue;
        add_figures(state, HF_STYLE_DIM, open->node->sides->rest_samples, 0);
        add_branch(state, HF_STYLE_DIM, "(others)");
        hf_table_end_row(&state->cells);
    }
}

static hf_error *add_node(printer *state, const hf_tree_node *node)
{
    const hf_tree_node *root = &state->tree->nodes.items[state->tree->root];
    close_nodes(state, node->depth - root->depth);
    add_figures(state, HF_STYLE_PLAIN, node->sides->samples, node->sides->self_samples);
    if (node == root)
        hf_table_cell(&state->cells, HF_STYLE_BOLD, "%s", hf_source_spelling(node->name));
    else
        add_branch(state, HF_STYLE_PLAIN, hf_source_spelling(node->name));
    hf_table_place(&state->cells, state->tree->by, node->place);

    /* A rest that is a sliver, or is all there is, shows in the figures without a line of its own. */
    bool shows_rest =
        node->child_count > 0 && hf_percent(node->sides->rest_samples, root->sides->samples) >= REST_PERCENT;
    uint32_t branches = node->child_count + shows_rest;
    return hf_vector_push(&state->open, (open_node){node, branches, branches > 1, state->margin.length});
}

void hf_call_tree_text(const hf_call_tree *tree, hf_text *text)
{
    if (tree->nodes.items[tree->root].sides->samples == 0)
        return;

    hf_column columns[HF_TABLE_MAX_COLUMNS];
    size_t count = 0;
    columns[count++] = (hf_column){hf_scale_heading(tree->sides->scale), true};
    if (tree->sides->scale.variance > 0)
        columns[count++] = (hf_column){"ERROR", true};
    columns[count++] = (hf_column){"%", true};
    columns[count++] = (hf_column){tree->callers ? "OUTERMOST" : "SELF", true};
    columns[count++] = (hf_column){tree->callers ? "EACH IS CALLED BY THOSE UNDER IT" : "EACH CALLS THOSE UNDER IT"};
    columns[count++] = (hf_column){""};

    printer state = {.tree = tree};
    hf_table_init(&state.cells, columns, count);
    bool failed = false;
    for (size_t index = tree->root; !failed && index < tree->nodes.count; index++)
        failed = add_node(&state, &tree->nodes.items[index]) != NULL;
    close_nodes(&state, 0);
    hf_text_printf(text, "\n");
    hf_table_finish(&state.cells, text);
    text->buffer.failed |= failed || state.margin.failed;
    hf_buffer_deinit(&state.margin);
    hf_vector_deinit(&state.open);
}

static json_t *node_json(const hf_call_tree *tree, const hf_tree_node *node, size_t first)
{
    json_int_t depth = node->depth - (json_int_t)first;
    json_t *object = json_pack("{s:o, s:I, s:o}", "name", hf_json_name(node->name), "depth", depth, "parent",
                               depth ? json_integer(node->parent - (json_int_t)first) : json_null());
    object = hf_json_set_samples(object, "", tree->sides->scale, node->sides->samples);
    object = hf_json_set(object, "percent", json_real(hf_percent(node->sides->samples, tree->sides->total_samples)));
    object = hf_json_set_error(object, "error_", tree->sides->scale, node->sides->samples);
    object = hf_json_set_samples(object, "self_", tree->sides->scale, node->sides->self_samples);
    object = hf_json_set_samples(object, "rest_", tree->sides->scale, node->sides->rest_samples);
    return hf_json_set_place(object, node->place);
}

/* Depths and parents count from the first. */
static json_t *nodes_json(const hf_call_tree *tree, size_t first, size_t end)
{
    json_t *array = json_array();
    for (size_t index = first; array && index < end; index++)
        array = hf_json_append(array, node_json(tree, &tree->nodes.items[index], first));
    return array;
}

json_t *hf_call_tree_json(const hf_call_tree *tree)
{
    json_t *object = json_pack("{s:s}", "by", hf_grouping_names[tree->by]);
    object = hf_json_set_total(object, tree->sides->scale, tree->sides->total_samples);
    object = hf_json_set(object, "direction", json_string(tree->callers ? "callers" : "callees"));
    object = hf_json_set(object, "ancestors", nodes_json(tree, 0, tree->root));
    return hf_json_set(object, "nodes", nodes_json(tree, tree->root, tree->nodes.count));
}
