#include "ocaml/recovered_symbols.h"

#include "arch/x86_64/code_steps.h"

enum {
    FUNCTION_ALIGNMENT = 16,
    LONGEST_NAME = 4096,
};

typedef struct {
    const hf_linked_units *units;
    hf_symbols *symbols;
    hf_code_steps steps;
    hf_buffer name; /* starts with the unit's symbol */
    size_t unit_length;
} recovery;

/* Adds the name so far and `rest`, and goes back to the unit's name. */
static hf_error *add(recovery *state, const char *rest, uintptr_t address, size_t size)
{
    hf_buffer_append_text(&state->name, rest);
    HF_TRY(hf_buffer_error(&state->name));
    size_t length = state->name.length;
    state->name.length = state->unit_length;
    return hf_symbols_add(state->symbols, (const char *)state->name.bytes, length, address, size);
}

static hf_error *add_plain(hf_symbols *symbols, const char *name, uintptr_t address, size_t size)
{
    return hf_symbols_add(symbols, name, strlen(name), address, size);
}

static void append_escaped(hf_buffer *name, const char *text, size_t length)
{
    for (size_t index = 0; index < HF_MIN(length, (size_t)LONGEST_NAME); index++)
        hf_buffer_append(name, text[index] == '$' ? "$24" : text + index, text[index] == '$' ? 3 : 1);
}

/* Such as "Foo.bar.(fun)", or "". */
static const char *scope_of(const hf_ocaml_frames *frames, hf_address_range code)
{
    uintptr_t descriptor = hf_ocaml_frames_earliest(frames, code.start, code.end);
    hf_source_frame source;
    return descriptor && hf_ocaml_frames_outermost(frames, descriptor, &source) ? source.function : "";
}

/* A jump that follows the freeing of the frame may be a tail call. */
static bool may_leave(const hf_code_steps *steps, const hf_code_step *step, int32_t frame_bytes)
{
    return steps->calls_directly && step->kind == HF_STEP_JUMP && step->target % FUNCTION_ALIGNMENT == 0 &&
           (frame_bytes == 0 || step[-1].growth == -frame_bytes);
}

static uintptr_t farthest_target(const hf_code_steps *steps, const hf_code_step *step)
{
    if (step->kind == HF_STEP_JUMP || step->kind == HF_STEP_BRANCH || step->kind == HF_STEP_PUSH_HANDLER)
        return step->target;
    uintptr_t farthest = 0;
    const hf_address_table *cases = &steps->cases;
    size_t rank = step->kind == HF_STEP_SWITCH ? hf_address_table_rank(cases, step->address) : cases->count;
    for (; rank < cases->count && cases->items[rank].address == step->address; rank++)
        farthest = HF_MAX(farthest, cases->items[rank].value);
    return farthest;
}

/* A function ends before aligned code that nothing of it leads to or past. Gives the next function's first step. */
static size_t skip_function(const hf_code_steps *steps, size_t index, uintptr_t unit_end, uintptr_t *end_out)
{
    uintptr_t reach = steps->all.items[index].address;
    int32_t frame_bytes = 0;
    for (bool goes_on = true; index < steps->all.count; index++) {
        const hf_code_step *step = &steps->all.items[index];
        if (step->kind == HF_STEP_PADDING)
            continue;
        if (!goes_on && step->address > reach && step->address % FUNCTION_ALIGNMENT == 0)
            break;
        uintptr_t target = may_leave(steps, step, frame_bytes) ? 0 : farthest_target(steps, step);
        reach = target < unit_end ? HF_MAX(reach, target) : reach;
        frame_bytes = frame_bytes ? frame_bytes : step->growth;
        goes_on = hf_step_goes_on(step);
        *end_out = step->address + step->length;
    }
    return index;
}

static hf_error *add_function(recovery *state, hf_address_range code)
{
    const char *scope = scope_of(&state->units->frames, code);
    const char *name = strchr(scope, '.');
    name = name ? name : ".(unknown)";
    append_escaped(&state->name, name, strlen(name));
    return add(state, "_0", code.start, code.end - code.start);
}

/* The linker's unit starts with its initialiser, and the rest of it is caml_apply2, caml_curry3 and the like. Any other
 * unit ends with its initialiser. */
static hf_error *add_functions(recovery *state, const hf_linked_unit *unit)
{
    const hf_code_steps *steps = &state->steps;
    HF_TRY(hf_code_steps_read(&state->steps, state->units->frames.space, unit->code, state->units->assembly));
    for (size_t first = 0, next; first < steps->all.count; first = next) {
        hf_address_range code = {steps->all.items[first].address, unit->code.end};
        next = skip_function(steps, first, unit->code.end, &code.end);
        size_t size = code.end - code.start;
        if (!unit->gc_roots)
            HF_TRY(add_plain(state->symbols, first == 0 ? "caml_program" : "caml_apply_or_curry", code.start, size));
        else if (next == steps->all.count)
            HF_TRY(add(state, ".entry", code.start, size));
        else
            HF_TRY(add_function(state, code));
    }
    return NULL;
}

static void name_unit(recovery *state, size_t index)
{
    const char *scope = scope_of(&state->units->frames, state->units->all.items[index].code);
    state->name.length = 0;
    hf_buffer_append_text(&state->name, "caml");
    if (index == 0)
        hf_buffer_append_text(&state->name, "_startup");
    else if (*scope >= 'A' && *scope <= 'Z')
        append_escaped(&state->name, scope, strcspn(scope, "."));
    else
        hf_buffer_printf(&state->name, "Unit%u", (unsigned)index);
    state->unit_length = state->name.length;
}

static hf_error *add_unit(recovery *state, size_t index)
{
    const hf_linked_unit *unit = &state->units->all.items[index];
    hf_address_space *space = state->units->frames.space;
    name_unit(state, index);
    HF_TRY(add(state, ".code_begin", unit->code.start, 0));
    HF_TRY(add(state, ".code_end", unit->code.end, 0));
    HF_TRY(add(state, ".data_begin", unit->data.start, 0));
    HF_TRY(add(state, ".data_end", unit->data.end, 0));
    HF_TRY(add(state, ".frametable", unit->frametable, 0));
    if (unit->gc_roots)
        HF_TRY(add(state, ".gc_roots", unit->gc_roots, 0));
    if (unit->gc_roots && hf_space_word(space, unit->gc_roots) && !hf_space_field(space, unit->gc_roots, 1))
        HF_TRY(add(state, "", hf_space_word(space, unit->gc_roots), 0));
    return add_functions(state, unit);
}

static hf_error *add_all(recovery *state)
{
    const hf_linked_units *units = state->units;
    HF_TRY(add_plain(state->symbols, "caml_globals", units->caml_globals, 0));
    HF_TRY(add_plain(state->symbols, "caml_data_segments", units->caml_data_segments, 0));
    HF_TRY(add_plain(state->symbols, "caml_code_segments", units->caml_code_segments, 0));
    HF_TRY(add_plain(state->symbols, "caml_frametable", units->caml_frametable, 0));
    for (size_t index = 0; index < units->all.count; index++)
        HF_TRY(add_unit(state, index));
    return hf_symbols_sort(state->symbols);
}

hf_error *hf_ocaml_recover_symbols(const hf_linked_units *units, hf_symbols *symbols)
{
    recovery state = {.units = units, .symbols = symbols};
    hf_error *error = add_all(&state);
    hf_code_steps_deinit(&state.steps);
    hf_buffer_deinit(&state.name);
    return error;
}
