#include "ocaml/linked_units.h"

#include "arch/x86_64/code_steps.h"
#include "base/slice.h"

enum {
    MOST_RETURNS_TO_C = 4,
    ASSEMBLY_REACH = 1 << 13, /* from any part of it to any other */
    MOST_STDLIB_LINES = 1 << 12,
};

/* The words of a section, with zeros all around. */
typedef struct {
    hf_address_space *space;
    hf_address_range range;
} section;

void hf_linked_units_deinit(hf_linked_units *units)
{
    hf_vector_deinit(&units->all);
    hf_vector_deinit(&units->by_code);
    hf_ocaml_frames_deinit(&units->frames);
}

const hf_linked_unit *hf_linked_unit_at(const hf_linked_units *units, uintptr_t address)
{
    size_t rank = hf_address_table_rank(&units->by_code, address + 1);
    const hf_linked_unit *unit = rank ? &units->all.items[units->by_code.items[rank - 1].value] : NULL;
    return unit && hf_range_holds(unit->code, address) ? unit : NULL;
}

static uintptr_t word_at(const section *data, uintptr_t address, intptr_t index)
{
    address += (uintptr_t)index * HF_WORD_BYTES;
    bool is_inside = hf_range_holds(data->range, address) && data->range.end - address >= HF_WORD_BYTES;
    return is_inside ? hf_space_word(data->space, address) : 0;
}

static size_t list_length(const section *data, uintptr_t list)
{
    size_t length = 0;
    while (word_at(data, list, (intptr_t)length))
        length++;
    return length;
}

/* The runtime's own table has only the few places where OCaml code returns to C. */
static bool is_runtime_table(const section *data, uintptr_t table)
{
    uintptr_t count = word_at(data, table, 0);
    return count >= 1 && count <= MOST_RETURNS_TO_C && (word_at(data, table, 2) & 0xffffffff) == 0xffff;
}

/* The number of units, if the list of frame tables starts here; else 0. */
static size_t count_units(const section *data, uintptr_t list, hf_linked_units *units)
{
    if (word_at(data, list, -1) || !word_at(data, list, 0) || !is_runtime_table(data, word_at(data, list, 1)))
        return 0;
    size_t count = list_length(data, list) - 1;
    uintptr_t code_segments = list - (2 * count + 1) * HF_WORD_BYTES;
    uintptr_t data_segments = code_segments - (2 * count + 1) * HF_WORD_BYTES;
    if (list_length(data, code_segments) != 2 * count || list_length(data, data_segments) != 2 * count)
        return 0;
    units->caml_frametable = list;
    units->caml_code_segments = code_segments;
    units->caml_data_segments = data_segments;
    return count;
}

/* A string lies between the list of roots and that of data. */
static uintptr_t find_globals(const section *data, uintptr_t data_segments, size_t count)
{
    for (uintptr_t words = 1; words < (data_segments - data->range.start) / HF_WORD_BYTES; words++) {
        uintptr_t header = word_at(data, data_segments, -(intptr_t)words - 1);
        uintptr_t list = data_segments - (words + 1 + count) * HF_WORD_BYTES;
        if ((header & 0xff) == HF_TAG_STRING && header >> HF_HEADER_SIZE_SHIFT == words)
            return list_length(data, list) == count - 1 ? list : 0;
    }
    return 0;
}

static hf_error *damaged(const char *what)
{
    return hf_error_create(HF_ERROR_DAMAGED, "OCaml's %s damaged", what);
}

static hf_error *list_units(const section *data, size_t count, hf_linked_units *units)
{
    units->caml_globals = find_globals(data, units->caml_data_segments, count);
    if (!units->caml_globals)
        return damaged("list of globals is");
    for (intptr_t index = 0; (size_t)index < count; index++) {
        hf_linked_unit unit = {
            {word_at(data, units->caml_code_segments, 2 * index),
             word_at(data, units->caml_code_segments, 2 * index + 1)},
            {word_at(data, units->caml_data_segments, 2 * index),
             word_at(data, units->caml_data_segments, 2 * index + 1)},
            word_at(data, units->caml_frametable, index + (index > 0)),
            index > 0 ? word_at(data, units->caml_globals, index - 1) : 0,
        };
        HF_TRY(hf_vector_push(&units->all, unit));
        HF_TRY(hf_vector_push(&units->by_code, (hf_address_entry){unit.code.start, (uintptr_t)index}));
    }
    return hf_address_table_sort(&units->by_code);
}

/* No two units share code, so neither do they share descriptors. */
static hf_error *check_units(const section *data, const hf_linked_units *units)
{
    uintptr_t code_end = 0;
    for (size_t rank = 0; rank < units->all.count; rank++) {
        const hf_linked_unit *unit = &units->all.items[units->by_code.items[rank].value];
        if (unit->code.start < code_end || unit->code.end <= unit->code.start ||
            !hf_space_bytes(data->space, unit->code.start, unit->code.end - unit->code.start) ||
            !hf_range_holds(data->range, unit->frametable))
            return damaged("list of units is");
        code_end = unit->code.end;

        uintptr_t address = unit->frametable + HF_WORD_BYTES;
        for (uintptr_t left = word_at(data, unit->frametable, 0); left > 0; left--) {
            if (!hf_range_holds(unit->code, word_at(data, address, 0) - 1))
                return damaged("frame tables are");
            address = hf_ocaml_descriptor_at(data->space, address).next;
        }
    }
    return NULL;
}

/* Read in the older form, the standard library's lines in the newer one come out over a hundred times too large. A
 * program without that library is taken to have the newer if it has fibers. Before OCaml 4.11 there was a third form.
 */
static hf_error *detect_locations(hf_linked_units *units)
{
    hf_address_space space = *units->frames.space;
    hf_ocaml_frames narrow = units->frames;
    narrow.space = &space;
    bool has_sources = false;
    bool has_files = false;
    uint32_t last_line = 0;
    for (size_t index = 0; index < narrow.descriptors.count; index++) {
        hf_source_frame source;
        if (!hf_ocaml_frames_outermost(&narrow, narrow.descriptors.items[index].value, &source))
            continue;
        has_sources = true;
        has_files |= hf_slice_ends_with(hf_slice_of(source.file), ".ml");
        last_line = strcmp(source.file, "stdlib.ml") == 0 ? HF_MAX(last_line, source.line) : last_line;
    }
    units->frames.has_wide_locations = last_line ? last_line > MOST_STDLIB_LINES : units->has_fibers;
    if (has_sources && !has_files)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "its debug information is not that of OCaml 4.11 or later");
    return NULL;
}

/* In OCaml 5 a function compares its stack with the limit, and branches to code that pushes a size and calls this. */
static uintptr_t stack_grower(hf_address_space *space, uintptr_t function)
{
    hf_instruction instruction = {.next = function};
    for (int count = 0; count < 3; count++)
        hf_instruction_decode(space, instruction.next, &instruction);
    if ((instruction.opcode != 0x72 && instruction.opcode != 0x0F82) ||
        !hf_instruction_decode(space, instruction.next + (uintptr_t)instruction.immediate, &instruction) ||
        !hf_instruction_decode(space, instruction.next, &instruction))
        return 0;
    return hf_instruction_callee(space, &instruction);
}

static void include_routine(const hf_linked_units *units, uintptr_t inside, uintptr_t routine, hf_address_range *found)
{
    if (routine - (inside - ASSEMBLY_REACH) < 2 * (uintptr_t)ASSEMBLY_REACH && !hf_linked_unit_at(units, routine))
        *found = (hf_address_range){HF_MIN(found->start, routine), HF_MAX(found->end, routine + 1)};
}

/* Only the calls of OCaml functions and of the runtime's assembly have descriptors. */
static hf_address_range find_assembly(const hf_linked_units *units, uintptr_t inside)
{
    hf_address_space space = *units->frames.space;
    hf_address_range found = {inside - 1, inside};
    for (size_t index = 0; index < units->frames.descriptors.count; index++) {
        uintptr_t callee = hf_code_callee_before(&space, units->frames.descriptors.items[index].address);
        include_routine(units, inside, callee, &found);
    }
    include_routine(units, inside, stack_grower(&space, units->all.items[0].code.start), &found);
    return found;
}

hf_error *hf_linked_units_find(hf_linked_units *units, hf_address_space *space, hf_address_range data)
{
    section words = {space, data};
    size_t count = 0;
    for (uintptr_t address = data.start; address < data.end && count == 0; address += HF_WORD_BYTES)
        count = count_units(&words, address, units);
    if (count == 0)
        return NULL;

    HF_TRY(list_units(&words, count, units));
    HF_TRY(check_units(&words, units));
    hf_ocaml_runtime runtime = {.caml_frametable = units->caml_frametable};
    HF_TRY(hf_ocaml_frames_init(&units->frames, &runtime, space, &(hf_symbols){0}));
    if (space->faulted)
        return damaged("frame tables are");
    units->frames.is_for_windows = true;
    hf_free(units->frames.long_names); /* x86-64 has each name in one piece, whatever reads it */
    units->frames.long_names = NULL;

    /* OCaml 5's runtime has a second place where OCaml code returns to it, at the start of a fiber. */
    uintptr_t runtime_table = word_at(&words, units->caml_frametable, 1);
    units->has_fibers = word_at(&words, runtime_table, 0) > 1;
    units->assembly = find_assembly(units, word_at(&words, runtime_table, 1));
    return detect_locations(units);
}

hf_error *hf_linked_units_find_in_file(hf_linked_units *units, hf_pe_file *file)
{
    for (size_t index = 0; index < file->headers.section_count && units->all.count == 0; index++) {
        hf_pe_section data = hf_pe_section_at(&file->headers, index);
        uintptr_t start = file->base + data.offset;
        hf_address_range stored = {start, start + HF_MIN(data.bytes, data.file_bytes)};
        if (data.flags & HF_PE_SECTION_IS_WRITABLE)
            HF_TRY(hf_linked_units_find(units, &file->space, stored));
    }
    return NULL;
}
