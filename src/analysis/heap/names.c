#include "analysis/heap/names.h"

static size_t prefix_length(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        size_t length = strlen(prefixes[index]);
        if (strncmp(name, prefixes[index], length) == 0)
            return length;
    }
    return 0;
}

const char *hf_source_spelling(const char *name)
{
    static const char *const wrappers[] = {"Stdlib__", "Dune__exe__"};
    return name + prefix_length(name, wrappers, HF_COUNT(wrappers));
}

bool hf_is_library_function(const char *name)
{
    static const char *const libraries[] = {"Stdlib__", "Stdlib.", "Camlinternal", "Base__", "Core__", "Core_kernel__"};
    return prefix_length(name, libraries, HF_COUNT(libraries)) > 0;
}

hf_frame hf_innermost_frame(const hf_code *code, hf_location_id location)
{
    hf_frames frames = hf_code_frames(code, location);
    return frames.count > 0 ? frames.items[frames.count - 1] : (hf_frame){0};
}

void hf_append_position(hf_buffer *text, const hf_code *code, hf_frame frame)
{
    const char *file = hf_code_name(code, frame.file);
    for (const char *letter = file; *letter; letter++) {
        if (*letter == '/' || *letter == '\\')
            file = letter + 1;
    }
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
