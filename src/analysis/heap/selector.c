#include "analysis/heap/selector.h"

#include "analysis/heap/names.h"
#include "analysis/heap/sites.h"
#include "analysis/heap/table.h"
#include "analysis/heap/type_names.h"
#include "analysis/stacks/sites.h"
#include "base/suggest.h"

typedef enum {
    UNTRIED,
    MATCHES,
    DIFFERS,
} verdict;

/* The arrays hold verdicts. The first failure sticks, and nothing matches after it. */
typedef struct {
    hf_heap *heap;
    hf_node_set *set;
    hf_pattern *pattern;
    bool is_type_name;
    hf_error *error;
    hf_buffer text;
    uint8_t *names;
    uint8_t *shapes;
    uint8_t *stacks;
    uint8_t *holders;
} matcher;

static bool decide(uint8_t *known, bool matches)
{
    *known = matches ? MATCHES : DIFFERS;
    return matches;
}

static bool text_matches(matcher *state, const char *text)
{
    if (state->is_type_name)
        return hf_type_is_named(hf_slice_of(text), state->set->selector);
    bool matched = false;
    if (!state->error)
        state->error = hf_pattern_match(state->pattern, text, &matched);
    return matched;
}

static bool name_matches(matcher *state, hf_string_id name)
{
    if (name == 0 || state->names[name] != UNTRIED)
        return state->names[name] == MATCHES;
    return decide(&state->names[name], text_matches(state, hf_code_name(state->heap->code, name)));
}

static bool shape_matches(matcher *state, uint32_t index)
{
    if (state->shapes[index] != UNTRIED)
        return state->shapes[index] == MATCHES;
    const hf_shape *shape = &state->heap->graph.shapes.items[index];
    hf_string_id closure = hf_innermost_frame(state->heap->code, shape->location).function;
    /* A function's name means the blocks that are known to be made there, not those that only seem to be. */
    hf_string_id type = shape->made_in == 0 || strstr(state->set->selector, "made in ") ? shape->type : 0;
    return decide(&state->shapes[index],
                  name_matches(state, type) || name_matches(state, shape->plain_type) || name_matches(state, closure));
}

static bool holder_matches(matcher *state, hf_holder_id holder)
{
    if (state->holders[holder] != UNTRIED)
        return state->holders[holder] == MATCHES;
    state->text.length = 0;
    hf_holder_append_name(&state->heap->holders, holder, &state->text);
    if (text_matches(state, hf_buffer_text(&state->text)))
        return decide(&state->holders[holder], true);
    state->text.length = 0;
    hf_holder_append_slot_name(&state->heap->holders, holder, &state->text);
    return decide(&state->holders[holder], text_matches(state, hf_buffer_text(&state->text)));
}

static bool site_matches(matcher *state, uint32_t stack)
{
    const hf_heap_site *site = &state->heap->sites.list.items[state->heap->sites.of_stack[stack]];
    return name_matches(state, site->innermost.function) || name_matches(state, site->caller.function) ||
           text_matches(state, site->name);
}

static bool caller_matches(matcher *state, uint32_t stack)
{
    hf_frame_walk walk = hf_frame_walk_start(&state->heap->graph, state->heap->code, stack);
    for (const hf_frame *frame; (frame = hf_frame_walk_next(&walk));) {
        if (name_matches(state, frame->function))
            return true;
    }
    return false;
}

/* The next three return whether they came upon any memory. */

static bool add_by_stack(matcher *state, bool (*matches)(matcher *state, uint32_t stack))
{
    const hf_heap_graph *graph = &state->heap->graph;
    memset(state->stacks, UNTRIED, hf_strings_count(&graph->stacks));
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_node_sample *sample = &graph->samples.items[index];
        if (state->stacks[sample->stack] == UNTRIED)
            decide(&state->stacks[sample->stack], matches(state, sample->stack));
        if (state->stacks[sample->stack] == MATCHES)
            hf_node_set_add_sample(state->set, graph, sample);
    }
    return !hf_amount_is_empty(state->set->by_site.sampled);
}

static bool add_blocks(matcher *state)
{
    const hf_heap_graph *graph = &state->heap->graph;
    bool found = false;
    for (hf_node_id node = (hf_node_id)graph->roots.count + 1; node < graph->node_count; node++) {
        if (shape_matches(state, graph->shape[node])) {
            hf_node_set_add(state->set, node);
            found |= !hf_amount_is_empty(hf_node_amount(graph, node));
        }
    }
    return add_by_stack(state, site_matches) || found;
}

/* A shared row can match although no root does, and its blocks are then the members. */
static bool add_held(matcher *state, bool has_roots)
{
    const hf_heap *heap = state->heap;
    bool found = false;
    for (hf_node_id node = 1; node < heap->graph.node_count; node++) {
        if (hf_amount_is_empty(hf_node_amount(&heap->graph, node)) ||
            !holder_matches(state, heap->holders.of_node[node]))
            continue;
        found = true;
        if (has_roots)
            state->set->nodes[node] = HF_HELD;
        else
            hf_node_set_add(state->set, node);
    }
    return found;
}

static hf_match_kind add_matches(matcher *state)
{
    for (hf_node_id root = 1; root <= state->heap->graph.roots.count; root++) {
        if (holder_matches(state, state->heap->holders.of_node[root]))
            hf_node_set_add(state->set, root);
    }
    bool has_roots = state->set->count > 0;
    if (add_blocks(state))
        return HF_MATCHED_BLOCKS;
    if (add_held(state, has_roots))
        return HF_MATCHED_ROOTS;
    return add_by_stack(state, caller_matches) ? HF_MATCHED_CALLERS : HF_MATCHED_NOTHING;
}

static hf_error *match_slots(const hf_names_table *table, hf_pattern *pattern, hf_buffer *name, bool *matched)
{
    for (hf_string_id unit = 1; unit <= table->units.count; unit++) {
        hf_item_range slots = table->units.items[unit - 1].slots;
        for (uint32_t index = 0; !*matched && index < slots.count; index++) {
            hf_slice slot = table->slots.items[slots.first + index].name;
            name->length = 0;
            hf_buffer_printf(name, "%s.%.*s", hf_strings_text(&table->unit_names, unit), (int)slot.length, slot.text);
            HF_TRY(hf_pattern_match(pattern, hf_buffer_text(name), matched));
        }
    }
    return hf_buffer_error(name);
}

hf_error *hf_matches_declared_global(const hf_heap_graph *graph, const char *expression, bool *matched_out)
{
    hf_pattern *pattern;
    hf_buffer name = {0};
    *matched_out = false;
    HF_TRY(hf_pattern_create(expression, &pattern));
    hf_error *error = match_slots(&graph->names, pattern, &name, matched_out);
    hf_pattern_destroy(pattern);
    hf_buffer_deinit(&name);
    return error;
}

static hf_certainty judge_pattern(matcher *state)
{
    const hf_code *code = state->heap->code;
    bool is_known = state->set->count > 0 || state->is_type_name;
    for (hf_string_id name = 1; !is_known && name < hf_strings_count(&code->names); name++)
        is_known = name_matches(state, name);
    if (!is_known && !state->error)
        state->error = hf_matches_declared_global(&state->heap->graph, state->set->selector, &is_known);

    bool names_a_site = state->set->by_site.samples + state->set->by_site.outside_samples > 0;
    for (hf_location_id location = 1; !names_a_site && location < hf_code_location_count(code); location++) {
        hf_frames frames = hf_code_frames(code, location);
        for (size_t index = 0; index < frames.count; index++)
            names_a_site |= name_matches(state, frames.items[index].function);
    }
    return (hf_certainty){is_known, hf_heap_has_all_sites(state->heap) || !names_a_site, state->is_type_name};
}

static hf_error *match(matcher *state, hf_certainty *certainty)
{
    if (!state->names || !state->shapes || !state->stacks || !state->holders)
        return &hf_out_of_memory;
    HF_TRY(hf_pattern_create(state->set->selector, &state->pattern));
    state->set->matched = add_matches(state);
    state->set->estimate = hf_heap_estimate(state->heap, state->set->by_site);
    if (certainty)
        *certainty = judge_pattern(state);
    return state->error ? state->error : hf_buffer_error(&state->text);
}

static hf_error *select_by_pattern(hf_heap *heap, hf_node_set *set, hf_certainty *certainty)
{
    matcher state = {.heap = heap, .set = set, .is_type_name = hf_is_type_name(&heap->graph, set->selector)};
    state.names = hf_array_new(uint8_t, hf_strings_count(&heap->code->names));
    state.shapes = hf_array_new(uint8_t, heap->graph.shapes.count);
    state.stacks = hf_array_new(uint8_t, hf_strings_count(&heap->graph.stacks));
    state.holders = hf_array_new(uint8_t, heap->holders.list.count);

    hf_error *error = match(&state, certainty);
    hf_pattern_destroy(state.pattern);
    hf_buffer_deinit(&state.text);
    hf_free(state.names);
    hf_free(state.shapes);
    hf_free(state.stacks);
    hf_free(state.holders);
    return error;
}

/* A root that holds nothing has no row, but is no misspelling. */
static bool names_a_root(const hf_holders *holders, const char *name)
{
    for (hf_holder_id holder = 1; holder < holders->first_shared; holder++) {
        if (strcmp(holders->list.items[holder].name, name) == 0)
            return true;
    }
    return false;
}

static hf_error *select_row(hf_heap *heap, hf_heap_grouping by, hf_node_set *set, hf_certainty *certainty)
{
    hf_heap_table table = {0};
    hf_error *error = hf_heap_table_compute(heap, &HF_PLAIN_HEAP_QUERY(by), &table);
    for (size_t index = 0; !error && index < table.rows.count; index++) {
        if (strcmp(table.rows.items[index].selector, set->selector) == 0)
            hf_heap_row_select(&table, &table.rows.items[index], set);
    }
    hf_heap_table_deinit(&table);
    if (certainty) {
        certainty->is_known = set->count > 0 || names_a_root(&heap->holders, strchr(set->selector, ':') + 1);
        certainty->is_complete = by != HF_HEAP_BY_SITE || hf_heap_has_all_sites(heap);
    }
    return error;
}

static hf_error *select_owner(hf_heap *heap, hf_node_set *set, hf_certainty *certainty)
{
    bool *chosen;
    HF_TRY(hf_heap_need_owners(heap));
    HF_TRY(hf_owners_find(&heap->owners, set->selector, HF_BY_NAME, &chosen));
    if (chosen)
        hf_node_set_add_owned(set, heap, chosen);
    if (chosen && certainty)
        *certainty = (hf_certainty){.is_known = true, .is_complete = true};
    hf_free(chosen);
    return NULL;
}

hf_error *hf_select(hf_heap *heap, const char *selector, hf_node_set *set, hf_certainty *certainty)
{
    HF_TRY(hf_heap_need_sites(heap));
    HF_TRY(hf_heap_need_holders(heap));
    *set = (hf_node_set){.selector = selector, .nodes = hf_array_new(uint8_t, heap->graph.node_count)};
    if (!set->nodes)
        return &hf_out_of_memory;
    if (certainty)
        *certainty = (hf_certainty){0};
    hf_heap_grouping by;
    if (!hf_selector_grouping(selector, &by))
        HF_TRY(select_by_pattern(heap, set, certainty));
    else if (by != HF_HEAP_BY_OWNER)
        return select_row(heap, by, set, certainty);
    else if (certainty)
        *certainty = (hf_certainty){.is_complete = true};
    return set->count == 0 ? select_owner(heap, set, certainty) : NULL;
}

const char *hf_selector_suggestion(const hf_heap *heap, const char *selector)
{
    hf_suggestion suggestion = hf_suggestion_start(selector);
    for (hf_holder_id holder = 1; holder < heap->holders.first_shared; holder++)
        hf_suggestion_consider(&suggestion, heap->holders.list.items[holder].name);
    for (hf_string_id name = 1; name < hf_strings_count(&heap->code->names); name++)
        hf_suggestion_consider(&suggestion, hf_source_spelling(hf_code_name(heap->code, name)));
    return suggestion.best && strcmp(suggestion.best, selector) != 0 ? suggestion.best : NULL;
}

static void find_doubtful_shapes(const hf_heap_graph *graph, const char *type_name, bool *doubtful)
{
    for (hf_type_number type = 1; type <= graph->names.types.count; type++) {
        if (!hf_type_is_named(hf_names_table_type(&graph->names, type)->name, type_name))
            continue;
        for (size_t shape = 0; shape < graph->shapes.count; shape++)
            doubtful[shape] |= hf_shape_may_be_of(graph, &graph->shapes.items[shape], type);
    }
}

static bool passes_through_program(const hf_heap *heap, uint32_t stack)
{
    hf_frame_walk walk = hf_frame_walk_start(&heap->graph, heap->code, stack);
    for (const hf_frame *frame; (frame = hf_frame_walk_next(&walk));) {
        if (hf_frame_origin(heap->code, frame) != HF_CODE_STANDARD)
            return true;
    }
    return false;
}

/* Where every allocation is sampled, a block that the program's code did not make cannot have one of its types. */
hf_error *hf_select_doubtful(const hf_heap *heap, hf_node_set *set)
{
    const hf_heap_graph *graph = &heap->graph;
    bool *doubtful = hf_array_new(bool, graph->shapes.count);
    if (!doubtful)
        return &hf_out_of_memory;
    find_doubtful_shapes(graph, set->selector, doubtful);
    bool is_all_sampled = hf_heap_has_all_sites(heap);
    for (size_t index = 0; index < (is_all_sampled ? graph->samples.count : graph->node_count); index++) {
        hf_node_id node = is_all_sampled ? graph->samples.items[index].node : (hf_node_id)index;
        if (doubtful[graph->shape[node]] &&
            (!is_all_sampled || passes_through_program(heap, graph->samples.items[index].stack)))
            hf_node_set_add(set, node);
    }
    hf_free(doubtful);
    return NULL;
}
