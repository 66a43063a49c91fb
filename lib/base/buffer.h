/* A growable run of bytes, for building text and binary output. A zeroed buffer is empty.
 *
 * Failure sticks: once memory runs out, appends do nothing, and the caller tests hf_buffer_error at the end. */
#ifndef HF_BASE_BUFFER_H
#define HF_BASE_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint8_t *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} hf_buffer;

void hf_buffer_deinit(hf_buffer *buffer);

static inline hf_error *hf_buffer_error(const hf_buffer *buffer)
{
    return buffer->failed ? &hf_out_of_memory : NULL;
}

/* Room for `length` more bytes at the end, or NULL. The caller adds what it writes to `length`. */
uint8_t *hf_buffer_room(hf_buffer *buffer, size_t length);

/* The contents with a NUL after them, valid until the next append; "" after a failure. */
const char *hf_buffer_text(hf_buffer *buffer);

void hf_buffer_append(hf_buffer *buffer, const void *bytes, size_t length);
void hf_buffer_append_text(hf_buffer *buffer, const char *text);
void hf_buffer_printf(hf_buffer *buffer, const char *format, ...) HF_PRINTF(2, 3);
void hf_buffer_vprintf(hf_buffer *buffer, const char *format, va_list values) HF_PRINTF(2, 0);

/* The encodings that the cursor's functions of the same names read. */
void hf_buffer_u8(hf_buffer *buffer, uint8_t value);
void hf_buffer_u16(hf_buffer *buffer, uint16_t value);
void hf_buffer_u32(hf_buffer *buffer, uint32_t value);
void hf_buffer_u64(hf_buffer *buffer, uint64_t value);
void hf_buffer_f64(hf_buffer *buffer, double value);
void hf_buffer_varint(hf_buffer *buffer, uint64_t value);
void hf_buffer_signed_varint(hf_buffer *buffer, int64_t value);
void hf_buffer_string(hf_buffer *buffer, const char *text, size_t length);

#endif
