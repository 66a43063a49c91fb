#include "render/json_stream.h"

#include "render/json.h"
#include "render/output.h"

void hf_json_stream_deinit(hf_json_stream *stream)
{
    hf_buffer_deinit(&stream->pending);
    hf_arena_deinit(&stream->arena);
    hf_vector_deinit(&stream->quoted);
}

static const char *quote(hf_arena *arena, const char *name)
{
    json_t *string = hf_json_name(name);
    size_t length = string ? json_dumpb(string, NULL, 0, JSON_ENCODE_ANY) : 0;
    char *text = length ? hf_arena_allocate(arena, length + 1, 1) : NULL;
    if (text && json_dumpb(string, text, length, JSON_ENCODE_ANY) != length)
        text = NULL;
    json_decref(string);
    return text;
}

const char *hf_json_stream_name(hf_json_stream *stream, hf_string_id name)
{
    const char **quoted = hf_vector_extend(&stream->quoted, (size_t)name + 1) ? NULL : &stream->quoted.items[name];
    if (quoted && !*quoted)
        *quoted = quote(&stream->arena, hf_code_name(stream->code, name));
    if (quoted && *quoted)
        return *quoted;
    stream->pending.failed = true;
    return "";
}

void hf_json_stream_text(hf_json_stream *stream, const char *text)
{
    hf_arena arena = {0};
    const char *quoted = quote(&arena, text);
    stream->pending.failed |= !quoted;
    hf_buffer_append_text(&stream->pending, quoted ? quoted : "");
    hf_arena_deinit(&arena);
}

hf_error *hf_json_stream_flush(hf_json_stream *stream, bool all)
{
    return hf_output_flush(&stream->pending, stream->file, all);
}
