/* Cost centres and info tables as locations. Their maps hold the offset of each definition until it is first used, and
 * from then on its location with the bit RESOLVED. */
#include "formats/eventlog/log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/cost_centres.h"

#define RESOLVED (UINT64_C(1) << 63)

enum {
    MAX_TEXT_BYTES = 1024,
    MAX_TEXTS_BYTES = 32 << 20,
    BYTES_BESIDE_A_TEXT = 64,
};

hf_error *hf_ghc_note_definition(hf_ghc_log *log, hf_ghc_event *event, uint64_t offset)
{
    bool is_table = event->type == HF_GHC_INFO_TABLE;
    uint64_t key = hf_ghc_number(&event->payload, is_table ? 8 : 4);
    return hf_map_put(is_table ? &log->info_tables : &log->cost_centres, key, offset);
}

/* Each appends the name and returns the source span. */
static hf_slice parse_cost_centre(hf_cursor *payload, hf_buffer *name)
{
    hf_cursor_bytes(payload, 4);
    hf_slice label = hf_cursor_c_string(payload);
    hf_ghc_append_qualified(name, hf_cursor_c_string(payload), label);
    return hf_cursor_c_string(payload);
}

static hf_slice parse_info_table(hf_cursor *payload, hf_buffer *name)
{
    hf_cursor_bytes(payload, 8);
    hf_slice symbol = hf_cursor_c_string(payload);
    hf_cursor_c_string(payload); /* the closure type's number */
    hf_slice type = hf_cursor_c_string(payload);
    hf_slice binding = hf_cursor_c_string(payload);
    hf_ghc_append_qualified(name, hf_cursor_c_string(payload), binding.length ? binding : symbol);
    if (type.length)
        hf_buffer_printf(name, " :: %.*s", (int)type.length, type.text);
    return hf_cursor_c_string(payload);
}

/* 0 if the definition is not whole. */
static hf_error *read_definition(hf_ghc_log *log, uint64_t offset, hf_location_id *location_out)
{
    hf_ghc_event event;
    bool found;
    *location_out = 0;
    hf_ghc_walker_seek(&log->lookup, offset, hf_input_size(log->input));
    HF_TRY(hf_ghc_walker_next(&log->lookup, &event, &found));
    if (!found)
        return NULL;

    log->name.length = 0;
    hf_slice span =
        (event.type == HF_GHC_INFO_TABLE ? parse_info_table : parse_cost_centre)(&event.payload, &log->name);
    hf_slice name = hf_slice_of(hf_buffer_text(&log->name));
    HF_TRY(hf_buffer_error(&log->name));
    if (event.payload.problem)
        return NULL;

    return hf_ghc_intern_location(&log->source->profile.code, name, span, location_out);
}

static hf_error *resolve(hf_ghc_log *log, hf_map *definitions, uint64_t key, hf_location_id *location_out)
{
    uint64_t *entry = hf_map_find(definitions, key);
    *location_out = entry && (*entry & RESOLVED) ? (hf_location_id)*entry : 0;
    if (!entry || (*entry & RESOLVED))
        return NULL;

    HF_TRY(read_definition(log, *entry, location_out));
    *entry = RESOLVED | *location_out;
    return NULL;
}

static hf_error *cost_centre(hf_ghc_log *log, uint64_t number, hf_location_id *location_out)
{
    HF_TRY(resolve(log, &log->cost_centres, number, location_out));
    if (*location_out)
        return NULL;

    hf_warn(log->source->warnings, "%s: some cost centres are not defined in it, and go by their numbers",
            log->source->name);
    log->name.length = 0;
    hf_buffer_printf(&log->name, "cost centre %" PRIu64, number);
    HF_TRY(hf_buffer_error(&log->name));
    HF_TRY(hf_code_intern_function(&log->source->profile.code, hf_slice_of(hf_buffer_text(&log->name)), location_out));
    return hf_map_put(&log->cost_centres, number, RESOLVED | *location_out);
}

hf_error *hf_ghc_read_stack(hf_ghc_log *log, hf_cursor *payload, hf_location_id *locations, uint32_t *depth_out)
{
    size_t depth = hf_cursor_u8(payload);
    const uint8_t *numbers = hf_cursor_bytes(payload, 4 * depth);
    if (!numbers || depth == 0) {
        *depth_out = 1;
        return hf_code_intern_function(&log->source->profile.code, hf_slice_of("MAIN"), locations);
    }
    for (size_t index = 0; index < depth; index++)
        HF_TRY(cost_centre(log, hf_ghc_load(numbers + 4 * index, 4), &locations[depth - 1 - index]));
    *depth_out = (uint32_t)depth;
    return NULL;
}

hf_error *hf_ghc_info_table(hf_ghc_log *log, hf_slice label, hf_location_id *location_out)
{
    char digits[24] = {0};
    char *end;
    memcpy(digits, label.text, HF_MIN(label.length, sizeof digits - 1));
    uint64_t address = strtoull(digits, &end, 16);
    *location_out = 0;
    return end > digits && !*end ? resolve(log, &log->info_tables, address, location_out) : NULL;
}

hf_error *hf_ghc_intern_text(hf_ghc_log *log, hf_slice text, hf_string_id *name_out)
{
    hf_code *code = &log->source->profile.code;
    text.length = HF_MIN(text.length, (size_t)MAX_TEXT_BYTES);
    if (hf_strings_find(&code->names, text.text, text.length, name_out))
        return NULL;

    if (log->text_bytes < MAX_TEXTS_BYTES) {
        log->text_bytes += text.length + BYTES_BESIDE_A_TEXT;
        return hf_code_intern_name(code, text, name_out);
    }
    if (!log->left_out_text) {
        hf_warn(log->source->warnings,
                "%s: its messages and labels take over %d MB; later ones are counted, but lose their text",
                log->source->name, MAX_TEXTS_BYTES >> 20);
        HF_TRY(hf_code_intern_name(code, hf_slice_of("<text left out>"), &log->left_out_text));
    }
    *name_out = log->left_out_text;
    return NULL;
}
