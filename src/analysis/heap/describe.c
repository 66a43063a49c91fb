#include "analysis/heap/describe.h"

#include "analysis/heap/containers.h"
#include "analysis/heap/contexts.h"
#include "analysis/heap/inference.h"
#include "analysis/heap/names.h"
#include "analysis/heap/type_names.h"
#include "base/units.h"

enum {
    MAX_BOXES = 2,
    AGREEING_PERCENT = 90,

    /* A record is described with the longest container among this many blocks near it. */
    SEARCHED_BLOCKS = 48,
    NOTABLE_LENGTH = 8,
};

/* The values of a container. The leader is Boyer and Moore's, so a second pass must count it. */
typedef struct {
    const hf_heap_graph *graph;
    uint64_t length;
    uint64_t shadowed;
    const hf_shape *leader;
    uint64_t lead;
    uint64_t agreeing;
} census;

typedef struct {
    const hf_heap *heap;
    hf_buffer *text;
    bool is_inferred;
} describer;

/* The constructors of one type differ in tag and size, but are often made in one place. */
static bool are_alike(const hf_shape *left, const hf_shape *right)
{
    return left->type == right->type || (left->made_in != 0 && left->made_in == right->made_in);
}

static hf_error *nominate(void *context, hf_entry entry)
{
    census *values = context;
    const hf_shape *shape = hf_node_shape(values->graph, entry.value);
    values->length++;
    values->shadowed += hf_node_shape(values->graph, entry.cell)->form == HF_FORM_SHADOWED_BINDING;
    if (values->lead == 0)
        values->leader = shape;
    values->lead = are_alike(values->leader, shape) ? values->lead + 1 : values->lead - 1;
    return NULL;
}

static hf_error *confirm(void *context, hf_entry entry)
{
    census *values = context;
    values->agreeing += are_alike(values->leader, hf_node_shape(values->graph, entry.value));
    return NULL;
}

static void visit_values(const describer *state, hf_node_id node, hf_entry_visitor *visit, census *values)
{
    const hf_heap_graph *graph = &state->heap->graph;
    values->graph = graph;
    if (hf_form_has_entries(hf_container_form(state->heap, node))) {
        state->text->failed |= hf_has_failed(hf_each_entry(state->heap, node, UINT32_MAX, visit, values));
        return;
    }
    for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        state->text->failed |= hf_has_failed(visit(values, (hf_entry){node, 0, graph->edges[edge]}));
}

static bool is_array(const hf_heap *heap, const hf_shape *shape)
{
    if (shape->is_typed)
        return hf_type_applies(hf_slice_of(hf_code_name(heap->code, shape->type)), " array");
    return shape->form == HF_FORM_PLAIN && shape->tag == 0 && hf_shape_words(&heap->graph, shape) > HF_WIDEST_RECORD;
}

static uint64_t length_of(const describer *state, hf_node_id node)
{
    const hf_shape *shape = hf_node_shape(&state->heap->graph, node);
    if (is_array(state->heap, shape))
        return hf_shape_words(&state->heap->graph, shape);
    census values = {0};
    if (hf_form_has_entries(hf_container_form(state->heap, node)))
        visit_values(state, node, nominate, &values);
    return values.length;
}

/* The last parameter of a type such as "(string, int list) Hashtbl.t". It is empty if any of that is unknown. */
static hf_slice last_parameter(const char *type)
{
    const char *end = strrchr(type, ' ');
    const char *start = type;
    int depth = 0;
    for (const char *next = type; end && next < end; next++) {
        depth += (*next == '(') - (*next == ')');
        start = depth == 1 && next[0] == ',' && next[1] == ' ' ? next + 2 : depth == 0 && *next == ' ' ? type : start;
    }
    hf_slice parameter = {start, end ? (size_t)(end - start) - (start != type) : 0};
    for (const char *next = start; next < start + parameter.length; next++) {
        if (*next == '_' && (next == start || strchr("( ", next[-1])))
            return (hf_slice){0};
    }
    return parameter;
}

static void append_type(describer *state, const hf_shape *shape, const char *plural)
{
    state->is_inferred |= shape->is_inferred;
    if (shape->made_in != 0)
        hf_buffer_printf(state->text, "value%s made in %s", plural, hf_code_name(state->heap->code, shape->made_in));
    else
        hf_buffer_append_text(state->text, hf_type_name(state->heap->code, shape->type));
}

/* What each value is, or else `noun`. */
static void append_values(describer *state, hf_node_id node, census *values, const char *noun)
{
    const hf_shape *shape = hf_node_shape(&state->heap->graph, node);
    bool names_values = shape->is_typed && shape->form != HF_FORM_SET && shape->form != HF_FORM_PROMISE;
    hf_slice parameter = last_parameter(names_values ? hf_code_name(state->heap->code, shape->type) : "");
    if (parameter.length > 0) {
        hf_buffer_append(state->text, parameter.text, parameter.length);
        return;
    }
    const hf_shape *leader = values->leader;
    bool has_name = leader && leader->type != 0 && !hf_shape_is_nameless(&state->heap->graph, leader);
    if (has_name)
        visit_values(state, node, confirm, values);
    if (has_name && values->agreeing * 100 >= values->length * AGREEING_PERCENT)
        append_type(state, leader, hf_plural(values->length));
    else
        hf_buffer_printf(state->text, "%s%s", noun, hf_plural(values->length));
}

static void append_container(describer *state, hf_node_id node)
{
    const hf_shape *shape = hf_node_shape(&state->heap->graph, node);
    hf_form form = hf_container_form(state->heap, node);
    bool has_cells = hf_form_has_entries(form);
    const char *name = has_cells ? hf_form_name(form) : "array";
    census values = {0};
    visit_values(state, node, nominate, &values);
    values.length = has_cells ? values.length : length_of(state, node);
    state->is_inferred |= shape->is_inferred;

    if (values.shadowed > 0 && values.shadowed >= values.length / 2) {
        hf_buffer_printf(state->text, "%s with %s shadowed binding%s", name, hf_format_count(values.shadowed).text,
                         hf_plural(values.shadowed));
    } else if (shape->form == HF_FORM_PROMISE) {
        hf_buffer_printf(state->text, "%s with %s callback%s", name, hf_format_count(values.length).text,
                         hf_plural(values.length));
    } else if (values.length == 0) {
        hf_buffer_printf(state->text, "empty %s", name);
    } else {
        hf_buffer_printf(state->text, "%s of %s ", name, hf_format_count(values.length).text);
        append_values(state, node, &values, form == HF_FORM_HASHTBL || form == HF_FORM_MAP ? "binding" : "element");
    }
}

/* Breadth first, and not into containers. */
static hf_node_id longest_container_near(const describer *state, hf_node_id record)
{
    const hf_heap_graph *graph = &state->heap->graph;
    hf_node_id queue[SEARCHED_BLOCKS] = {record};
    size_t count = 1;
    hf_node_id longest = 0;
    uint64_t greatest = NOTABLE_LENGTH - 1;
    for (size_t next = 0; next < count; next++) {
        uint64_t length = length_of(state, queue[next]);
        longest = length > greatest ? queue[next] : longest;
        greatest = HF_MAX(greatest, length);
        uint32_t end = length > 0 ? 0 : graph->first_edge[queue[next] + 1];
        for (uint32_t edge = graph->first_edge[queue[next]]; edge < end && count < SEARCHED_BLOCKS; edge++) {
            queue[count] = graph->edges[edge];
            count += graph->first_edge[queue[count]] < graph->first_edge[queue[count] + 1];
        }
    }
    return longest;
}

static void append_buffer(describer *state, hf_node_id buffer)
{
    const hf_heap_graph *graph = &state->heap->graph;
    hf_node_id contents = hf_node_field(graph, buffer, 0);
    if (hf_node_shape(graph, contents)->form != HF_FORM_NONE)
        contents = hf_node_field(graph, contents, 0);
    hf_buffer_printf(state->text, "Buffer with room for %s",
                     hf_format_size((double)hf_node_shape(graph, contents)->bytes).text);
}

static void append_block(describer *state, hf_node_id node)
{
    const hf_shape *shape = hf_node_shape(&state->heap->graph, node);
    if (hf_form_has_entries(hf_container_form(state->heap, node)) || is_array(state->heap, shape)) {
        append_container(state, node);
        return;
    }
    if (shape->form == HF_FORM_BUFFER) {
        append_buffer(state, node);
        return;
    }
    hf_node_id container = longest_container_near(state, node);
    if (container != 0 && hf_shape_is_nameless(&state->heap->graph, shape))
        hf_buffer_append_text(state->text, "value");
    else
        append_type(state, shape, "");
    if (container != 0) {
        hf_buffer_append_text(state->text, ", with ");
        append_container(state, container);
    }
}

bool hf_describe_block(const hf_heap *heap, hf_node_id node, hf_buffer *text)
{
    const hf_heap_graph *graph = &heap->graph;
    describer state = {heap, text};
    if (!graph->edge_field) {
        append_type(&state, hf_node_shape(graph, node), "");
        return state.is_inferred;
    }
    for (unsigned boxes = 0; boxes < MAX_BOXES; boxes++) {
        const hf_shape *shape = hf_node_shape(graph, node);
        if ((shape->form != HF_FORM_REF && shape->form != HF_FORM_OPTION) || hf_node_field(graph, node, 0) == 0)
            break;
        hf_buffer_append_text(text, shape->form == HF_FORM_REF ? "ref to " : "optional ");
        state.is_inferred |= shape->is_inferred;
        node = hf_node_field(graph, node, 0);
    }
    append_block(&state, node);
    return state.is_inferred;
}
