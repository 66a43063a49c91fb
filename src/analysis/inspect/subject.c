#include "analysis/inspect/subject.h"

#include "analysis/heap/selector.h"
#include "analysis/inspect/entries.h"
#include "base/units.h"

#define FOLDED_ROW "node:"
#define LIFTED_BY_FLAMBDA ".(value)"

static hf_error *find_by_id(const hf_heap *heap, const char *name, hf_inspected *subject)
{
    uint64_t id;
    if (!hf_slice_to_count(hf_slice_of(name + 1), &id) || id == 0 || id >= heap->graph.node_count)
        return hf_error_create(HF_ERROR_ABSENT,
                               "%s: the snapshot has no %s; its ids are @1 to @%lu, and each snapshot has its own",
                               heap->source->name, name, (unsigned long)heap->graph.node_count - 1);
    subject->kind = id <= heap->graph.roots.count ? HF_SUBJECT_ROOTS : HF_SUBJECT_BLOCK;
    return hf_vector_push(&subject->nodes, (hf_node_id)id);
}

/* A row that is a holder stands for the rows right below it. */
static hf_error *find_folded(hf_heap *heap, const char *number, const char *by, hf_inspected *subject)
{
    hf_heap_group row;
    hf_setting settings[] = {{"node", number}, {"by", by ? by : "root"}};
    HF_TRY(hf_heap_choose_group(heap, &(hf_settings){settings, HF_COUNT(settings)}, "node", &row));
    const hf_group *groups = row.tree->groups.items;
    bool is_holder = row.id == 0 || groups[row.id].is_holder;
    for (hf_node_id node = (hf_node_id)heap->graph.roots.count + 1; node < heap->graph.node_count; node++) {
        hf_group_id id = hf_group_of_node(row.tree, node);
        bool is_member =
            is_holder ? id > row.id && id < groups[row.id].end && groups[groups[id].parent].is_holder : id == row.id;
        if (is_member)
            HF_TRY(hf_vector_push(&subject->nodes, node));
    }
    return NULL;
}

static hf_error *find_frames(const hf_holders *holders, const char *name, hf_inspected *subject)
{
    for (hf_holder_id id = 1; id < holders->first_shared; id++) {
        const hf_holder *holder = &holders->list.items[id];
        if (holder->kind != HF_ROOT_STACK || strcmp(holder->name, name) != 0)
            continue;
        subject->kind = HF_SUBJECT_ROOTS;
        for (hf_node_id root = holder->first_root; root != 0; root = holders->next_root[root])
            HF_TRY(hf_vector_push(&subject->nodes, root));
    }
    return NULL;
}

static int compare_nodes(const void *left, const void *right)
{
    return HF_COMPARE(*(const hf_node_id *)left, *(const hf_node_id *)right);
}

/* The blocks that it holds itself, or else those through which it reaches its others. */
static hf_error *find_values(const hf_owners *owners, const bool *chosen, hf_inspected *subject)
{
    for (hf_owner_id id = 1; id < owners->list.count; id++) {
        const hf_owner *owner = &owners->list.items[id];
        hf_node_id value = owner->form == HF_OWNER_REST ? owners->list.items[owner->whole].value : owner->value;
        if (chosen[id] && !chosen[owner->whole] && !chosen[owner->module] && value != 0)
            return hf_vector_push(&subject->nodes, value);
    }
    hf_u32_vector *nodes = &subject->nodes;
    for (size_t index = 0; index < owners->starts.count; index++) {
        if (chosen[owners->of_node[owners->starts.items[index]]])
            HF_TRY(hf_vector_push(nodes, owners->starts.items[index]));
    }
    hf_vector_sort(nodes, compare_nodes);
    size_t count = 0;
    for (size_t index = 0; index < nodes->count; index++) {
        if (count == 0 || nodes->items[count - 1] != nodes->items[index])
            nodes->items[count++] = nodes->items[index];
    }
    nodes->count = count;
    return NULL;
}

static hf_error *find_owner(const hf_heap *heap, hf_slice name, const char *suffix, hf_inspected *subject)
{
    hf_buffer text = {0};
    bool *chosen = NULL;
    hf_buffer_printf(&text, "%.*s%s", (int)name.length, name.text, suffix);
    hf_error *error =
        text.failed ? &hf_out_of_memory : hf_owners_find(&heap->owners, hf_buffer_text(&text), HF_BY_NAME, &chosen);
    if (!error && chosen)
        error = find_values(&heap->owners, chosen, subject);
    hf_free(chosen);
    hf_buffer_deinit(&text);
    return error;
}

/* The block in the field of that name or number, or 0. */
static hf_node_id follow_field(const hf_heap *heap, hf_node_id node, hf_slice name)
{
    const hf_heap_graph *graph = &heap->graph;
    hf_reading block = hf_datum_read(heap, hf_datum_of_node(node));
    uint64_t position;
    bool is_number = hf_slice_to_count(name, &position);
    for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        hf_slice label = hf_reading_step_name(heap, &block, graph->edge_field[edge]);
        if (is_number ? graph->edge_field[edge] == block.first_field + position
                      : label.length == name.length && memcmp(label.text, name.text, name.length) == 0)
            return graph->edges[edge];
    }
    return 0;
}

static hf_error *find_owner_or_field(const hf_heap *heap, const char *name, hf_inspected *subject)
{
    hf_slice owner = hf_slice_of(name);
    hf_slice field;
    do {
        HF_TRY(find_owner(heap, owner, "", subject));
    } while (subject->nodes.count == 0 && hf_slice_split_last(owner, '.', &owner, &field));

    for (const char *rest = name + owner.length; subject->nodes.count > 0 && *rest; rest += 1 + field.length) {
        field = (hf_slice){rest + 1, strcspn(rest + 1, ".")};
        bool can_follow = subject->nodes.count == 1 && field.length > 0;
        subject->nodes.items[0] = can_follow ? follow_field(heap, subject->nodes.items[0], field) : 0;
        subject->nodes.count = subject->nodes.items[0] != 0;
    }
    return NULL;
}

static hf_error *find_selected(hf_heap *heap, const char *name, hf_inspected *subject)
{
    hf_node_set set = {0};
    hf_error *error = hf_select(heap, name, &set, NULL);
    if (!error)
        hf_node_set_add_values(&set, &heap->graph);
    for (hf_node_id node = (hf_node_id)heap->graph.roots.count + 1; !error && node < heap->graph.node_count; node++) {
        subject->is_sampled |= set.nodes[node] == HF_NAMED_BY_SAMPLE && !hf_heap_sites_are_exact(heap);
        if (hf_node_set_has(&set, node))
            error = hf_vector_push(&subject->nodes, node);
    }
    hf_node_set_deinit(&set);
    return error;
}

static hf_error *find_named(hf_heap *heap, const char *name, const hf_settings *settings, hf_inspected *subject)
{
    if (hf_slice_starts_with(hf_slice_of(name), FOLDED_ROW))
        return find_folded(heap, name + strlen(FOLDED_ROW), hf_settings_get(settings, "by"), subject);
    HF_TRY(hf_heap_need_owners(heap));
    bool names_a_stack = hf_slice_starts_with(hf_slice_of(name), "stack:");
    HF_TRY(find_frames(&heap->owners.holders, name + (names_a_stack ? strlen("stack:") : 0), subject));
    if (subject->nodes.count == 0)
        HF_TRY(find_owner_or_field(heap, name, subject));
    if (subject->nodes.count == 0)
        HF_TRY(find_owner(heap, hf_slice_of(name), LIFTED_BY_FLAMBDA, subject));
    return subject->nodes.count == 0 ? find_selected(heap, name, subject) : NULL;
}

hf_error *hf_inspected_find(hf_heap *heap, const char *name, const hf_settings *settings, hf_inspected *subject)
{
    if (name[0] == '@')
        return find_by_id(heap, name, subject);
    HF_TRY(find_named(heap, name, settings, subject));
    if (subject->kind != HF_SUBJECT_ROOTS && (subject->nodes.count > 1 || subject->is_sampled))
        subject->kind = HF_SUBJECT_BLOCKS;
    if (subject->nodes.count > 0)
        return NULL;

    const char *suggestion = hf_selector_suggestion(heap, name);
    if (suggestion)
        return hf_error_create(HF_ERROR_ABSENT, "%s: no block of the heap is called \"%s\"; did you mean \"%s\"?",
                               heap->source->name, name, suggestion);
    return hf_error_create(HF_ERROR_ABSENT,
                           "%s: no block of the heap is called \"%s\"; `holdfast heap --by owner` lists names",
                           heap->source->name, name);
}
