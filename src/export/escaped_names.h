/* Names as valid UTF-8 without control characters, for formats that have no escapes of their own. */
#ifndef HF_EXPORT_ESCAPED_NAMES_H
#define HF_EXPORT_ESCAPED_NAMES_H

#include "model/code.h"
#include "render/text.h"

/* Zeroed but for the first two fields, it is ready. Each name is escaped once. */
typedef struct {
    const hf_code *code;

    /* Appends what the format makes of a name that is already printable. May be NULL. */
    void (*adapt)(hf_buffer *output, hf_slice name);

    hf_vector(hf_slice) by_name;
    hf_arena texts;
} hf_escaped_names;

void hf_escaped_names_deinit(hf_escaped_names *names);

/* Failure sticks, in `output`. */
void hf_escaped_names_append(hf_escaped_names *names, hf_string_id name, hf_buffer *output);

#endif
