/* A checked reader of what OCaml's Marshal writes. It makes no OCaml values, so it can run where the runtime cannot.
 *
 * It keeps blocks, strings and integers of 31 bits. Anything else reads as absent, and so does a field that a value
 * does not have. Values may form cycles, so whoever follows fields must bound the steps. */
#ifndef HF_OCAML_MARSHAL_H
#define HF_OCAML_MARSHAL_H

#include "base/cursor.h"
#include "base/vector.h"

enum {
    HF_MARSHAL_HEADER_BYTES = 20
};

/* 0 if absent, odd for an integer, and otherwise twice an object's place, from 1. */
typedef uint32_t hf_marshalled;

typedef struct {
    uint32_t tag;
    uint32_t size;  /* in fields, or a string's in bytes */
    uint32_t first; /* in `fields`, or a string's in `bytes` */
    uint32_t mark;  /* the caller's; 0 at first */
} hf_marshal_object;

/* A zeroed one is empty. It may be used again, for another value. */
typedef struct {
    const uint8_t *bytes; /* the cursor's, which must last while strings are asked for */
    hf_vector(hf_marshal_object) objects;
    hf_u32_vector fields;
    hf_u64_vector unfinished; /* pairs of a block's next field and its end */
} hf_marshal;

void hf_marshal_deinit(hf_marshal *data);

/* Reads a header, and gives the length of what follows it. */
uint32_t hf_marshal_read_header(hf_cursor *cursor);

/* Reads what follows a header, which is all of the cursor. */
hf_error *hf_marshal_read(hf_marshal *data, hf_cursor *cursor, hf_marshalled *value_out) HF_MUST_USE;

/* Marshal's numbers, and those of bytecode files, start with their highest byte. */
uint32_t hf_cursor_big_endian(hf_cursor *cursor, unsigned bytes);

/* NULL for an integer or an absent value. */
static inline hf_marshal_object *hf_marshal_object_of(const hf_marshal *data, hf_marshalled value)
{
    return value && value % 2 == 0 ? &data->objects.items[value / 2 - 1] : NULL;
}

hf_marshalled hf_marshal_field(const hf_marshal *data, hf_marshalled block, uint32_t index);

/* Empty unless it is a string. */
hf_slice hf_marshal_string(const hf_marshal *data, hf_marshalled value);

/* -1 unless it is an integer that is not negative. */
static inline int32_t hf_marshal_natural(hf_marshalled value)
{
    return value % 2 && value <= INT32_MAX ? (int32_t)(value / 2) : -1;
}

#endif
