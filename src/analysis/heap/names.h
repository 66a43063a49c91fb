/* Names of code as the heap reports spell them. */
#ifndef HF_ANALYSIS_HEAP_NAMES_H
#define HF_ANALYSIS_HEAP_NAMES_H

#include "base/buffer.h"
#include "base/spelling.h"
#include "model/code.h"

const char *hf_type_name(const hf_code *code, hf_string_id type);

/* The innermost frame of a location, or a zeroed one. */
hf_frame hf_innermost_frame(const hf_code *code, hf_location_id location);

/* Appends "login.ml:41", without the directory; nothing if the file is unknown. */
void hf_append_position(hf_buffer *text, const hf_code *code, hf_frame frame);

/* A copy of the text in the arena, which empties the buffer. NULL if memory ran out, now or while it was written. */
const char *hf_keep_text(hf_arena *arena, hf_buffer *text);

static inline const char *hf_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Consumes an error that can only be a lack of memory, for a renderer to pass on in its own way. */
static inline bool hf_has_failed(hf_error *error)
{
    bool failed = error != NULL;
    hf_error_destroy(error);
    return failed;
}

#endif
