/* Nodes are numbered in the order of their discovery, so one pass in that order meets a block's finder before it. */
#include "analysis/heap/contexts.h"

#include "model/edge_batch.h"
#include "os/os.h"

enum {
    FIRST_TAG_WITHOUT_VALUES = 251,
    FIELD_BITS = 7,
    HABIT_BITS = 13,
    MAX_CONTEXTS = 1 << 20, /* past it, ways forget all but their last hop */
};

/* A block of this tag and size, or of any size for 0, in one of these fields of a container's part is another part. */
static const struct {
    hf_form holder;
    uint8_t fields; /* bits */
    uint8_t tag;
    uint8_t words;
    hf_form form;
} parts[] = {
    {HF_FORM_HASHTBL, 1 << 1, 0, 0, HF_FORM_BUCKETS},
    {HF_FORM_BUCKETS, 1 << 0, 0, 3, HF_FORM_BINDING},
    {HF_FORM_BINDING, 1 << 2, 0, 3, HF_FORM_BINDING},
    {HF_FORM_SHADOWED_BINDING, 1 << 2, 0, 3, HF_FORM_BINDING},
    {HF_FORM_QUEUE, 1 << 1 | 1 << 2, 0, 2, HF_FORM_QUEUE_CELL},
    {HF_FORM_QUEUE_CELL, 1 << 1, 0, 2, HF_FORM_QUEUE_CELL},
    {HF_FORM_BUFFER, 1 << 0, 0, 2, HF_FORM_BUFFER_PART},
    {HF_FORM_PROMISE, 1 << 0, 2, 1, HF_FORM_PROMISE_STATE},
    {HF_FORM_PROMISE_STATE, 1 << 0, 0, 4, HF_FORM_PROMISE_CALLBACKS},
    {HF_FORM_PROMISE_CALLBACKS, 1 << 0, 0, 2, HF_FORM_CALLBACK_LIST},
    {HF_FORM_PROMISE_CALLBACKS, 1 << 0, 1, 1, HF_FORM_CALLBACK_LIST},
    {HF_FORM_PROMISE_CALLBACKS, 1 << 0, 2, 1, HF_FORM_CALLBACK_LIST},
    {HF_FORM_CALLBACK_LIST, 1 << 0 | 1 << 1, 0, 2, HF_FORM_CALLBACK_LIST},
    {HF_FORM_CALLBACK_LIST, 1 << 0 | 1 << 1, 1, 1, HF_FORM_CALLBACK_LIST},
    {HF_FORM_CALLBACK_LIST, 1 << 0 | 1 << 1, 2, 1, HF_FORM_CALLBACK_LIST},
};

typedef struct {
    uint32_t kind;
    bool has_values;
    bool is_array;
    uint32_t last_field; /* the later ones count as this */
} shape_facts;

/* Edges of one link to blocks of one shape that were met lately. Their counts wait here. */
typedef struct {
    uint64_t key; /* the part, the shape and the field; 0 while there is none */
    uint32_t link;
    hf_context_part to; /* the link's, if that is known and the shape holds values */
    uint32_t count;
    uint32_t found_count;
} habit;

typedef struct {
    const hf_heap_graph *graph;
    hf_contexts *contexts;
    shape_facts *shapes;
    habit *habits;
    hf_map links;  /* part, field and kind -> index + 1 */
    hf_map by_way; /* its hash -> context */
} summariser;

static hf_error *learn_shapes(summariser *state)
{
    const hf_heap_graph *graph = state->graph;
    hf_map first_shapes = {0};
    hf_error *error = NULL;
    for (uint32_t index = 0; !error && index < graph->shapes.count; index++) {
        const hf_shape *shape = &graph->shapes.items[index];
        uint64_t key = hf_pair(shape->type, shape->tag << 8 | shape->form);
        const uint64_t *first = hf_map_find(&first_shapes, key);
        state->shapes[index] = (shape_facts){
            .kind = first ? (uint32_t)*first : index,
            .has_values = shape->tag < FIRST_TAG_WITHOUT_VALUES && shape->space != HF_SPACE_OUTSIDE,
            .is_array = shape->space == HF_SPACE_NONE || hf_shape_words(graph, shape) > HF_WIDEST_RECORD,
        };
        state->shapes[index].last_field = state->shapes[index].is_array ? 0 : HF_WIDEST_RECORD;
        error = first ? NULL : hf_map_put(&first_shapes, key, index);
    }
    hf_map_deinit(&first_shapes);
    return error;
}

static hf_form form_in(const hf_heap_graph *graph, hf_form holder, hf_hop hop)
{
    const hf_shape *shape = &graph->shapes.items[hop.kind];
    if (holder <= HF_FORM_PLAIN || shape->form == HF_FORM_NONE || shape->form == HF_FORM_SHADOWED_BINDING)
        return shape->form;
    for (size_t index = 0; index < HF_COUNT(parts) && hop.field < 8; index++) {
        if (parts[index].holder == holder && parts[index].fields >> hop.field & 1 && parts[index].tag == shape->tag &&
            (parts[index].words == 0 || parts[index].words == hf_shape_words(graph, shape)))
            return parts[index].form;
    }
    return shape->form;
}

static bool is_spine(const hf_heap_graph *graph, const hf_way *way, hf_hop hop, hf_form form)
{
    if (hop.kind != way->hops[0].kind || form != way->form || form == HF_FORM_NONE)
        return false;
    uint64_t words = hf_shape_words(graph, &graph->shapes.items[hop.kind]);
    if (form == HF_FORM_MAP || form == HF_FORM_SET)
        return hop.field == 0 || hop.field == words - 2;
    return hop.field == words - 1 || form == HF_FORM_CALLBACK_LIST;
}

static hf_error *find_heads(summariser *state, const hf_way *way, hf_context_part *part_out)
{
    uint64_t *context = hf_map_slot(&state->by_way, hf_hash_bytes(way, sizeof *way));
    if (!context)
        return &hf_out_of_memory;
    /* If hashes collide, the later way gets a context each time, which only divides the evidence. */
    if (*context == 0 || memcmp(&state->contexts->list.items[*context].way, way, sizeof *way) != 0) {
        *context = state->contexts->list.count;
        HF_TRY(hf_vector_push(&state->contexts->list, (hf_context){*way}));
    }
    *part_out = (hf_context_part)*context << 1;
    return NULL;
}

static hf_error *find_target(summariser *state, hf_context_link *link)
{
    const hf_way *from = &state->contexts->list.items[hf_part_context(link->from)].way;
    hf_way way = {{link->hop}, .form = form_in(state->graph, from->form, link->hop)};
    if (is_spine(state->graph, from, link->hop, way.form)) {
        link->to = link->from | 1;
        return NULL;
    }
    if (state->contexts->list.count < MAX_CONTEXTS) {
        memcpy(way.hops + 1, from->hops, sizeof way.hops - sizeof *way.hops);
        way.root = from->root;
    }
    return find_heads(state, &way, &link->to);
}

static void count_blocks(const summariser *state, hf_context_part part, uint32_t shape, uint32_t count)
{
    hf_context *context = &state->contexts->list.items[hf_part_context(part)];
    *(hf_part_is_tails(part) ? &context->tails : &context->heads) += count;
    if (state->shapes[shape].is_array || context->way.form == HF_FORM_BUCKETS)
        context->array_fields += count * hf_shape_words(state->graph, &state->graph->shapes.items[shape]);
}

static void end_habit(const summariser *state, habit *ended)
{
    if (ended->key != 0)
        state->contexts->links.items[ended->link].count += ended->count;
    if (ended->found_count > 0)
        count_blocks(state, ended->to, (uint32_t)ended->key >> FIELD_BITS, ended->found_count);
}

/* Whether a block is a table's buckets shows only in its context. */
static hf_error *start_habit(summariser *state, uint64_t key, habit *slot)
{
    hf_context_part from = (hf_context_part)(key >> 32);
    hf_hop hop = {state->shapes[(uint32_t)key >> FIELD_BITS].kind, key % (1U << FIELD_BITS)};
    if (state->contexts->list.items[hf_part_context(from)].way.form == HF_FORM_BUCKETS)
        hop.field = 0;
    uint64_t *number = hf_map_slot(&state->links, hf_pair(from, hop.kind << FIELD_BITS | hop.field));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&state->contexts->links, (hf_context_link){from, hop}));
        *number = state->contexts->links.count;
    }
    end_habit(state, slot);
    *slot = (habit){key, (uint32_t)*number - 1};
    return NULL;
}

static hf_error *learn_target(summariser *state, habit *known)
{
    hf_context_link *link = &state->contexts->links.items[known->link];
    if (link->to == 0)
        HF_TRY(find_target(state, link));
    known->to = link->to;
    return NULL;
}

static hf_error *follow_edges(summariser *state, const hf_edge_batch *batch)
{
    const uint32_t *const shapes = state->graph->shape;
    const hf_node_id *const edges = state->graph->edges + batch->first_edge;
    const uint32_t *const fields = state->graph->edge_field + batch->first_edge;
    const shape_facts *const facts = state->shapes;
    hf_context_part *const of_node = state->contexts->of_node;
    habit *const habits = state->habits;
    for (uint32_t index = 0, count = batch->count; index < count; index++) {
        hf_node_id node = batch->sources[index];
        hf_node_id target = edges[index];
        if (of_node[node] == 0)
            continue;
        uint32_t field = HF_MIN(fields[index], facts[shapes[node]].last_field);
        uint64_t key = hf_pair(of_node[node], shapes[target] << FIELD_BITS | field);
        habit *known = &habits[hf_hash_slot(key, HABIT_BITS)];
        if (HF_UNLIKELY(known->key != key))
            HF_TRY(start_habit(state, key, known));
        known->count++;
        if (target <= node || of_node[target] != 0)
            continue;
        if (known->to == 0 && facts[shapes[target]].has_values)
            HF_TRY(learn_target(state, known));
        of_node[target] = known->to;
        known->found_count += known->to != 0;
    }
    return NULL;
}

static void add_static_fields(summariser *state)
{
    const hf_heap_graph *graph = state->graph;
    for (size_t index = 0; index < graph->static_fields.count; index++) {
        hf_static_fields found = graph->static_fields.items[index];
        hf_context *context = &state->contexts->list.items[hf_part_context(state->contexts->of_node[found.node])];
        context->static_fields |= state->shapes[graph->shape[found.node]].is_array ? UINT32_MAX : found.fields;
    }
}

static hf_error *summarise(summariser *state)
{
    const hf_heap_graph *graph = state->graph;
    hf_context_part *of_node = state->contexts->of_node;
    if (!state->shapes || !state->habits || !of_node)
        return &hf_out_of_memory;
    HF_TRY(hf_vector_extend(&state->contexts->list, 1));
    if (graph->shapes.count > UINT32_MAX >> FIELD_BITS)
        return NULL;

    HF_TRY(learn_shapes(state));
    for (hf_node_id node = 1; node <= graph->roots.count; node++) {
        HF_TRY(find_heads(state, &(hf_way){.root = node}, &of_node[node]));
        count_blocks(state, of_node[node], graph->shape[node], 1);
    }
    hf_edge_batch batch;
    for (hf_edge_batch_start(&batch, graph, (hf_node_range){1, graph->node_count}); hf_edge_batch_next(&batch, graph);)
        HF_TRY(follow_edges(state, &batch));
    for (size_t index = 0; index < (size_t)1 << HABIT_BITS; index++)
        end_habit(state, &state->habits[index]);
    add_static_fields(state);
    return NULL;
}

hf_error *hf_contexts_compute(const hf_heap_graph *graph, hf_contexts *contexts)
{
    summariser state = {graph, contexts, hf_array_new(shape_facts, graph->shapes.count)};
    state.habits = hf_array_new(habit, (size_t)1 << HABIT_BITS);
    contexts->of_node = hf_array_new(hf_context_part, graph->node_count);
    hf_preparation preparation;
    hf_preparation_start(&preparation, contexts->of_node, graph->node_count * sizeof *contexts->of_node);
    hf_error *error = summarise(&state);
    hf_preparation_finish(&preparation);
    hf_free(state.shapes);
    hf_free(state.habits);
    hf_map_deinit(&state.links);
    hf_map_deinit(&state.by_way);
    return error;
}

void hf_contexts_deinit(hf_contexts *contexts)
{
    hf_vector_deinit(&contexts->list);
    hf_vector_deinit(&contexts->links);
    hf_free(contexts->of_node);
}
