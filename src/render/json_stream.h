/* Writes JSON that is too large to build as one value. Text is appended to `pending`, and flushed now and then. */
#ifndef HF_RENDER_JSON_STREAM_H
#define HF_RENDER_JSON_STREAM_H

#include "model/code.h"
#include "os/os.h"

/* Zeroed but for the first two fields, it is ready. */
typedef struct {
    hf_file *file;
    const hf_code *code;
    hf_buffer pending;
    hf_arena arena;
    hf_vector(const char *) quoted; /* by name */
} hf_json_stream;

void hf_json_stream_deinit(hf_json_stream *stream);

/* A name as a JSON string with its quotes, which lasts as long as the stream. Failure sticks, in `pending`. */
const char *hf_json_stream_name(hf_json_stream *stream, hf_string_id name);

/* Appends any other text as a JSON string. */
void hf_json_stream_text(hf_json_stream *stream, const char *text);

/* Writes what is pending, once there is much of it or `all` is set. */
hf_error *hf_json_stream_flush(hf_json_stream *stream, bool all) HF_MUST_USE;

#endif
