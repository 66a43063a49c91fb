#include "os/os.h"

#include <iconv.h>

hf_error *hf_utf16_to_utf8(const void *bytes, size_t length, bool big_endian, hf_buffer *text)
{
    size_t room = length / 2 * 3;
    char *to = (char *)hf_buffer_room(text, room + 1);
    if (!to)
        return &hf_out_of_memory;
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "this system's iconv cannot convert UTF-16; save it as UTF-8");

    char *from = (char *)bytes;
    size_t unused = room;
    iconv(converter, &from, &length, &to, &unused);
    iconv_close(converter);
    text->length += room - unused;
    return length == 0 ? NULL
                       : hf_error_create(HF_ERROR_DAMAGED, "it is marked as UTF-16, but has half of a surrogate pair");
}
