#include "ocaml/frames.h"

#include "arch/processor.h"
#include "base/memory.h"
#include "ocaml/names.h"

enum {
    HAS_SOURCE = 1,
    HAS_ALLOCATIONS = 2,
    RETURNS_TO_C = 0xffff,
    HAS_CALLER = 1,
    NAME_OFFSET_MASK = 0x3fffffc,
    CALL_BYTES = 8,
};

static uintptr_t align_up(uintptr_t address, uintptr_t alignment)
{
    return (address + alignment - 1) & ~(alignment - 1);
}

hf_ocaml_descriptor hf_ocaml_descriptor_at(hf_address_space *space, uintptr_t address)
{
    unsigned size_and_flags = hf_space_u16(space, address + HF_WORD_BYTES);
    hf_ocaml_descriptor descriptor = {
        .return_address = hf_space_word(space, address),
        .returns_to_c = size_and_flags == RETURNS_TO_C,
        .live_count = hf_space_u16(space, address + HF_WORD_BYTES + 2),
        .live_offsets = address + HF_WORD_BYTES + 4,
    };
    if (descriptor.returns_to_c)
        size_and_flags = 0;
    descriptor.frame_bytes = size_and_flags & ~(unsigned)(HAS_SOURCE | HAS_ALLOCATIONS);

    uintptr_t end = descriptor.live_offsets + 2 * (uintptr_t)descriptor.live_count;
    uint32_t calls = 1;
    if (size_and_flags & HAS_ALLOCATIONS) {
        calls = descriptor.block_count = hf_space_u8(space, end);
        descriptor.block_sizes = end + 1;
        end += 1 + calls;
    }
    if (size_and_flags & HAS_SOURCE) {
        descriptor.source_count = calls;
        descriptor.sources = align_up(end, 4);
        end = descriptor.sources + 4 * (uintptr_t)calls;
    }
    descriptor.next = align_up(end, HF_WORD_BYTES);
    return descriptor;
}

static hf_error *add_distinct(hf_u64_vector *tables, hf_map *seen, uintptr_t table)
{
    if (hf_map_find(seen, table))
        return NULL;
    HF_TRY(hf_map_put(seen, table, 0));
    return hf_vector_push(tables, table);
}

hf_error *hf_ocaml_unit_tables(hf_address_space *space, const hf_symbols *symbols, uintptr_t list, const char *part,
                               hf_u64_vector *tables)
{
    hf_map seen = {0};
    hf_error *error = NULL;
    for (; !error && hf_space_word(space, list); list += HF_WORD_BYTES)
        error = add_distinct(tables, &seen, hf_space_word(space, list));
    for (size_t index = 0; !error && index < symbols->all.count; index++) {
        if (hf_ocaml_symbol_is(symbols->all.items[index].name, part))
            error = add_distinct(tables, &seen, symbols->all.items[index].address);
    }
    hf_map_deinit(&seen);
    return error;
}

static hf_error *add_table(hf_ocaml_frames *frames, uintptr_t table)
{
    uintptr_t address = table + HF_WORD_BYTES;
    for (uintptr_t left = hf_space_word(frames->space, table); left > 0 && !frames->space->faulted; left--) {
        hf_ocaml_descriptor descriptor = hf_ocaml_descriptor_at(frames->space, address);
        HF_TRY(hf_vector_push(&frames->descriptors, (hf_address_entry){descriptor.return_address, address}));
        address = descriptor.next;
    }
    return NULL;
}

hf_error *hf_ocaml_frames_init(hf_ocaml_frames *frames, const hf_ocaml_runtime *runtime, hf_address_space *space,
                               const hf_symbols *symbols)
{
    *frames = (hf_ocaml_frames){.space = space, .has_wide_locations = runtime->layout.has_wide_locations};
    if (HF_NAME_PIECE_BYTES > 0 && !(frames->long_names = hf_new(hf_long_names)))
        return &hf_out_of_memory;
    HF_TRY(hf_ocaml_unit_tables(space, symbols, runtime->caml_frametable, "frametable", &frames->tables));
    for (size_t index = 0; index < frames->tables.count; index++)
        HF_TRY(add_table(frames, (uintptr_t)frames->tables.items[index]));
    return hf_address_table_sort(&frames->descriptors);
}

void hf_ocaml_frames_deinit(hf_ocaml_frames *frames)
{
    if (frames->long_names)
        hf_long_names_deinit(frames->long_names);
    hf_free(frames->long_names);
    frames->long_names = NULL;
    hf_vector_deinit(&frames->tables);
    hf_vector_deinit(&frames->descriptors);
}

/* A call is two packed words. The low one points to a record that holds the offset of the file's name, then in OCaml 5
 * any columns that did not fit, then the function's name. */
static hf_source_frame decode_call(const hf_ocaml_frames *frames, uintptr_t call)
{
    hf_address_space *space = frames->space;
    uint32_t low = hf_space_u32(space, call);
    uint32_t high = hf_space_u32(space, call + 4);
    uintptr_t record = call + (low & NAME_OFFSET_MASK);
    uintptr_t function = record + 4;

    uintptr_t file = record + (uintptr_t)(int32_t)hf_space_u32(space, record);
    hf_source_frame source = {.file = hf_long_file_name(frames->long_names, space, file)};
    if (!frames->has_wide_locations) {
        source.line = high >> 12;
        source.start_column = (high >> 4) & 0xff;
        source.end_column = (high & 0xf) << 6 | low >> 26;
    } else if (high >> 31) {
        source.line = (high >> 12) & 0x7ffff;
        source.start_column = hf_space_u16(space, record + 4);
        source.end_column = hf_space_u16(space, record + 6);
        function = record + 12;
    } else {
        source.line = high >> 19;
        source.start_column = (high >> 10) & 0x3f;
        source.end_column = (high >> 3) & 0x7f;
    }
    source.function = hf_long_function_name(frames->long_names, space, function);
    return source;
}

/* The innermost call of one of a descriptor's sources, or 0. */
static uintptr_t call_of_part(hf_address_space *space, const hf_ocaml_descriptor *descriptor, size_t part)
{
    uintptr_t source = descriptor->sources + 4 * part;
    uint32_t offset = part < descriptor->source_count ? hf_space_u32(space, source) : 0;
    return offset ? source + offset : 0;
}

static uintptr_t first_call(hf_address_space *space, uintptr_t address)
{
    hf_ocaml_descriptor descriptor = hf_ocaml_descriptor_at(space, address);
    uintptr_t call = 0;
    for (size_t part = 0; !call && part < descriptor.source_count; part++)
        call = call_of_part(space, &descriptor, part);
    return call;
}

static uintptr_t caller_of(hf_address_space *space, uintptr_t call)
{
    return hf_space_u32(space, call) & HAS_CALLER ? call + CALL_BYTES : 0;
}

static size_t decode_calls(const hf_ocaml_frames *frames, uintptr_t call, hf_source_frame *source)
{
    size_t count = 0;
    for (; call && count < HF_MAX_INLINED_FRAMES; call = caller_of(frames->space, call))
        source[count++] = decode_call(frames, call);
    return count;
}

size_t hf_ocaml_frames_source(const hf_ocaml_frames *frames, uintptr_t descriptor, hf_source_frame *source)
{
    return decode_calls(frames, first_call(frames->space, descriptor), source);
}

size_t hf_ocaml_frames_source_of_part(const hf_ocaml_frames *frames, uintptr_t descriptor, size_t part,
                                      hf_source_frame *source)
{
    hf_ocaml_descriptor decoded = hf_ocaml_descriptor_at(frames->space, descriptor);
    return decode_calls(frames, call_of_part(frames->space, &decoded, part), source);
}

bool hf_ocaml_frames_outermost(const hf_ocaml_frames *frames, uintptr_t descriptor, hf_source_frame *source_out)
{
    uintptr_t call = first_call(frames->space, descriptor);
    if (!call)
        return false;
    while (caller_of(frames->space, call))
        call += CALL_BYTES;
    *source_out = decode_call(frames, call);
    return true;
}

uintptr_t hf_ocaml_frames_earliest(const hf_ocaml_frames *frames, uintptr_t start, uintptr_t end)
{
    uintptr_t earliest = 0;
    uint32_t earliest_line = UINT32_MAX;
    size_t last = hf_address_table_rank(&frames->descriptors, end + 1);
    for (size_t rank = hf_address_table_rank(&frames->descriptors, start + 1); rank < last; rank++) {
        uintptr_t descriptor = frames->descriptors.items[rank].value;
        hf_source_frame source;
        if (hf_ocaml_frames_outermost(frames, descriptor, &source) && source.line < earliest_line) {
            earliest = descriptor;
            earliest_line = source.line;
        }
    }
    return earliest;
}
