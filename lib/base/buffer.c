#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/vector.h"

void hf_buffer_deinit(hf_buffer *buffer)
{
    hf_free(buffer->bytes);
    *buffer = (hf_buffer){0};
}

uint8_t *hf_buffer_room(hf_buffer *buffer, size_t length)
{
    if (!buffer->failed && length >= buffer->capacity - buffer->length) {
        buffer->failed = length >= SIZE_MAX - buffer->length ||
                         hf_vector_grow(&buffer->bytes, &buffer->capacity, buffer->length + length + 1, 1);
    }
    return buffer->failed ? NULL : buffer->bytes + buffer->length;
}

const char *hf_buffer_text(hf_buffer *buffer)
{
    uint8_t *end = hf_buffer_room(buffer, 1);
    if (!end)
        return "";
    *end = 0;
    return (const char *)buffer->bytes;
}

void hf_buffer_append(hf_buffer *buffer, const void *bytes, size_t length)
{
    uint8_t *end = hf_buffer_room(buffer, length);
    if (!end || length == 0)
        return;
    memcpy(end, bytes, length);
    buffer->length += length;
}

void hf_buffer_append_text(hf_buffer *buffer, const char *text)
{
    hf_buffer_append(buffer, text, strlen(text));
}

void hf_buffer_printf(hf_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    hf_buffer_vprintf(buffer, format, values);
    va_end(values);
}

void hf_buffer_vprintf(hf_buffer *buffer, const char *format, va_list values)
{
    va_list measured;
    va_copy(measured, values);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    buffer->failed |= length < 0;

    uint8_t *end = hf_buffer_room(buffer, (size_t)length + 1);
    if (!end)
        return;
    vsnprintf((char *)end, (size_t)length + 1, format, values);
    buffer->length += (size_t)length;
}

void hf_buffer_u8(hf_buffer *buffer, uint8_t value)
{
    hf_buffer_append(buffer, &value, 1);
}

void hf_buffer_u16(hf_buffer *buffer, uint16_t value)
{
    uint8_t bytes[2];
    hf_store_u16(bytes, value);
    hf_buffer_append(buffer, bytes, sizeof bytes);
}

void hf_buffer_u32(hf_buffer *buffer, uint32_t value)
{
    uint8_t bytes[4];
    hf_store_u32(bytes, value);
    hf_buffer_append(buffer, bytes, sizeof bytes);
}

void hf_buffer_u64(hf_buffer *buffer, uint64_t value)
{
    uint8_t bytes[8];
    hf_store_u64(bytes, value);
    hf_buffer_append(buffer, bytes, sizeof bytes);
}

void hf_buffer_f64(hf_buffer *buffer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hf_buffer_u64(buffer, bits);
}

void hf_buffer_varint(hf_buffer *buffer, uint64_t value)
{
    uint8_t *end = hf_buffer_room(buffer, HF_VARINT_MAX_BYTES);
    if (end)
        buffer->length += (size_t)(hf_store_varint(end, value) - end);
}

void hf_buffer_signed_varint(hf_buffer *buffer, int64_t value)
{
    hf_buffer_varint(buffer, hf_zigzag(value));
}

void hf_buffer_string(hf_buffer *buffer, const char *text, size_t length)
{
    hf_buffer_varint(buffer, length);
    hf_buffer_append(buffer, text, length);
}
