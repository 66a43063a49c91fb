#include "base/cursor.h"

#include <inttypes.h>

hf_error *hf_cursor_error(const hf_cursor *cursor)
{
    if (!cursor->problem)
        return NULL;
    return hf_error_create(HF_ERROR_DAMAGED, "%s at byte %" PRIu64, cursor->problem, cursor->problem_offset);
}

hf_slice hf_cursor_string(hf_cursor *cursor)
{
    uint64_t length = hf_cursor_varint(cursor);
    const uint8_t *bytes = hf_cursor_bytes(cursor, length);
    return bytes ? (hf_slice){(const char *)bytes, (size_t)length} : (hf_slice){"", 0};
}

hf_slice hf_cursor_c_string(hf_cursor *cursor)
{
    const uint8_t *nul = memchr(cursor->next, 0, hf_cursor_remaining(cursor));
    if (!nul) {
        hf_cursor_fail(cursor, "a text has no end");
        return (hf_slice){"", 0};
    }
    hf_slice slice = {(const char *)cursor->next, (size_t)(nul - cursor->next)};
    cursor->next = nul + 1;
    return slice;
}

hf_cursor hf_cursor_part(hf_cursor *cursor, uint64_t length)
{
    uint64_t offset = hf_cursor_offset(cursor);
    const uint8_t *bytes = hf_cursor_bytes(cursor, length);
    return cursor->problem ? *cursor : hf_cursor_over(bytes, (size_t)length, offset);
}
