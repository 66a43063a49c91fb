#include "export/output.h"

#include <limits.h>
#include <zlib.h>

#include "render/json.h"
#include "render/text.h"

enum {
    FLUSH_BYTES = 256 * 1024,
    PACKED_BYTES = 64 * 1024,
    GZIP_WINDOW = 16 + MAX_WBITS,
    GZIP_MEMORY_LEVEL = 8,
    GZIP_LEVEL = 3,
};

void hf_output_deinit(hf_output *output)
{
    hf_buffer_deinit(&output->pending);
    hf_vector_deinit(&output->names);
    hf_arena_deinit(&output->texts);
    if (output->packer)
        deflateEnd(output->packer);
    hf_free(output->packer);
}

static int append_dumped(const char *bytes, size_t length, void *buffer)
{
    hf_buffer_append(buffer, bytes, length);
    return 0;
}

static void escape(const hf_output *output, const char *name, hf_buffer *buffer)
{
    if (!output->is_text) {
        json_t *string = hf_json_name(name);
        buffer->failed |= !string || json_dump_callback(string, append_dumped, buffer, JSON_ENCODE_ANY) != 0;
        json_decref(string);
        return;
    }

    hf_text printable = {0};
    hf_text_append_name(&printable, name);
    if (output->adapt)
        output->adapt(buffer, hf_slice_of(hf_buffer_text(&printable.buffer)));
    else
        hf_buffer_append_text(buffer, hf_buffer_text(&printable.buffer));
    buffer->failed |= printable.buffer.failed;
    hf_buffer_deinit(&printable.buffer);
}

hf_slice hf_output_name(hf_output *output, hf_string_id name)
{
    hf_slice *known = hf_vector_extend(&output->names, (size_t)name + 1) ? NULL : &output->names.items[name];
    if (known && !known->text) {
        hf_buffer escaped = {0};
        escape(output, hf_code_name(output->code, name), &escaped);
        const char *text = hf_buffer_text(&escaped);
        if (!escaped.failed)
            *known = (hf_slice){hf_arena_duplicate(&output->texts, text, escaped.length), escaped.length};
        hf_buffer_deinit(&escaped);
    }
    if (known && known->text)
        return *known;
    output->pending.failed = true;
    return hf_slice_of("");
}

void hf_output_text(hf_output *output, const char *text)
{
    escape(output, text, &output->pending);
}

static hf_error *write_compressed(hf_output *output, size_t length, bool all)
{
    if (length > UINT_MAX)
        return hf_error_create(HF_ERROR_LIMIT, "one record of the output takes over 4 GB");
    if (!output->packer) {
        output->packer = hf_new(z_stream);
        if (!output->packer || deflateInit2(output->packer, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                                            Z_DEFAULT_STRATEGY) != Z_OK)
            return &hf_out_of_memory;
    }

    uint8_t packed[PACKED_BYTES];
    z_stream *stream = output->packer;
    stream->next_in = output->pending.bytes;
    stream->avail_in = (uInt)length;
    do {
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        deflate(stream, all ? Z_FINISH : Z_NO_FLUSH);
        HF_TRY(hf_file_write(output->file, packed, sizeof packed - stream->avail_out));
    } while (stream->avail_out == 0);
    return NULL;
}

hf_error *hf_output_flush(hf_output *output, bool all)
{
    size_t length = output->pending.length;
    HF_TRY(hf_buffer_error(&output->pending));
    if (!all && length < FLUSH_BYTES)
        return NULL;
    output->pending.length = 0;
    if (output->is_compressed)
        return write_compressed(output, length, all);
    return hf_file_write(output->file, output->pending.bytes, length);
}
