#include "analysis/inspect/steps.h"

#include "analysis/heap/names.h"
#include "analysis/inspect/print.h"
#include "base/units.h"

enum {
    KEY_WIDTH = 40
};

typedef struct {
    const hf_heap *heap;
    hf_access_path *path;
    hf_u32_vector nodes; /* from the block back to the start */
    hf_buffer via;
} path_builder;

static uint32_t field_to(const hf_heap_graph *graph, hf_node_id from, hf_node_id to)
{
    uint32_t edge = graph->first_edge[from];
    while (edge + 1 < graph->first_edge[from + 1] && graph->edges[edge] != to)
        edge++;
    return graph->edge_field[edge];
}

void hf_append_field_access(const hf_heap *heap, hf_node_id block, uint32_t field, hf_buffer *text)
{
    hf_reading reading = hf_datum_read(heap, hf_datum_of_node(block));
    hf_slice label = hf_reading_step_name(heap, &reading, field);
    unsigned long long position = field - HF_MIN((uint64_t)field, reading.first_field);
    if (reading.syntax == HF_SYNTAX_ARRAY)
        hf_buffer_printf(text, ".(%llu)", position);
    else if (label.length > 0)
        hf_buffer_printf(text, ".%.*s", (int)label.length, label.text);
    else
        hf_buffer_printf(text, ".%llu", position);
}

/* The steps in the middle of a long path are dropped as it grows. */
static hf_error *add_step(path_builder *builder, hf_node_id node)
{
    hf_access_path *path = builder->path;
    const hf_heap_graph *graph = &builder->heap->graph;
    hf_access_step *last = path->steps.count > 1 ? &path->steps.items[path->steps.count - 1] : NULL;
    if (last && hf_node_shape(graph, last->node)->type == hf_node_shape(graph, node)->type &&
        strcmp(last->via, hf_buffer_text(&builder->via)) == 0) {
        *last = (hf_access_step){node, last->via, last->repeats + 1};
        builder->via.length = 0;
        return NULL;
    }
    if (last && path->steps.count == 2 * (size_t)HF_ACCESS_STEPS_AT_AN_END) {
        hf_access_step *middle = &path->steps.items[HF_ACCESS_STEPS_AT_AN_END];
        path->left_out += middle->repeats;
        path->steps.count--;
        memmove(middle, middle + 1, (HF_ACCESS_STEPS_AT_AN_END - 1) * sizeof *middle);
    }
    const char *via = hf_keep_text(&path->texts, &builder->via);
    return via ? hf_vector_push(&path->steps, (hf_access_step){node, via, 1}) : &hf_out_of_memory;
}

static void append_entry_access(path_builder *builder, hf_node_id cell, hf_cell_fields fields, uint32_t field)
{
    const hf_heap *heap = builder->heap;
    hf_reading reading = hf_datum_read(heap, hf_datum_of_node(cell));
    hf_buffer_append_text(&builder->via, field == fields.key ? "[key " : "[");
    if (fields.key != HF_NO_FIELD && heap->graph.has_contents)
        hf_print_value(heap, hf_reading_field(heap, &reading, fields.key), (hf_print_style){KEY_WIDTH, KEY_WIDTH},
                       &builder->via);
    else
        hf_buffer_append_text(&builder->via, "_");
    hf_buffer_append_text(&builder->via, "]");
}

/* From a container at `place` to its entry, or to the cell at which the path ends. Returns the place of that. */
static size_t cross_container(path_builder *builder, hf_form form, size_t place)
{
    const hf_heap_graph *graph = &builder->heap->graph;
    const hf_node_id *nodes = builder->nodes.items;
    hf_cell_fields fields = hf_container_fields(builder->heap, nodes[place]);
    hf_string_id type = hf_node_shape(graph, nodes[place])->type;
    size_t first = place - HF_MIN(place, form == HF_FORM_HASHTBL ? 2U : form == HF_FORM_QUEUE ? 1U : 0U);
    uint32_t field = 0;
    for (place = first; place > 0; place--) {
        field = field_to(graph, nodes[place], nodes[place - 1]);
        bool is_cell = !hf_heap_is_haskell(builder->heap) || hf_node_shape(graph, nodes[place])->type == type;
        if (!is_cell || (field != fields.before && field != fields.after))
            break;
    }
    if (place == 0)
        hf_buffer_printf(&builder->via, form == HF_FORM_LIST ? "[%zu..]" : "[inside]", first);
    else if (form == HF_FORM_LIST)
        hf_buffer_printf(&builder->via, "[%zu]", first - place);
    else
        append_entry_access(builder, nodes[place], fields, field);
    return place - (place > 0);
}

static hf_error *build(path_builder *builder, hf_node_id node)
{
    const hf_heap *heap = builder->heap;
    for (hf_node_id next = node; next > heap->graph.roots.count; next = heap->parents[next])
        HF_TRY(hf_vector_push(&builder->nodes, next));
    if (builder->nodes.count == 0)
        return NULL;

    const hf_node_id *nodes = builder->nodes.items;
    size_t place = builder->nodes.count - 1;
    const hf_owner *owner = &heap->owners.list.items[heap->owners.of_node[node]];
    owner = owner->form == HF_OWNER_REST ? &heap->owners.list.items[owner->whole] : owner;
    hf_buffer_append_text(&builder->via, owner->short_name);
    if (owner->value != nodes[place])
        hf_buffer_printf(&builder->via, " @%lu", (unsigned long)nodes[place]);
    HF_TRY(add_step(builder, nodes[place]));
    while (place > 0) {
        hf_form form = hf_container_form(heap, nodes[place]);
        if (hf_form_has_entries(form) && form != HF_FORM_PROMISE) {
            place = cross_container(builder, form, place);
        } else {
            hf_append_field_access(heap, nodes[place], field_to(&heap->graph, nodes[place], nodes[place - 1]),
                                   &builder->via);
            place--;
        }
        HF_TRY(add_step(builder, nodes[place]));
    }
    return NULL;
}

hf_error *hf_access_path_compute(hf_heap *heap, hf_node_id node, hf_access_path *path)
{
    HF_TRY(hf_heap_need_parents(heap));
    path_builder builder = {heap, path};
    hf_error *error = build(&builder, node);
    hf_vector_deinit(&builder.nodes);
    hf_buffer_deinit(&builder.via);
    return error;
}

void hf_access_path_deinit(hf_access_path *path)
{
    hf_vector_deinit(&path->steps);
    hf_arena_deinit(&path->texts);
    path->left_out = 0;
}

void hf_access_path_append(const hf_access_path *path, hf_buffer *text)
{
    for (size_t index = 0; index < path->steps.count; index++) {
        const hf_access_step *step = &path->steps.items[index];
        if (index == HF_ACCESS_STEPS_AT_AN_END && path->left_out > 0)
            hf_buffer_printf(text, " (%s more step%s) ", hf_format_count(path->left_out).text,
                             hf_plural(path->left_out));
        hf_buffer_append_text(text, step->via);
        if (step->repeats > 1)
            hf_buffer_printf(text, " (%s times) ", hf_format_count(step->repeats).text);
    }
    if (text->length > 0 && path->steps.count > 0 && path->steps.items[path->steps.count - 1].repeats > 1)
        text->length--;
}
