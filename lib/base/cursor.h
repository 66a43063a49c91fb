/* The checked cursor through which all binary input is parsed.
 *
 * Failure sticks: a read past the end, or hf_cursor_fail, records the cause and the position, and from then on every
 * read gives zero. A parser reads a whole record, then tests `problem` once before it uses the values. */
#ifndef HF_BASE_CURSOR_H
#define HF_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/slice.h"

typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    uint64_t end_offset;     /* where `end` lies in the file */
    const char *problem;     /* a static text; NULL while all is well */
    uint64_t problem_offset; /* where the first failure happened */
} hf_cursor;

/* `offset` is where `bytes` lies in the file. */
static inline hf_cursor hf_cursor_over(const void *bytes, size_t length, uint64_t offset)
{
    const uint8_t *start = bytes ? (const uint8_t *)bytes : (const uint8_t *)"";
    return (hf_cursor){start, start + length, offset + length, NULL, 0};
}

static inline size_t hf_cursor_remaining(const hf_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline uint64_t hf_cursor_offset(const hf_cursor *cursor)
{
    return cursor->end_offset - hf_cursor_remaining(cursor);
}

static inline void hf_cursor_fail(hf_cursor *cursor, const char *problem)
{
    if (!cursor->problem) {
        cursor->problem = problem;
        cursor->problem_offset = hf_cursor_offset(cursor);
    }
    cursor->next = cursor->end;
}

/* NULL, or an HF_ERROR_DAMAGED that reads "PROBLEM at byte N". */
hf_error *hf_cursor_error(const hf_cursor *cursor) HF_MUST_USE;

/* The next `length` bytes, or NULL. */
static inline const uint8_t *hf_cursor_bytes(hf_cursor *cursor, uint64_t length)
{
    if (HF_UNLIKELY(length > hf_cursor_remaining(cursor))) {
        hf_cursor_fail(cursor, "the data ends inside a value");
        return NULL;
    }
    cursor->next += length;
    return cursor->next - length;
}

static inline uint8_t hf_cursor_u8(hf_cursor *cursor)
{
    const uint8_t *bytes = hf_cursor_bytes(cursor, 1);
    return bytes ? *bytes : 0;
}

static inline uint16_t hf_cursor_u16(hf_cursor *cursor)
{
    const uint8_t *bytes = hf_cursor_bytes(cursor, 2);
    return bytes ? hf_load_u16(bytes) : 0;
}

static inline uint32_t hf_cursor_u32(hf_cursor *cursor)
{
    const uint8_t *bytes = hf_cursor_bytes(cursor, 4);
    return bytes ? hf_load_u32(bytes) : 0;
}

static inline uint64_t hf_cursor_u64(hf_cursor *cursor)
{
    const uint8_t *bytes = hf_cursor_bytes(cursor, 8);
    return bytes ? hf_load_u64(bytes) : 0;
}

static inline double hf_cursor_f64(hf_cursor *cursor)
{
    uint64_t bits = hf_cursor_u64(cursor);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t hf_cursor_varint(hf_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = hf_cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80 && (shift < 63 || byte < 2))
            return cursor->problem ? 0 : value;
    }
    hf_cursor_fail(cursor, "a number is too long");
    return 0;
}

static inline int64_t hf_cursor_signed_varint(hf_cursor *cursor)
{
    return hf_unzigzag(hf_cursor_varint(cursor));
}

/* A varint that must be below `bound`. */
static inline uint64_t hf_cursor_varint_below(hf_cursor *cursor, uint64_t bound)
{
    uint64_t value = hf_cursor_varint(cursor);
    if (HF_UNLIKELY(value >= bound)) {
        hf_cursor_fail(cursor, "a number is out of range");
        return 0;
    }
    return value;
}

/* A varint length and that many bytes. Empty on failure. */
hf_slice hf_cursor_string(hf_cursor *cursor);

/* Bytes up to a NUL, which is consumed. Empty on failure. */
hf_slice hf_cursor_c_string(hf_cursor *cursor);

/* A cursor over the next `length` bytes. If they are not there, both cursors fail. */
hf_cursor hf_cursor_part(hf_cursor *cursor, uint64_t length);

#endif
