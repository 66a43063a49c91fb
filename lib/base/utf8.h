/* UTF-8, for text that may not be. */
#ifndef HF_BASE_UTF8_H
#define HF_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length of the well-formed character that starts the `length` bytes of `text`, or 0. */
size_t hf_utf8_decode(const char *text, size_t length, uint32_t *character_out);

/* Stores at most 4 bytes, and returns their number. */
size_t hf_utf8_encode(uint32_t character, char *bytes);

#endif
