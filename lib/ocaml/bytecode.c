#include "ocaml/bytecode.h"

#include "model/heap_graph.h"
#include "ocaml/opcodes.h"
#include "ocaml/stack_flow.h"

typedef struct {
    hf_bytecode *piece;
    const int32_t *code;
    hf_stack_flow flow;
    size_t next_variable;

    /* Of the current unit. */
    uint32_t start;
    uint32_t end;
    uint32_t initialiser;
    hf_u32_vector slots; /* of its bindings */
    hf_address_table by_age;
    hf_map later; /* a binding, from 1, by the hash of its name */
} analyser;

void hf_bytecode_deinit(hf_bytecode *piece)
{
    hf_bytecode_sections_deinit(&piece->sections);
    hf_vector_deinit(&piece->units);
    hf_vector_deinit(&piece->bindings);
    hf_vector_deinit(&piece->functions);
    hf_vector_deinit(&piece->captures);
    hf_vector_deinit(&piece->pending);
    hf_arena_deinit(&piece->texts);
}

uint64_t hf_bytecode_memory(const hf_bytecode *piece)
{
    return (uint64_t)piece->sections.events.capacity * sizeof(hf_bytecode_event) +
           piece->bindings.capacity * sizeof(hf_bytecode_binding) +
           piece->functions.capacity * sizeof(hf_bytecode_function) + piece->captures.capacity * sizeof(uint32_t) +
           piece->pending.capacity * sizeof(hf_address_entry);
}

hf_error *hf_bytecode_unthread(const hf_bytecode *piece, const hf_map *opcodes, hf_u32_vector *code)
{
    code->count = 0;
    HF_TRY(hf_vector_extend(code, (size_t)piece->words + 1));
    memcpy(code->items, (const void *)piece->address, piece->words * sizeof *code->items);
    hf_operation instruction;
    for (uint32_t offset = 0; offset < piece->words; offset += instruction.words) {
        const uint64_t *opcode = hf_map_find(opcodes, code->items[offset]);
        code->items[offset] = opcode ? (uint32_t)*opcode : HF_OPCODE_COUNT;
        if (!hf_operation_decode((const int32_t *)code->items, piece->words, offset, &instruction))
            return hf_error_create(HF_ERROR_UNRECOGNISED, "its code has an instruction that holdfast does not know");
        if (code->items[offset] == HF_OPCODE_GETPUBMET)
            code->items[offset + 2] = 0;
    }
    return NULL;
}

static hf_flow_slot *slot_at(const analyser *state, hf_slot_number number)
{
    return hf_flow_slot_at(&state->flow, number);
}

static hf_bytecode_unit *current_unit(const analyser *state)
{
    return &state->piece->units.items[state->piece->units.count - 1];
}

static void name_slots(analyser *state)
{
    const hf_bytecode_sections *sections = &state->piece->sections;
    for (; state->next_variable < sections->variables.count; state->next_variable++) {
        hf_bytecode_variable variable = sections->variables.items[state->next_variable];
        if (variable.offset >= state->end)
            break;
        uint32_t stack =
            variable.offset >= state->initialiser ? state->flow.stacks.items[variable.offset - state->start] : 0;
        uint32_t depth = stack ? slot_at(state, stack - 1)->depth : 0;
        if (variable.depth <= depth)
            slot_at(state, hf_flow_below(&state->flow, stack - 1, depth - variable.depth))->name = variable.name;
    }
}

/* The binding that a slot copies. What has been assigned to may since have held any other value. */
static uint32_t binding_in(const analyser *state, hf_slot_number number, bool is_at_end)
{
    for (; number; number = slot_at(state, number)->value.source) {
        const hf_flow_slot *slot = slot_at(state, number);
        if (slot->binding || slot->is_assigned)
            return slot->is_assigned && !is_at_end ? 0 : slot->binding;
    }
    return 0;
}

/* A pattern's variables are copies of values that the compiler has named. */
static uint32_t origin_of(const analyser *state, hf_slot_number number)
{
    while (slot_at(state, number)->value.source)
        number = slot_at(state, number)->value.source;
    return slot_at(state, number)->value.made_at;
}

static hf_error *add_binding(analyser *state, hf_slot_number slot, hf_bytecode_binding binding)
{
    binding.unit = (uint32_t)state->piece->units.count - 1;
    HF_TRY(hf_vector_push(&state->piece->bindings, binding));
    current_unit(state)->binding_count++;
    if (slot)
        slot_at(state, slot)->binding = (uint32_t)state->piece->bindings.count;
    return hf_vector_push(&state->slots, slot);
}

/* A structure's bindings are all that the stack has above `base` when its block is made. A field that is a new
 * block is a submodule that the interface narrows. */
static hf_error *add_structure(analyser *state, hf_flow_value block, uint32_t base, uint32_t parent)
{
    hf_bytecode *piece = state->piece;
    size_t first = piece->bindings.count;
    hf_slot_number top = hf_flow_below(&state->flow, block.fields, block.field_count);
    for (uint32_t depth = base + 1, count = slot_at(state, top)->depth; depth <= count; depth++) {
        hf_slot_number slot = hf_flow_below(&state->flow, top, count - depth);
        hf_bytecode_binding binding = {.parent = parent, .field = -1, .depth = depth, .to = block.made_at};
        binding.from = slot_at(state, slot)->pushed_at;
        binding.made_at = origin_of(state, slot);
        if (!slot_at(state, slot)->binding)
            HF_TRY(add_binding(state, slot, binding));
    }

    hf_slot_number value = block.fields;
    for (int32_t field = 0; field < (int32_t)block.field_count; field++, value = slot_at(state, value)->below) {
        uint32_t number = binding_in(state, value, true);
        if (number > first && piece->bindings.items[number - 1].field < 0)
            piece->bindings.items[number - 1].field = field;
        else if (parent == 0)
            HF_TRY(add_binding(
                state, 0, (hf_bytecode_binding){.field = field, .is_module = slot_at(state, value)->value.is_block}));
    }
    return NULL;
}

static bool is_keyword(const char *name)
{
    return strcmp(name, "include") == 0 || strcmp(name, "open") == 0;
}

/* The compiler keeps a matched value, and the block of `include` or `open`, under a name that no variable can have. */
static hf_error *name_binding(analyser *state, hf_bytecode_binding *binding, hf_flow_slot slot)
{
    hf_bytecode *piece = state->piece;
    const char *name = hf_strings_text(&piece->sections.variable_names, slot.name);
    const char *prefix = binding->parent ? piece->bindings.items[binding->parent - 1].name : current_unit(state)->name;
    if (!name[0] || !prefix)
        return NULL;
    bool is_made_up = is_keyword(name) || strcmp(name, "let") == 0 || hf_slice_ends_with(hf_slice_of(name), "match*");
    binding->is_module = is_made_up || (name[0] >= 'A' && name[0] <= 'Z' && slot.value.is_block);
    binding->name = is_made_up ? prefix : hf_arena_printf(&piece->texts, "%s.%s", prefix, name);
    return binding->name ? NULL : &hf_out_of_memory;
}

static hf_error *add_bindings(analyser *state)
{
    hf_bytecode *piece = state->piece;
    size_t first = piece->bindings.count;
    current_unit(state)->field_count = state->flow.module.field_count;
    hf_flow_value module = state->flow.module;
    if (module.made_at < state->end && state->code[module.made_at] == HF_OPCODE_POP) {
        current_unit(state)->final_pop = module.made_at;
        module.made_at += HF_POP_WORDS;
    }
    HF_TRY(add_structure(state, module, 0, 0));
    for (size_t index = first; index < piece->bindings.count; index++) {
        hf_bytecode_binding *binding = &piece->bindings.items[index];
        hf_flow_slot slot = *slot_at(state, state->slots.items[index - first]);
        HF_TRY(name_binding(state, binding, slot));
        const char *name = hf_strings_text(&piece->sections.variable_names, slot.name);
        if (binding->is_module && slot.value.is_block && (is_keyword(name) || (name[0] >= 'A' && name[0] <= 'Z')))
            HF_TRY(add_structure(state, slot.value, slot.depth - 1, (uint32_t)index + 1));
    }
    return NULL;
}

/* Of the bindings with one name, the one that is made last hides the others. Patterns and `include` make such pairs. */
static hf_error *mark_shadowed(analyser *state)
{
    hf_bytecode *piece = state->piece;
    state->by_age.count = 0;
    for (size_t index = current_unit(state)->first_binding; index < piece->bindings.count; index++) {
        const hf_bytecode_binding *binding = &piece->bindings.items[index];
        if (binding->name && !binding->is_module)
            HF_TRY(hf_vector_push(&state->by_age, (hf_address_entry){binding->from, index}));
    }
    HF_TRY(hf_address_table_sort(&state->by_age));
    for (size_t rank = state->by_age.count; rank-- > 0;) {
        size_t index = state->by_age.items[rank].value;
        hf_bytecode_binding *binding = &piece->bindings.items[index];
        uint64_t *later = hf_map_slot(&state->later, hf_hash_bytes(binding->name, strlen(binding->name)));
        if (later && *later > current_unit(state)->first_binding) {
            binding->copy = (uint32_t)*later;
            binding->name = hf_arena_printf(&piece->texts, "%s" HF_SHADOWED_SUFFIX, binding->name);
        }
        if (!later || !binding->name)
            return &hf_out_of_memory;
        *later = index + 1;
    }
    return NULL;
}

/* The runtime keeps no variables of what it loads, but a value's event has the scope of its binding. A pattern's
 * variables all have the first one's scope; they are exported as copies, and get no name. */
static void name_by_scopes(analyser *state)
{
    hf_bytecode *piece = state->piece;
    hf_bytecode_unit *unit = current_unit(state);
    for (uint32_t index = 0; unit->name && index < unit->binding_count; index++) {
        hf_bytecode_binding *binding = &piece->bindings.items[unit->first_binding + index];
        hf_source_frame source;
        if (binding->field < 0 || slot_at(state, state->slots.items[index])->value.source ||
            !hf_bytecode_event_at(piece, binding->made_at, &source) || !source.function)
            continue;
        const char *dot = strchr(source.function, '.');
        if (dot && !strpbrk(dot + 1, ".(") && hf_slice_starts_with(hf_slice_of(source.function), unit->name))
            binding->name = source.function;
    }
}

/* A toplevel has had the names of its own units removed, and loaded units were never in the table. */
static const char *name_of_unit(analyser *state, uint32_t slot)
{
    hf_bytecode *piece = state->piece;
    const uint64_t *name = hf_map_find(&piece->sections.units, slot);
    if (name)
        return hf_strings_text(&piece->sections.names, (hf_string_id)*name);
    hf_source_frame source;
    for (uint32_t offset = state->initialiser; piece->locate && offset < state->end; offset++) {
        if (hf_bytecode_event_at(piece, offset, &source) && source.line > 0 && source.function &&
            source.function[0] >= 'A' && source.function[0] <= 'Z')
            return hf_arena_duplicate(&piece->texts, source.function, strcspn(source.function, "."));
    }
    return NULL;
}

static hf_error *add_unit(analyser *state, uint32_t slot)
{
    hf_bytecode *piece = state->piece;
    hf_bytecode_unit unit = {name_of_unit(state, slot), slot, hf_bytecode_has_events(piece, state->start, state->end),
                             (uint32_t)piece->bindings.count};
    HF_TRY(hf_vector_push(&piece->units, unit));
    if (state->flow.is_lost || !state->flow.is_published || !state->flow.module.is_block)
        return NULL;
    state->slots.count = 0;
    name_slots(state);
    HF_TRY(add_bindings(state));
    if (piece->locate)
        name_by_scopes(state);
    return mark_shadowed(state);
}

static hf_error *add_function(analyser *state, hf_flow_function found, uint32_t unit, uint32_t first_capture)
{
    uint32_t start = found.entry - (state->code[found.entry] == HF_OPCODE_GRAB);
    hf_bytecode_function function = {start, found.entry, unit, false, first_capture + found.first_capture};
    function.capture_count = state->flow.is_lost ? 0 : found.capture_count;
    return hf_vector_push(&state->piece->functions, function);
}

/* qsort may take memory from malloc, which a copy of the process must not. */
static hf_error *add_functions(analyser *state, uint32_t unit, hf_address_table *by_entry)
{
    hf_bytecode *piece = state->piece;
    const hf_stack_flow *flow = &state->flow;
    uint32_t first_capture = (uint32_t)piece->captures.count;
    for (size_t index = 0; index < flow->captures.count; index++)
        HF_TRY(hf_vector_push(&piece->captures, binding_in(state, flow->captures.items[index], false)));

    HF_TRY(hf_vector_push(by_entry, (hf_address_entry){state->initialiser, 0}));
    for (size_t index = 0; index < flow->functions.count; index++)
        HF_TRY(hf_vector_push(by_entry, (hf_address_entry){flow->functions.items[index].entry, index + 1}));
    HF_TRY(hf_address_table_sort(by_entry));
    for (size_t rank = 0; rank < by_entry->count; rank++) {
        size_t number = by_entry->items[rank].value;
        hf_bytecode_function initialiser = {state->initialiser, state->initialiser, unit, true};
        HF_TRY(number ? add_function(state, flow->functions.items[number - 1], unit, first_capture)
                      : hf_vector_push(&piece->functions, initialiser));
    }
    return NULL;
}

static hf_error *add_pending(analyser *state)
{
    hf_address_table *pending = &state->piece->pending;
    for (uint32_t offset = state->start; offset < state->end; offset++) {
        uint32_t stack = state->flow.is_lost ? 1 : state->flow.stacks.items[offset - state->start];
        if (!stack)
            continue;
        uintptr_t counts = (uintptr_t)slot_at(state, stack - 1)->traps << 16 | slot_at(state, stack - 1)->calls;
        if (counts != (pending->count ? pending->items[pending->count - 1].value : 0))
            HF_TRY(hf_vector_push(pending, (hf_address_entry){offset, counts}));
    }
    return NULL;
}

/* The initialiser lies after the functions, if the code starts by jumping over them. */
static uint32_t find_initialiser(const analyser *state)
{
    hf_operation first;
    if (state->flow.functions.count == 0 || !hf_operation_decode(state->code, state->end, state->start, &first) ||
        first.effect != HF_DOES_JUMP || first.target_count != 1)
        return state->start;
    uint32_t target = hf_operation_target(state->code, &first, 0);
    return target > state->flow.functions.items[0].entry && target < state->end ? target : state->start;
}

/* `last` is the instruction that ends the part. A phrase of the toplevel is a function, and no unit. */
static hf_error *analyse_part(analyser *state, const hf_operation *last)
{
    bool is_unit = last->effect == HF_DOES_PUBLISH;
    HF_TRY(hf_stack_flow_follow(&state->flow, state->code, state->start, state->end, !is_unit));
    state->initialiser = find_initialiser(state);
    if (is_unit)
        HF_TRY(add_unit(state, (uint32_t)last->number));

    hf_address_table by_entry = {0};
    bool is_of_unit = is_unit && (state->flow.is_published || state->flow.is_lost);
    hf_error *error = add_functions(state, is_of_unit ? (uint32_t)state->piece->units.count : 0, &by_entry);
    hf_vector_deinit(&by_entry);
    return error ? error : add_pending(state);
}

static hf_error *analyse(analyser *state)
{
    hf_operation instruction;
    while (hf_operation_decode(state->code, state->piece->words, state->end, &instruction)) {
        state->end += instruction.words;
        if (instruction.effect != HF_DOES_PUBLISH && state->end < state->piece->words)
            continue;
        HF_TRY(analyse_part(state, &instruction));
        state->start = state->end;
    }
    return NULL;
}

/* The few that keep their names, so that they count with the rest of the toplevel. */
static void forget_toplevel_units(hf_bytecode *piece)
{
    static const char *const names[] = {"Toploop", "Topdirs", "Topmain", "Topeval", "Topcommon", "Outcometree"};
    for (size_t index = 0; index < HF_COUNT(names) && (index == 0 || piece->toplevel); index++) {
        const hf_bytecode_unit *unit = hf_bytecode_unit_named(piece, names[index]);
        if (!unit)
            continue;
        piece->toplevel = piece->toplevel ? piece->toplevel : (uint32_t)(unit - piece->units.items) + 1;
        piece->units.items[unit - piece->units.items].name = NULL;
    }
}

hf_error *hf_bytecode_analyse(hf_bytecode *piece, const int32_t *code)
{
    analyser state = {piece, code};
    hf_error *error = analyse(&state);
    forget_toplevel_units(piece);
    hf_stack_flow_deinit(&state.flow);
    hf_vector_deinit(&state.slots);
    hf_vector_deinit(&state.by_age);
    hf_map_deinit(&state.later);
    hf_vector_deinit(&piece->sections.variables);
    hf_strings_deinit(&piece->sections.variable_names);
    return error;
}
