#include "os/os.h"

#include "base/memory.h"
#include "os/windows/win32.h"

hf_error *hf_utf16_to_utf8(const void *bytes, size_t length, bool big_endian, hf_buffer *text)
{
    const uint8_t *pair = bytes;
    int count = (int)(length / 2);
    char *to = (char *)hf_buffer_room(text, (size_t)count * 3 + 1);
    wchar_t *units = to ? hf_array_new(wchar_t, (size_t)count) : NULL;
    if (!units)
        return &hf_out_of_memory;
    for (int index = 0; index < count; index++, pair += 2)
        units[index] = (wchar_t)(pair[!big_endian] << 8 | pair[big_endian]);

    int written = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, to, count * 3, NULL, NULL);
    hf_free(units);
    text->length += (size_t)written;
    return written > 0 || count == 0
               ? NULL
               : hf_error_create(HF_ERROR_DAMAGED, "it is marked as UTF-16, but has half of a surrogate pair");
}
