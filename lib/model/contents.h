/* What a snapshot that was taken with contents knows of its blocks, besides the pointers between them. values.h is the
 * way to look at it. A zeroed one is empty.
 *
 * A node or a constant has at most one record, whose body stays encoded as it is in the recording. So contents take
 * about as much memory as they take of the file. */
#ifndef HF_MODEL_CONTENTS_H
#define HF_MODEL_CONTENTS_H

#include "base/buffer.h"
#include "base/interned.h"
#include "base/vector.h"

/* How much is kept. */
enum {
    HF_KEPT_STRING_BYTES = 64,
    HF_KEPT_FIELDS = 256, /* of a block, or floats of an array */
    HF_KEPT_CONSTANTS = 1 << 20,
};

/* The numbers are stored in recordings. */
typedef enum {
    HF_CONTENTS_FIELDS,
    HF_CONTENTS_DATA,
    HF_CONTENTS_INT32,
    HF_CONTENTS_INT64,
    HF_CONTENTS_NATIVEINT,
    HF_CONTENTS_KIND_COUNT,
} hf_contents_kind;

enum {
    HF_CONTENTS_KIND_BITS = 3,
    HF_CONTENTS_MAX_BODY_BYTES = UINT16_MAX,

    /* In memory a record starts with a byte for its place in its group and its kind, and two for its length. */
    HF_CONTENTS_GROUP_SIZE = 16,
    HF_CONTENTS_HEAD_BYTES = 3,
};

/* Records by the number of what they describe. */
typedef struct {
    hf_buffer bytes;
    hf_u64_vector group_starts; /* in `bytes`, for each run of HF_CONTENTS_GROUP_SIZE numbers */
} hf_contents_records;

typedef struct {
    uint64_t words;
    uint32_t tag;
    hf_string_id type;
} hf_constant;

typedef struct {
    hf_contents_records of_nodes;
    hf_contents_records of_constants;
    hf_vector(hf_constant) constants;
    hf_string_id types[HF_CONTENTS_KIND_COUNT]; /* of the kinds that are boxed integers */
} hf_heap_contents;

typedef struct {
    hf_contents_kind kind;
    const uint8_t *body; /* NULL if there is no record */
    size_t length;
} hf_contents_record;

void hf_heap_contents_deinit(hf_heap_contents *contents);

/* Numbers must rise from one call to the next. */
hf_error *hf_contents_records_add(hf_contents_records *records, uint32_t number, hf_contents_record record) HF_MUST_USE;

hf_contents_record hf_contents_records_find(const hf_contents_records *records, uint32_t number);

#endif
