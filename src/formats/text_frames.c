#include "formats/text_frames.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/demangle.h"

void hf_text_frames_deinit(hf_text_frames *frames)
{
    hf_strings_deinit(&frames->symbols);
    hf_vector_deinit(&frames->functions);
    hf_buffer_deinit(&frames->scratch);
}

static hf_error *function_name(hf_text_frames *frames, hf_slice symbol, hf_string_id *name_out)
{
    hf_slice before;
    hf_slice offset;
    if (hf_slice_split_last(symbol, '+', &before, &offset) && before.length && hf_slice_starts_with(offset, "0x"))
        symbol = before;

    hf_string_id number;
    HF_TRY(hf_strings_intern(&frames->symbols, symbol.text, symbol.length, &number));
    HF_TRY(hf_vector_extend(&frames->functions, (size_t)number + 1));
    hf_string_id *name = &frames->functions.items[number];
    if (*name == 0) {
        frames->scratch.length = 0;
        hf_demangle(symbol, &frames->scratch);
        HF_TRY(hf_buffer_error(&frames->scratch));
        HF_TRY(hf_code_intern_name(frames->code,
                                   (hf_slice){(const char *)frames->scratch.bytes, frames->scratch.length}, name));
    }
    *name_out = *name;
    return NULL;
}

static bool split_position(hf_slice text, hf_slice *file_out, uint64_t *line_out)
{
    hf_slice digits;
    return hf_slice_split_last(text, ':', file_out, &digits) && hf_slice_to_count(digits, line_out) &&
           *line_out <= UINT32_MAX;
}

bool hf_is_source_position(hf_slice text)
{
    hf_slice file;
    uint64_t line;
    return split_position(text, &file, &line);
}

hf_error *hf_text_frames_location(hf_text_frames *frames, hf_slice symbol, hf_slice position,
                                  hf_location_id *location_out)
{
    hf_frame frame = {0};
    HF_TRY(function_name(frames, symbol, &frame.function));

    hf_slice file;
    uint64_t line;
    if (split_position(position, &file, &line) && !hf_slice_equals(file, "??")) {
        HF_TRY(hf_code_intern_name(frames->code, file, &frame.file));
        frame.line = (uint32_t)line;
    }
    return hf_code_intern_location(frames->code, &frame, frame.function != 0, location_out);
}

hf_error *hf_text_stack_push(hf_u32_vector *stack, hf_location_id location, const hf_lines *lines)
{
    if (stack->count >= HF_MAX_TEXT_STACK_DEPTH)
        return hf_error_create(HF_ERROR_LIMIT, "the stack at line %" PRIu64 " has over %d frames", lines->number,
                               HF_MAX_TEXT_STACK_DEPTH);
    return hf_vector_push(stack, location);
}

void hf_skipped_lines_add(hf_skipped_lines *skipped, const hf_lines *lines)
{
    if (skipped->count++)
        return;

    /* The end of a long line says more than its start. */
    hf_slice text = hf_slice_trim(lines->line);
    size_t shown = HF_MIN(text.length, sizeof skipped->first_text - 4);
    skipped->first_number = lines->number;
    snprintf(skipped->first_text, sizeof skipped->first_text, "%s%.*s", shown < text.length ? "..." : "", (int)shown,
             text.text + text.length - shown);
}

void hf_skipped_lines_warn(const hf_skipped_lines *skipped, const hf_source *source, const char *expected)
{
    if (skipped->count)
        hf_warn(source->warnings, "%s: line %" PRIu64 " (\"%s\") is not %s; skipped %" PRIu64 " such line%s",
                source->name, skipped->first_number, skipped->first_text, expected, skipped->count,
                skipped->count == 1 ? "" : "s");
}
