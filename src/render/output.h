/* Output that is too large to build whole is appended to a buffer, and written from there now and then. */
#ifndef HF_RENDER_OUTPUT_H
#define HF_RENDER_OUTPUT_H

#include "os/os.h"

enum {
    HF_OUTPUT_FLUSH_BYTES = 256 * 1024
};

/* Writes and empties `pending`, once there is much of it or `all` is set. */
static inline hf_error *hf_output_flush(hf_buffer *pending, hf_file *file, bool all)
{
    HF_TRY(hf_buffer_error(pending));
    if (!all && pending->length < HF_OUTPUT_FLUSH_BYTES)
        return NULL;
    size_t length = pending->length;
    pending->length = 0;
    return hf_file_write(file, pending->bytes, length);
}

#endif
