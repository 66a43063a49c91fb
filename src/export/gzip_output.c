#include "export/gzip_output.h"

#include <limits.h>
#include <zlib.h>

#include "base/memory.h"
#include "render/output.h"

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8,
    LEVEL = 3,
};

struct hf_gzip_output {
    hf_file *file;
    z_stream stream;
    uint8_t packed[64 * 1024];
};

hf_error *hf_gzip_output_create(hf_file *file, hf_gzip_output **output_out)
{
    hf_gzip_output *output = hf_new(hf_gzip_output);
    if (!output ||
        deflateInit2(&output->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        hf_free(output);
        return &hf_out_of_memory;
    }
    output->file = file;
    *output_out = output;
    return NULL;
}

void hf_gzip_output_destroy(hf_gzip_output *output)
{
    if (output)
        deflateEnd(&output->stream);
    hf_free(output);
}

hf_error *hf_gzip_output_flush(hf_gzip_output *output, hf_buffer *pending, bool all)
{
    HF_TRY(hf_buffer_error(pending));
    if (!all && pending->length < HF_OUTPUT_FLUSH_BYTES)
        return NULL;
    if (pending->length > UINT_MAX)
        return hf_error_create(HF_ERROR_LIMIT, "one record of the output takes over 4 GB");

    z_stream *stream = &output->stream;
    stream->next_in = pending->bytes;
    stream->avail_in = (uInt)pending->length;
    pending->length = 0;
    do {
        stream->next_out = output->packed;
        stream->avail_out = sizeof output->packed;
        deflate(stream, all ? Z_FINISH : Z_NO_FLUSH);
        HF_TRY(hf_file_write(output->file, output->packed, sizeof output->packed - stream->avail_out));
    } while (stream->avail_out == 0);
    return NULL;
}
