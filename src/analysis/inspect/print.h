/* Values in the syntax of their language, cut to fit: `{ user = "crawler-bot"; visits = [ ... 9,900 items, 3.4 MB ] }`.
 *
 * What the recording lacks is `_`, and what has no literal is between angle brackets. So is a number without a type,
 * which may stand for a constructor. The text holds raw names: escape it for the place where it is shown. */
#ifndef HF_ANALYSIS_INSPECT_PRINT_H
#define HF_ANALYSIS_INSPECT_PRINT_H

#include "analysis/inspect/datum.h"

enum {
    HF_MAX_PRINTED_WIDTH = 10000
};

typedef struct {
    size_t width;                /* in bytes; a number, a name or the note of what is left out may pass it */
    uint32_t most_counted;       /* of the entries of a container that is cut */
    const hf_retained *retained; /* for that container's size; may be NULL */
} hf_print_style;

/* Appends to `text`, in which a failure sticks. Returns whether nothing is unknown or left out, so that values of one
 * type with the same text are equal. */
bool hf_print_value(const hf_heap *heap, hf_datum datum, hf_print_style style, hf_buffer *text);

/* The same, in a time that does not depend on the value's size. */
bool hf_print_node(const hf_heap *heap, hf_node_id node, size_t width, hf_buffer *text);

#endif
