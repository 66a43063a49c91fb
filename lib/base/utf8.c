#include "base/utf8.h"

size_t hf_utf8_decode(const char *text, size_t length, uint32_t *character_out)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (length == 0)
        return 0;

    uint8_t first = (uint8_t)text[0];
    *character_out = first;
    if (first < 0x80)
        return 1;

    size_t count = 2 + (size_t)(first >= 0xe0) + (size_t)(first >= 0xf0);
    if (first < 0xc0 || first > 0xf4 || count > length)
        return 0;
    uint32_t character = first & (0x7fU >> count);
    for (size_t index = 1; index < count; index++) {
        if (((uint8_t)text[index] & 0xc0) != 0x80)
            return 0;
        character = character << 6 | ((uint8_t)text[index] & 0x3f);
    }
    if (character < smallest[count] || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
        return 0;
    *character_out = character;
    return count;
}

size_t hf_utf8_encode(uint32_t character, char *bytes)
{
    size_t count = 1 + (size_t)(character >= 0x80) + (size_t)(character >= 0x800) + (size_t)(character >= 0x10000);
    for (size_t index = count - 1; index > 0; index--) {
        bytes[index] = (char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    bytes[0] = (char)(count == 1 ? character : (0xf00U >> count | character) & 0xff);
    return count;
}
