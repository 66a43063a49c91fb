#include "ocaml/definitions.h"

#include "arch/arch.h"
#include "base/slice.h"
#include "model/heap_graph.h"
#include "ocaml/names.h"

void hf_ocaml_definitions_deinit(hf_ocaml_definitions *definitions)
{
    hf_vector_deinit(&definitions->places);
    hf_map_deinit(&definitions->numbers);
    hf_map_deinit(&definitions->searched_units);
    hf_arena_deinit(&definitions->names);
}

#ifdef HF_ARCH_IS_KNOWN

typedef struct {
    hf_store_tracer tracer;
    hf_ocaml_definitions *found;
    hf_address_space space;        /* a copy: code that a core file lacks costs the names, but not the snapshot */
    hf_ocaml_frames frames;        /* in that space */
    hf_slice unit;                 /* a name that ends in the current unit's */
    hf_vector(const char *) names; /* of the binding, for each store of the unit so far; NULL where unknown */
    hf_error *error;
} finder;

static hf_origin_kind kind_of_call(hf_store_tracer *tracer, uintptr_t return_address)
{
    finder *state = (finder *)tracer;
    uintptr_t descriptor = hf_ocaml_frames_find(&state->frames, return_address);
    if (!descriptor)
        return HF_ORIGIN_NONE;
    return hf_ocaml_descriptor_at(&state->space, descriptor).block_count ? HF_ORIGIN_ALLOCATION : HF_ORIGIN_RESULT;
}

/* One allocation makes several blocks, and lists their sizes, less two words, from the lowest address up. */
static size_t part_at(hf_address_space *space, uintptr_t address, int32_t offset)
{
    hf_ocaml_descriptor descriptor = hf_ocaml_descriptor_at(space, address);
    for (size_t part = 0; part < descriptor.block_count && offset >= 0; part++) {
        offset -= (hf_space_u8(space, descriptor.block_sizes + part) + 2) * HF_WORD_BYTES;
        if (offset < 0)
            return part;
    }
    return descriptor.block_count;
}

static size_t source_of(finder *state, const hf_value_origin *origin, hf_source_frame *source)
{
    uintptr_t descriptor = hf_ocaml_frames_find(&state->frames, origin->return_address);
    size_t part = origin->kind == HF_ORIGIN_ALLOCATION ? part_at(&state->space, descriptor, origin->offset) : 0;
    return hf_ocaml_frames_source_of_part(&state->frames, descriptor, part, source);
}

static hf_error *add_place(finder *state, uintptr_t address, hf_source_frame place)
{
    HF_TRY(hf_vector_push(&state->found->places, place));
    return hf_map_put(&state->found->numbers, address, state->found->places.count);
}

static bool is_module_name(const char *component)
{
    return *component >= 'A' && *component <= 'Z';
}

/* The length of a scope's path of modules: "Leak.Cache" of "Leak.Cache.find.(fun)". */
static size_t modules_length(const char *scope)
{
    size_t length = strcspn(scope, ".");
    while (scope[length] && is_module_name(scope + length + 1))
        length += 1 + strcspn(scope + length + 1, ".");
    return length;
}

/* The length of the value's name that starts here, such as "find" or "(.%())"; 0 for a function without a name. */
static size_t value_length(const char *component)
{
    if (*component != '(')
        return strcspn(component, ".#");
    if (component[1] >= 'a' && component[1] <= 'z')
        return 0;
    const char *end = strstr(component, ").");
    return end ? (size_t)(end - component) + 1 : strlen(component);
}

/* A pattern's variables all have the first one's scope, and are stored in their order once all are made. So a value
 * belongs to its scope only if each store since it was made is known to be of another binding. */
static bool is_first_of_its_binding(const finder *state, const hf_value_origin *origin, const char *name)
{
    for (size_t index = origin->earlier_stores; index < state->names.count; index++) {
        if (!state->names.items[index] || strcmp(state->names.items[index], name) == 0)
            return false;
    }
    return true;
}

/* A module's scope also covers what it includes and the blocks of its own submodules. Only the result of a functor's
 * call is the module itself. NULL without memory. */
static const char *name_of(finder *state, const hf_value_origin *origin, const char *scope, int unit_length)
{
    hf_arena *names = &state->found->names;
    size_t modules = modules_length(scope);
    size_t value = scope[modules] ? value_length(scope + modules + 1) : 0;
    if (value > 0) {
        int is_operator = scope[modules + 1] == '(' && value > 2;
        return hf_arena_printf(names, "%.*s.%.*s", (int)modules, scope, (int)value - 2 * is_operator,
                               scope + modules + 1 + is_operator);
    }
    if (scope[modules] || origin->kind == HF_ORIGIN_FIELD)
        return hf_arena_printf(names, "%.*s", unit_length, scope);
    return hf_arena_printf(names, "%s%s", scope, origin->kind == HF_ORIGIN_ALLOCATION ? HF_MODULE_BLOCK_SUFFIX : "");
}

static hf_error *define(finder *state, uintptr_t slot, const hf_value_origin *origin, const char **name_out)
{
    hf_source_frame source[HF_MAX_INLINED_FRAMES];
    size_t count = source_of(state, origin, source);
    if (count == 0 || count == HF_COUNT(source))
        return NULL;
    hf_source_frame place = source[count - 1];

    /* Code that was inlined into a call that the compiler made up has another unit's scope. */
    size_t unit_length = strcspn(place.function, ".");
    if (unit_length > state->unit.length ||
        memcmp(state->unit.text + state->unit.length - unit_length, place.function, unit_length) != 0)
        return NULL;

    const char *name = name_of(state, origin, place.function, (int)unit_length);
    if (!name)
        return &hf_out_of_memory;
    if (is_first_of_its_binding(state, origin, name))
        place.function = *name_out = name;
    else
        place.function = hf_arena_printf(&state->found->names, "%.*s", (int)unit_length, name);
    return place.function ? add_place(state, slot, place) : &hf_out_of_memory;
}

static void on_store(hf_store_tracer *tracer, uintptr_t slot, const hf_value_origin *origin)
{
    finder *state = (finder *)tracer;
    const char *name = NULL;
    if (!state->error && origin && state->unit.length > 0 && !hf_ocaml_definition_at(state->found, slot))
        state->error = define(state, slot, origin, &name);
    if (!state->error)
        state->error = hf_vector_push(&state->names, name);
}

/* Only the addresses of code are ever asked for, and only a closure holds one. */
static void on_reference(hf_store_tracer *tracer, uintptr_t address, const hf_value_origin *block)
{
    finder *state = (finder *)tracer;
    hf_source_frame source[HF_MAX_INLINED_FRAMES];
    if (!state->error && state->unit.length == 0 && !hf_ocaml_definition_at(state->found, address) &&
        source_of(state, block, source) > 0)
        state->error = add_place(state, address, source[0]);
}

static void finder_init(finder *state, hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames)
{
    *state = (finder){{kind_of_call, on_store, on_reference}, definitions, *frames->space, *frames};
    state->frames.space = &state->space;
    state->tracer.is_for_windows = frames->is_for_windows;
}

/* A table lists its descriptors from the end of the unit's code, where its initialiser is. */
static uintptr_t last_call_of(hf_address_space *space, uintptr_t table)
{
    return hf_space_word(space, table) ? hf_space_field(space, table, 1) : 0;
}

static uintptr_t first_call_of(hf_address_space *space, uintptr_t table)
{
    uintptr_t address = table + HF_WORD_BYTES;
    for (uintptr_t left = hf_space_word(space, table); left > 1 && !space->faulted; left--)
        address = hf_ocaml_descriptor_at(space, address).next;
    return hf_space_word(space, address);
}

/* After bytes that are no instruction, it goes on from the next call. */
static void trace_code(finder *state, uintptr_t start, uintptr_t last_call)
{
    const hf_address_table *descriptors = &state->frames.descriptors;
    state->names.count = state->tracer.store_count = 0;
    while (start && start <= last_call) {
        uintptr_t stop = hf_arch_trace_static_stores(&state->space, start, last_call, &state->tracer);
        size_t next = hf_address_table_rank(descriptors, stop + 1);
        start = stop && next < descriptors->count ? descriptors->items[next].address : 0;
    }
}

/* Without symbols the initialiser's start is unknown, so all of the unit's code is followed. */
static void trace_initialiser(finder *state, uintptr_t table, const hf_symbols *symbols)
{
    uintptr_t last_call = last_call_of(&state->space, table);
    const hf_symbol *symbol = last_call ? hf_ocaml_symbol_at(symbols, last_call - 1) : NULL;
    hf_source_frame place;
    if (symbol && hf_ocaml_symbol_is(symbol->name, "entry")) {
        hf_ocaml_name unit = hf_ocaml_symbol_name(symbol->name);
        state->unit = hf_slice_of(unit.text);
        trace_code(state, symbol->address, last_call);
    } else if (last_call && !hf_ocaml_symbol_at(symbols, table) &&
               hf_ocaml_frames_outermost(&state->frames, table + HF_WORD_BYTES, &place)) {
        state->unit = (hf_slice){place.function, strcspn(place.function, ".")};
        trace_code(state, hf_arch_call_start(&state->space, first_call_of(&state->space, table)), last_call);
    }
    state->unit = (hf_slice){0};
}

hf_error *hf_ocaml_define_globals(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                                  const hf_symbols *symbols)
{
    finder state;
    finder_init(&state, definitions, frames);
    for (size_t index = 0; !state.error && index < frames->tables.count; index++)
        trace_initialiser(&state, (uintptr_t)frames->tables.items[index], symbols);
    hf_vector_deinit(&state.names);
    return state.error;
}

/* The table of the unit that makes the nearest call before the code, or after it; or 0. */
static uintptr_t table_near(const hf_ocaml_frames *frames, uintptr_t code, bool is_after)
{
    size_t rank = hf_address_table_rank(&frames->descriptors, code) - !is_after;
    uintptr_t descriptor = rank < frames->descriptors.count ? frames->descriptors.items[rank].value : 0;
    uintptr_t nearest = 0;
    for (size_t index = 0; index < frames->tables.count; index++) {
        if (frames->tables.items[index] < descriptor)
            nearest = HF_MAX(nearest, (uintptr_t)frames->tables.items[index]);
    }
    return nearest;
}

static hf_error *search_unit(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                             const hf_symbols *symbols, uintptr_t table)
{
    if (!table || hf_map_find(&definitions->searched_units, table))
        return NULL;
    HF_TRY(hf_map_put(&definitions->searched_units, table, 0));

    finder state;
    finder_init(&state, definitions, frames);
    const hf_symbol *first = hf_ocaml_symbol_at(symbols, first_call_of(&state.space, table) - 1);
    if (first)
        trace_code(&state, first->address, last_call_of(&state.space, table));
    hf_vector_deinit(&state.names);
    return state.error;
}

hf_error *hf_ocaml_define_closure(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                                  const hf_symbols *symbols, uintptr_t code)
{
    HF_TRY(search_unit(definitions, frames, symbols, table_near(frames, code, false)));
    return search_unit(definitions, frames, symbols, table_near(frames, code, true));
}

#else

hf_error *hf_ocaml_define_globals(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                                  const hf_symbols *symbols)
{
    (void)definitions;
    (void)frames;
    (void)symbols;
    return NULL;
}

hf_error *hf_ocaml_define_closure(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                                  const hf_symbols *symbols, uintptr_t code)
{
    (void)code;
    return hf_ocaml_define_globals(definitions, frames, symbols);
}

#endif
