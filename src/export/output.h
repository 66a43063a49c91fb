/* Output that is too large to build whole. It is appended to `pending`, and written from there now and then. Names
 * from the input are escaped once each. */
#ifndef HF_EXPORT_OUTPUT_H
#define HF_EXPORT_OUTPUT_H

#include "model/code.h"
#include "os/os.h"

/* Zeroed but for the first five fields, it is ready. */
typedef struct {
    hf_file *file;
    const hf_code *code;

    /* Names are JSON strings with their quotes, unless `is_text` makes them valid UTF-8 without control characters.
     * `adapt`, which may be NULL, then appends what the format makes of such a name. */
    bool is_text;
    void (*adapt)(hf_buffer *output, hf_slice name);
    bool is_compressed; /* with gzip */

    hf_buffer pending; /* failure sticks here */
    hf_vector(hf_slice) names;
    hf_arena texts;
    struct z_stream_s *packer;
} hf_output;

void hf_output_deinit(hf_output *output);

/* It ends in a NUL, and lasts as long as the output. */
hf_slice hf_output_name(hf_output *output, hf_string_id name);

static inline void hf_output_append_name(hf_output *output, hf_string_id name, hf_buffer *buffer)
{
    hf_slice escaped = hf_output_name(output, name);
    hf_buffer_append(buffer, escaped.text, escaped.length);
}

/* Appends any other text, escaped as a name is. */
void hf_output_text(hf_output *output, const char *text);

/* Writes what is pending, once there is much of it or `all` is set. A compressed output ends with `all`. */
hf_error *hf_output_flush(hf_output *output, bool all) HF_MUST_USE;

#endif
