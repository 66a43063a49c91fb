#include "export/pdb/pdb.h"

#include "export/pdb/stamp.h"
#include "export/pdb/writer.h"
#include "model/heap_graph.h"
#include "ocaml/code_names.h"
#include "ocaml/definitions.h"
#include "ocaml/recovered_symbols.h"

typedef struct {
    hf_pe_file file;
    hf_linked_units units;
    hf_symbols symbols;
    hf_dwarf_lines c_lines;
    hf_ocaml_definitions definitions;
    hf_debug_info info;
    hf_unwind_table table;
    hf_pdb_result *result;

    /* Of the latest module. */
    const hf_linked_unit *unit; /* NULL for C */
    size_t section;
    hf_code_steps steps;
    hf_frame_spans spans; /* of its latest function */
} maker;

void hf_pdb_result_deinit(hf_pdb_result *result)
{
    hf_buffer_deinit(&result->executable);
    hf_buffer_deinit(&result->pdb);
    hf_vector_deinit(&result->doubts);
    hf_arena_deinit(&result->names);
}

static hf_address_range range_of(const hf_pe_file *file, size_t index)
{
    hf_pe_section section = hf_pe_section_at(&file->headers, index);
    uintptr_t start = file->base + section.offset;
    return (hf_address_range){start, start + HF_MIN(section.bytes, section.file_bytes)};
}

static bool is_in_section(const hf_pe_file *file, uintptr_t address, bool is_code)
{
    size_t index = hf_pe_file_section_of(file, address);
    return index < file->headers.section_count &&
           (hf_pe_section_at(&file->headers, index).flags & HF_PE_SECTION_EXECUTES ? is_code : !is_code);
}

static hf_error *find_units(maker *state)
{
    HF_TRY(hf_linked_units_find_in_file(&state->units, &state->file));
    if (state->units.all.count > 0)
        return NULL;
    if (hf_symbols_find(&state->symbols, "caml_frametable"))
        return hf_error_create(HF_ERROR_DAMAGED, "OCaml's list of frame tables is damaged, or of an unknown version");
    return hf_error_create(HF_ERROR_UNRECOGNISED, "it has no native OCaml code; give a program that ocamlopt linked");
}

static hf_error *read_program(maker *state)
{
    hf_pe_file *file = &state->file;
    HF_TRY(hf_coff_add_symbols(file->bytes, file->length, file->base, &state->symbols));
    HF_TRY(hf_symbols_sort(&state->symbols));
    HF_TRY(find_units(state));
    state->result->has_symbols = hf_symbols_find(&state->symbols, "caml_program") != 0;
    if (!state->result->has_symbols)
        HF_TRY(hf_ocaml_recover_symbols(&state->units, &state->symbols));

    state->result->has_fibers = state->units.has_fibers;
    state->c_lines.debug_line = hf_pe_file_contents(file, ".debug_line");
    state->c_lines.debug_line_str = hf_pe_file_contents(file, ".debug_line_str");
    return hf_dwarf_lines_index(&state->c_lines);
}

/* The linker's own data is kept, should a compiler ever give OCaml's code some. */
static hf_error *add_unwind_data(maker *state)
{
    const hf_frame_spans *spans = &state->spans;
    if (spans->count == 0 ||
        hf_unwind_table_overlaps(&state->table,
                                 (hf_address_range){spans->items->code.start, spans->items[spans->count - 1].code.end}))
        return NULL;
    return hf_unwind_table_add(&state->table, spans);
}

static hf_error *describe_assembly(maker *state)
{
    hf_address_range assembly = state->units.assembly;
    const hf_frame_spans *spans = &state->spans;
    if (!is_in_section(&state->file, assembly.start, true))
        return hf_error_create(HF_ERROR_DAMAGED, "the frame table of OCaml's runtime is damaged");
    HF_TRY(hf_assembly_frames(&state->file.space, assembly, &state->spans, &state->result->assembly_doubt));
    assembly.end = spans->count ? spans->items[spans->count - 1].code.end : assembly.end;
    for (size_t index = 0; index < state->units.all.count; index++) {
        hf_address_range code = state->units.all.items[index].code;
        if (code.start < assembly.end && assembly.start < code.end)
            return hf_error_create(HF_ERROR_DAMAGED, "OCaml's runtime overlaps one of its units");
    }
    HF_TRY(add_unwind_data(state));
    if (state->result->has_symbols)
        return NULL;
    static const char name[] = "caml_system";
    HF_TRY(hf_symbols_add(&state->symbols, name, strlen(name), assembly.start, assembly.end - assembly.start));
    return hf_symbols_sort(&state->symbols);
}

static hf_error *add_doubt(maker *state, const char *function, uintptr_t address, const char *reason)
{
    hf_pdb_doubt doubt = {hf_arena_duplicate(&state->result->names, function, strlen(function)), address, reason};
    return doubt.function ? hf_vector_push(&state->result->doubts, doubt) : &hf_out_of_memory;
}

static hf_error *describe_function(maker *state, hf_address_range code)
{
    hf_code_names names = {&state->symbols, &state->units.frames};
    hf_source_frame own[HF_MAX_INLINED_FRAMES] = {{""}};
    hf_code_names_resolve(&names, (hf_code_address){code.start}, own);
    HF_TRY(hf_debug_info_add_procedure(&state->info, own->function, code));

    size_t first = hf_code_steps_rank(&state->steps, code.start);
    hf_ocaml_function function = {&state->steps, state->steps.all.items + first,
                                  hf_code_steps_rank(&state->steps, code.end) - first, code, &state->units.frames};
    HF_TRY(hf_debug_info_add_ocaml_lines(&state->info, &function, state->units.assembly));

    const char *doubt;
    state->spans.count = 0;
    state->result->function_count++;
    HF_TRY(hf_function_frames(&function, &state->spans, &doubt));
    return doubt ? add_doubt(state, own->function, code.start, doubt) : add_unwind_data(state);
}

static hf_error *begin_module(maker *state, const hf_linked_unit *unit, size_t section)
{
    if (state->info.modules.count > 0 && unit == state->unit && section == state->section)
        return NULL;
    state->unit = unit;
    state->section = section;
    if (!unit)
        return hf_debug_info_add_module(&state->info, "C code");

    /* A unit ends with its initialiser, which has its name. */
    const hf_address_table *by_address = &state->symbols.by_address;
    uintptr_t last = by_address->items[hf_address_table_rank(by_address, unit->code.end) - 1].address;
    const hf_symbol *entry = unit->gc_roots ? hf_ocaml_symbol_at(&state->symbols, last) : NULL;
    HF_TRY(hf_debug_info_add_module(&state->info, entry ? hf_ocaml_symbol_name(entry->name).text : "caml_startup"));
    return hf_code_steps_read(&state->steps, &state->file.space, unit->code, state->units.assembly);
}

/* `next` is the address of the following symbol. */
static hf_error *describe_code(maker *state, const hf_symbol *symbol, uintptr_t next)
{
    size_t section = hf_pe_file_section_of(&state->file, symbol->address);
    const hf_linked_unit *unit = hf_linked_unit_at(&state->units, symbol->address);
    hf_address_range code = {symbol->address,
                             HF_MIN(next, unit ? unit->code.end : range_of(&state->file, section).end)};
    if (!unit && symbol->size)
        code.end = HF_MIN(code.end, symbol->address + symbol->size);
    if (code.end <= code.start)
        return NULL;
    HF_TRY(begin_module(state, unit, section));
    if (unit)
        return describe_function(state, code);
    HF_TRY(hf_debug_info_add_procedure(&state->info, symbol->name, code));
    return hf_debug_info_add_c_lines(&state->info, &state->c_lines, code);
}

/* Not the pointers through which code calls, nor the constants that a unit only numbers. */
static bool is_worth_listing(const char *symbol)
{
    hf_slice name = hf_slice_of(symbol);
    if (hf_slice_starts_with(name, "__caml_imp_"))
        return false;
    bool is_of_a_unit = hf_ocaml_symbol_is_of_a_module(symbol) || hf_slice_starts_with(name, "caml_startup");
    while (name.length > 0 && name.text[name.length - 1] >= '0' && name.text[name.length - 1] <= '9')
        name.length--;
    return !is_of_a_unit ||
           !(hf_slice_ends_with(name, "_") || hf_slice_ends_with(name, ".") || hf_slice_ends_with(name, "$"));
}

static hf_error *describe_symbols(maker *state)
{
    const hf_address_table *by_address = &state->symbols.by_address;
    for (size_t rank = 0, next; rank < by_address->count; rank = next) {
        uintptr_t address = by_address->items[rank].address;
        for (next = rank; next < by_address->count && by_address->items[next].address == address;)
            next++;
        const hf_symbol *symbol = hf_ocaml_symbol_at(&state->symbols, address);
        if (symbol && is_in_section(&state->file, address, true))
            HF_TRY(
                describe_code(state, symbol, next < by_address->count ? by_address->items[next].address : UINTPTR_MAX));
        else if (symbol && is_in_section(&state->file, address, false) && is_worth_listing(symbol->name))
            HF_TRY(hf_debug_info_add_variable(&state->info, symbol->name, address, false));
    }
    return NULL;
}

/* A place that has only its unit's name, or that is the block of a module, names no value of the source. */
static hf_error *add_globals(maker *state, hf_address_table *slots)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->definitions.numbers, &position));)
        HF_TRY(hf_vector_push(slots, (hf_address_entry){(uintptr_t)entry->key, (uintptr_t)entry->value}));
    HF_TRY(hf_address_table_sort(slots));
    for (size_t index = 0; index < slots->count; index++) {
        hf_address_entry slot = slots->items[index];
        const char *name = state->definitions.places.items[slot.value - 1].function;
        if (!strchr(name, '.') || hf_slice_ends_with(hf_slice_of(name), HF_MODULE_BLOCK_SUFFIX) ||
            !is_in_section(&state->file, slot.address, false))
            continue;
        HF_TRY(hf_debug_info_add_variable(&state->info, name, slot.address, true));
        state->result->global_count++;
    }
    return NULL;
}

/* The stores that name globals are followed only in this processor's own code. */
static hf_error *describe_globals(maker *state)
{
#ifdef HF_ARCH_X86_64
    HF_TRY(hf_ocaml_define_globals(&state->definitions, &state->units.frames, &state->symbols));
#endif
    hf_address_table slots = {0};
    hf_error *error = add_globals(state, &slots);
    hf_vector_deinit(&slots);
    return error;
}

static void count_calls(const hf_linked_units *units, hf_pdb_result *result)
{
    for (size_t index = 0; index < units->frames.descriptors.count; index++) {
        hf_address_entry descriptor = units->frames.descriptors.items[index];
        hf_source_frame source[HF_MAX_INLINED_FRAMES];
        size_t count = hf_ocaml_frames_source(&units->frames, descriptor.value, source);
        result->call_count += hf_linked_unit_at(units, descriptor.address - 1) != NULL;
        result->located_call_count += count > 0;
        result->inlined_call_count += count > 1;
    }
}

static hf_error *make(maker *state, const char *pdb_name)
{
    hf_pdb_result *result = state->result;
    uint32_t section_offset;
    HF_TRY(hf_stamp_check(&state->file, &section_offset));
    HF_TRY(read_program(state));
    HF_TRY(hf_unwind_table_init(&state->table, &state->file, section_offset));
    state->info.base = state->file.base;
    HF_TRY(describe_assembly(state));
    HF_TRY(describe_symbols(state));
    HF_TRY(describe_globals(state));
    count_calls(&state->units, result);
    if (state->file.space.faulted || state->file.reads_left == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "OCaml's frame tables are damaged");

    result->replaced_pdb = hf_stamp_linked_pdb(&state->file);
    HF_TRY(hf_pdb_write(&state->info, &state->file, &result->pdb, result->guid));
    return hf_stamp_write(&state->file, &state->table, pdb_name, result->guid, &result->executable);
}

hf_error *hf_pdb_make(const void *bytes, size_t length, const char *pdb_name, const char *source_root,
                      hf_pdb_result *result)
{
    maker state = {.info.source_root = source_root, .result = result};
    hf_error *error = hf_pe_file_init(&state.file, bytes, length);
    if (!error)
        error = make(&state, pdb_name);
    hf_linked_units_deinit(&state.units);
    hf_symbols_deinit(&state.symbols);
    hf_dwarf_lines_deinit(&state.c_lines);
    hf_ocaml_definitions_deinit(&state.definitions);
    hf_debug_info_deinit(&state.info);
    hf_unwind_table_deinit(&state.table);
    hf_code_steps_deinit(&state.steps);
    hf_vector_deinit(&state.spans);
    return error;
}
