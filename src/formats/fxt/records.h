/* The records of a Fuchsia trace that a timeline needs, with their strings and threads looked up.
 *
 * A writer appends one domain's batch after another's, so the records are gathered and sorted by time. */
#ifndef HF_FORMATS_FXT_RECORDS_H
#define HF_FORMATS_FXT_RECORDS_H

#include "formats/input.h"
#include "model/source.h"

#define HF_FXT_MAGIC UINT64_C(0x0016547846040010)

/* The first five are the format's own event types. */
typedef enum {
    HF_FXT_INSTANT,
    HF_FXT_COUNTER,
    HF_FXT_BEGIN,
    HF_FXT_END,
    HF_FXT_COMPLETE,
    HF_FXT_WAKE_UP = 16, /* of fiber `id` on ring `second` */
    HF_FXT_NAME,         /* of object `id` */
} hf_fxt_kind;

/* Texts are in the profile's `code.names`. */
typedef struct {
    uint64_t time; /* in nanoseconds */
    uint64_t thread;
    uint64_t id;     /* the first whole number among the arguments */
    uint64_t second; /* the next one; for a complete span, its duration */
    double value;    /* the first number of any kind */
    hf_string_id category;
    hf_string_id name;
    hf_string_id text; /* the first string among the arguments */
    hf_fxt_kind kind;
    size_t order;
} hf_fxt_record;

typedef struct {
    hf_vector(hf_fxt_record) records; /* by time, then in the file's order */
    uint64_t pid;
} hf_fxt_trace;

hf_error *hf_fxt_read(hf_source *source, hf_input *input, hf_fxt_trace *trace) HF_MUST_USE;

#endif
