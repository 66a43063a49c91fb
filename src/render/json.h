/* jansson, with names that need not be UTF-8.
 *
 * A function that builds JSON returns a new reference, or NULL when memory runs out; json_pack's "o" and the two
 * helpers here pass a NULL on. */
#ifndef HF_RENDER_JSON_H
#define HF_RENDER_JSON_H

#include <jansson.h>

#include "base/buffer.h"
#include "base/warnings.h"

/* Bytes that are not UTF-8 become U+FFFD. */
json_t *hf_json_name(const char *name);

/* A list of the names that `names` holds, each followed by a NUL. */
json_t *hf_json_names(const hf_buffer *names);

/* These take over `value` and return the container; on failure they free both and return NULL. */
json_t *hf_json_append(json_t *array, json_t *value);
json_t *hf_json_set(json_t *object, const char *key, json_t *value);
json_t *hf_json_set_warnings(json_t *object, const hf_warnings *warnings);

/* Takes over `object`, adds `warnings` to it, and appends it to `output` as one line. */
hf_error *hf_json_finish(json_t *object, const hf_warnings *warnings, hf_buffer *output) HF_MUST_USE;

#endif
