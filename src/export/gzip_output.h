/* Compresses what is written to a file. */
#ifndef HF_EXPORT_GZIP_OUTPUT_H
#define HF_EXPORT_GZIP_OUTPUT_H

#include "os/os.h"

typedef struct hf_gzip_output hf_gzip_output;

/* The file is borrowed. Destroy accepts NULL and writes nothing. */
hf_error *hf_gzip_output_create(hf_file *file, hf_gzip_output **output_out) HF_MUST_USE;
void hf_gzip_output_destroy(hf_gzip_output *output);

/* As hf_output_flush. With `all`, the stream ends. */
hf_error *hf_gzip_output_flush(hf_gzip_output *output, hf_buffer *pending, bool all) HF_MUST_USE;

#endif
