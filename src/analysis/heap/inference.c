/* One block says little: a list's cell looks like a pair, and `Some x` like a reference. So these are decided for a
 * whole context at once, and one block that does not fit rules a name out. */
#include "analysis/heap/inference.h"

#include "analysis/heap/makers.h"
#include "analysis/heap/type_names.h"

const char *hf_form_name(hf_form form)
{
    static const char *const names[HF_FORM_COUNT] = {
        [HF_FORM_HASHTBL] = "Hashtbl",
        [HF_FORM_BUCKETS] = "Hashtbl buckets",
        [HF_FORM_BINDING] = "Hashtbl binding",
        [HF_FORM_SHADOWED_BINDING] = "shadowed Hashtbl binding",
        [HF_FORM_MAP] = "Map",
        [HF_FORM_SET] = "Set",
        [HF_FORM_QUEUE] = "Queue",
        [HF_FORM_QUEUE_CELL] = "Queue cell",
        [HF_FORM_BUFFER] = "Buffer",
        [HF_FORM_BUFFER_PART] = "Buffer",
        [HF_FORM_PROMISE] = "Lwt promise",
        [HF_FORM_PROMISE_STATE] = "Lwt promise",
        [HF_FORM_PROMISE_CALLBACKS] = "Lwt promise",
        [HF_FORM_CALLBACK_LIST] = "Lwt callback list",
        [HF_FORM_LIST] = "list",
        [HF_FORM_OPTION] = "option-like", /* as is `Unnamed | Named of string` */
        [HF_FORM_REF] = "ref",
    };
    return names[form];
}

bool hf_shape_is_nameless(const hf_heap_graph *graph, const hf_shape *shape)
{
    return shape->form == HF_FORM_PLAIN && !shape->is_typed && shape->made_in == 0 &&
           (shape->tag != 0 || hf_shape_words(graph, shape) <= HF_WIDEST_RECORD);
}

/* Of the heads or the tails of a context. */
typedef struct {
    uint32_t spine_links;   /* to blocks of its own kind, from the fields of a spine */
    uint32_t elements;      /* pointers from the first field */
    uint64_t element_kinds; /* a bit for each, by a hash */
    uint8_t element_families;
    bool has_foreign_tail; /* its second field points to another kind */

    /* Of the fields that hold its blocks. */
    bool has_rivals;     /* some hold other kinds too */
    bool is_ever_absent; /* some hold no block at times */
    bool may_be_static;  /* some may hold static data then, which could be of any kind */
    bool is_global;
} evidence;

typedef struct {
    uint32_t from;
    uint32_t step; /* to the new shape's number */
} renaming;

typedef struct {
    hf_heap *heap;
    hf_heap_graph *graph;
    hf_contexts contexts;
    evidence *evidence;  /* by part */
    hf_maker *makers;    /* by context */
    hf_form *forms;      /* by part */
    renaming *renamings; /* by part, the latest */
    hf_map pointers;     /* part and field -> how many */
    hf_map shapes;       /* shape and form or place -> shape */
    hf_buffer text;
} inferrer;

static uint32_t block_count(const inferrer *state, hf_context_part part)
{
    const hf_context *context = &state->contexts.list.items[hf_part_context(part)];
    return hf_part_is_tails(part) ? context->tails : context->heads;
}

static const hf_way *way_of(const inferrer *state, hf_context_part part)
{
    return &state->contexts.list.items[hf_part_context(part)].way;
}

/* Blocks of different families are never of one type. */
static uint8_t family_of(const hf_shape *shape)
{
    if (shape->form == HF_FORM_NONE)
        return (uint8_t)(2U << shape->tag % 7);
    return 1;
}

static void weigh_fields(inferrer *state, const hf_context_link *link)
{
    const hf_way *way = way_of(state, link->from);
    const hf_shape *target = &state->graph->shapes.items[link->hop.kind];
    evidence *from = &state->evidence[link->from];
    bool is_own_kind = link->hop.kind == way->hops[0].kind || target->form == HF_FORM_LIST;
    if (way->form == HF_FORM_MAP || way->form == HF_FORM_SET) {
        from->spine_links += link->hop.field == 0 || link->hop.field == (way->form == HF_FORM_MAP ? 3 : 2);
    } else if (link->hop.field == 0) {
        from->elements += link->count;
        from->element_kinds |= UINT64_C(1) << hf_hash_u64(link->hop.kind) % 64;
        from->element_families |= family_of(target);
    } else if (is_own_kind) {
        from->spine_links += link->count;
    } else {
        from->has_foreign_tail = true;
    }
}

static void weigh_holder(inferrer *state, const hf_context_link *link)
{
    const hf_context *holder = &state->contexts.list.items[hf_part_context(link->from)];
    const hf_way *way = &holder->way;
    uint64_t pointers = *hf_map_find(&state->pointers, hf_pair(link->from, link->hop.field));
    bool is_root = way->hops[0].kind == 0;
    evidence *to = &state->evidence[link->to];
    to->has_rivals |= pointers > link->count && !is_root;
    to->may_be_static |= way->form == HF_FORM_NONE || holder->static_fields >> link->hop.field % 32 & 1;
    to->is_ever_absent |= pointers < HF_MAX(holder->array_fields, block_count(state, link->from));
    to->is_global |= is_root && hf_node_root(state->graph, way->root)->kind == HF_ROOT_GLOBAL;
}

static hf_error *gather_evidence(inferrer *state)
{
    const hf_context_link *links = state->contexts.links.items;
    for (size_t index = 0; index < state->contexts.links.count; index++) {
        uint64_t *pointers = hf_map_slot(&state->pointers, hf_pair(links[index].from, links[index].hop.field));
        if (!pointers)
            return &hf_out_of_memory;
        *pointers += links[index].count;
        weigh_fields(state, &links[index]);
    }
    for (size_t index = 0; index < state->contexts.links.count; index++) {
        if (links[index].to != 0)
            weigh_holder(state, &links[index]);
    }
    return NULL;
}

/* A pair of a key and a list looks like that list's first cell, but its first field holds something else. */
static bool have_like_elements(const inferrer *state, hf_context_part heads)
{
    const evidence *first = &state->evidence[heads];
    const evidence *rest = &state->evidence[heads | 1];
    if (first->elements == 0 || rest->elements == 0)
        return first->elements < block_count(state, heads) && rest->elements < block_count(state, heads | 1);
    return block_count(state, heads) == 1 ? first->element_families & rest->element_families
                                          : (first->element_kinds & rest->element_kinds) != 0;
}

/* Two blocks in a row could be nested pairs. A list shows itself by a third, or by varying in length. */
static bool is_list(const inferrer *state, hf_context_part part)
{
    hf_context_part heads = part & ~1U;
    const evidence *first = &state->evidence[heads];
    const evidence *rest = &state->evidence[heads | 1];
    bool are_heads_cells = !first->has_foreign_tail && !first->has_rivals && have_like_elements(state, heads);
    bool varies = are_heads_cells && first->spine_links > 0 && first->spine_links < block_count(state, heads);
    return !rest->has_foreign_tail && (rest->spine_links > 0 || varies) && (part != heads || are_heads_cells);
}

/* A node without sides could be any record that ends in 1, and a program's own trees with a Set's layout are often
 * tables. */
static bool is_standard_tree(const inferrer *state, hf_context_part part)
{
    hf_maker maker = state->makers[hf_part_context(part)];
    bool may_be_table = maker.is_by_program && way_of(state, part)->form == HF_FORM_SET;
    return !may_be_table && (state->evidence[part & ~1U].spine_links > 0 || maker.is_by_library);
}

static hf_form judge(const inferrer *state, hf_context_part part)
{
    const hf_way *way = way_of(state, part);
    const hf_shape *shape = &state->graph->shapes.items[way->hops[0].kind];
    const evidence *own = &state->evidence[part];
    if (way->form == HF_FORM_MAP || way->form == HF_FORM_SET)
        return is_standard_tree(state, part) ? way->form : HF_FORM_PLAIN;
    if (way->form != HF_FORM_PLAIN)
        return way->form;
    if (hf_shape_is(state->graph, shape, 0, 2) && is_list(state, part))
        return HF_FORM_LIST;
    if (!hf_shape_is(state->graph, shape, 0, 1) || own->has_rivals || hf_part_is_tails(part))
        return HF_FORM_PLAIN;
    if (own->is_global)
        return HF_FORM_REF;
    return own->is_ever_absent && !own->may_be_static ? HF_FORM_OPTION : HF_FORM_PLAIN;
}

static hf_error *add_shape(inferrer *state, hf_shape shape, hf_form form, hf_string_id place)
{
    hf_code *code = &state->heap->source->profile.code;
    state->text.length = 0;
    if (form != HF_FORM_PLAIN)
        hf_buffer_append_text(&state->text, hf_form_name(form));
    else
        hf_buffer_printf(&state->text, "%s%s%s", hf_code_name(code, shape.type), place ? HF_MADE_IN : "",
                         hf_code_name(code, place));
    const char *name = hf_buffer_text(&state->text);
    HF_TRY(hf_buffer_error(&state->text));

    shape.form = form;
    shape.made_in = place;
    shape.plain_type = form != HF_FORM_PLAIN || place != 0 ? shape.type : 0;
    shape.is_inferred = place != 0 || form == HF_FORM_MAP || form == HF_FORM_SET || form >= HF_FORM_LIST;
    HF_TRY(hf_code_intern_name(code, hf_slice_of(name), &shape.type));
    return hf_vector_push(&state->graph->shapes, shape);
}

static hf_error *rename_node(inferrer *state, hf_node_id node)
{
    hf_heap_graph *graph = state->graph;
    const hf_shape *shape = hf_node_shape(graph, node);
    hf_context_part part = state->contexts.of_node[node];
    if (shape->form == HF_FORM_NONE || shape->is_typed || part == 0)
        return NULL;

    hf_form form = state->forms[part];
    hf_string_id place = form == HF_FORM_PLAIN ? state->makers[hf_part_context(part)].place : 0;
    uint64_t key = hf_pair(graph->shape[node], place != 0 ? HF_FORM_COUNT + place : form);
    const uint64_t *known = hf_map_find(&state->shapes, key);
    if (HF_UNLIKELY(!known)) {
        HF_TRY(add_shape(state, *shape, form, place));
        HF_TRY(hf_map_put(&state->shapes, key, graph->shapes.count - 1));
    }
    graph->shape[node] = (uint32_t)(known ? *known : graph->shapes.count - 1);
    return NULL;
}

/* The blocks of a part nearly all have one shape. */
static hf_error *rename_nodes(inferrer *state)
{
    uint32_t *const shapes = state->graph->shape;
    const hf_context_part *const of_node = state->contexts.of_node;
    for (hf_node_id node = (hf_node_id)state->graph->roots.count + 1, end = state->graph->node_count; node < end;
         node++) {
        renaming *latest = &state->renamings[of_node[node]];
        uint32_t shape = shapes[node];
        if (of_node[node] != 0 && latest->from != shape) {
            HF_TRY(rename_node(state, node));
            *latest = (renaming){shape, shapes[node] - shape};
        }
        shapes[node] = shape + latest->step;
    }
    return NULL;
}

static hf_error *infer(inferrer *state)
{
    HF_TRY(hf_contexts_compute(state->graph, &state->contexts));
    size_t part_count = state->contexts.list.count * 2;
    state->evidence = hf_array_new(evidence, part_count);
    state->forms = hf_array_new(hf_form, part_count);
    state->makers = hf_array_new(hf_maker, state->contexts.list.count);
    state->renamings = hf_array_new(renaming, part_count);
    if (!state->renamings || !state->evidence || !state->forms || !state->makers)
        return &hf_out_of_memory;

    HF_TRY(gather_evidence(state));
    HF_TRY(hf_makers_find(state->heap, &state->contexts, state->makers));
    for (hf_context_part part = 2; part < part_count; part++)
        state->forms[part] = judge(state, part);
    return rename_nodes(state);
}

/* A type from build files settles the form. Map.Make's and Set.Make's have any name, but their first field is `l`. */
static hf_form form_of_type(const hf_heap *heap, const hf_shape *shape)
{
    static const struct {
        const char *ending;
        hf_form form;
    } types[] = {
        {" list", HF_FORM_LIST},     {" option", HF_FORM_OPTION},     {" ref", HF_FORM_REF},
        {" Queue.t", HF_FORM_QUEUE}, {" Hashtbl.t", HF_FORM_HASHTBL},
    };
    hf_slice name = hf_slice_of(hf_code_name(heap->code, shape->type));
    for (size_t index = 0; index < HF_COUNT(types); index++) {
        if (hf_type_applies(name, types[index].ending))
            return types[index].form;
    }
    if (shape->form != HF_FORM_MAP && shape->form != HF_FORM_SET)
        return shape->form == HF_FORM_QUEUE ? HF_FORM_PLAIN : shape->form;
    hf_string_id label = shape->label_count > 0 ? heap->graph.labels.items[shape->first_label] : 0;
    return strcmp(hf_code_name(heap->code, label), "Node.l") == 0 ? shape->form : HF_FORM_PLAIN;
}

hf_error *hf_heap_infer_types(hf_heap *heap)
{
    bool has_forms = false;
    for (size_t index = 0; index < heap->graph.shapes.count; index++) {
        hf_shape *shape = &heap->graph.shapes.items[index];
        has_forms |= shape->form != HF_FORM_NONE;
        if (shape->is_typed && shape->form != HF_FORM_NONE)
            shape->form = form_of_type(heap, shape);
    }
    if (!has_forms)
        return NULL;

    inferrer state = {heap, &heap->graph};
    hf_error *error = infer(&state);
    hf_contexts_deinit(&state.contexts);
    hf_free(state.evidence);
    hf_free(state.makers);
    hf_free(state.forms);
    hf_free(state.renamings);
    hf_map_deinit(&state.pointers);
    hf_map_deinit(&state.shapes);
    hf_buffer_deinit(&state.text);
    return error;
}
