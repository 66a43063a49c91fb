#include "analysis/heap/names.h"

const char *hf_type_name(const hf_code *code, hf_string_id type)
{
    return type != 0 ? hf_code_name(code, type) : "<unknown type>";
}

hf_frame hf_innermost_frame(const hf_code *code, hf_location_id location)
{
    hf_frames frames = hf_code_frames(code, location);
    return frames.count > 0 ? frames.items[frames.count - 1] : (hf_frame){0};
}

void hf_append_position(hf_buffer *text, const hf_code *code, hf_frame frame)
{
    const char *file = hf_base_name(hf_code_name(code, frame.file));
    hf_buffer_append_text(text, file);
    if (*file && frame.line != 0)
        hf_buffer_printf(text, ":%u", (unsigned)frame.line);
}

const char *hf_keep_text(hf_arena *arena, hf_buffer *text)
{
    const char *contents = hf_buffer_text(text);
    const char *copy = text->failed ? NULL : hf_arena_duplicate(arena, contents, text->length);
    text->length = 0;
    return copy;
}
