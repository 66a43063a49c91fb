/* Bytes that someone else owns, and what parsers of text do with them. A slice need not end in a NUL. */
#ifndef HF_BASE_SLICE_H
#define HF_BASE_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
} hf_slice;

static inline hf_slice hf_slice_of(const char *text)
{
    return (hf_slice){text, strlen(text)};
}

/* All but the first `start` bytes, which it must have. */
static inline hf_slice hf_slice_from(hf_slice slice, size_t start)
{
    return (hf_slice){slice.text + start, slice.length - start};
}

static inline bool hf_slice_starts_with(hf_slice slice, const char *start)
{
    return slice.length >= strlen(start) && memcmp(slice.text, start, strlen(start)) == 0;
}

static inline bool hf_slice_ends_with(hf_slice slice, const char *end)
{
    return slice.length >= strlen(end) && memcmp(slice.text + slice.length - strlen(end), end, strlen(end)) == 0;
}

static inline bool hf_slice_equals(hf_slice slice, const char *text)
{
    return slice.length == strlen(text) && hf_slice_starts_with(slice, text);
}

static inline bool hf_is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* Without spaces and tabs at either end. */
static inline hf_slice hf_slice_trim(hf_slice slice)
{
    while (slice.length && hf_is_blank(slice.text[0]))
        slice = hf_slice_from(slice, 1);
    while (slice.length && hf_is_blank(slice.text[slice.length - 1]))
        slice.length--;
    return slice;
}

/* Removes the first word, with the blanks around it, and returns it. */
static inline hf_slice hf_slice_take_word(hf_slice *slice)
{
    *slice = hf_slice_trim(*slice);
    hf_slice word = {slice->text, 0};
    while (word.length < slice->length && !hf_is_blank(word.text[word.length]))
        word.length++;
    *slice = hf_slice_trim(hf_slice_from(*slice, word.length));
    return word;
}

/* The same for the last word. */
static inline hf_slice hf_slice_take_last_word(hf_slice *slice)
{
    *slice = hf_slice_trim(*slice);
    size_t start = slice->length;
    while (start > 0 && !hf_is_blank(slice->text[start - 1]))
        start--;
    hf_slice word = hf_slice_from(*slice, start);
    *slice = hf_slice_trim((hf_slice){slice->text, start});
    return word;
}

/* Splits around the last `separator`. False, and nothing stored, if there is none. */
static inline bool hf_slice_split_last(hf_slice slice, char separator, hf_slice *before_out, hf_slice *after_out)
{
    for (size_t end = slice.length; end > 0; end--) {
        if (slice.text[end - 1] == separator) {
            *before_out = (hf_slice){slice.text, end - 1};
            *after_out = hf_slice_from(slice, end);
            return true;
        }
    }
    return false;
}

/* A path without its directory, on either system. */
static inline const char *hf_base_name(const char *path)
{
    for (const char *letter = path; *letter; letter++) {
        if (*letter == '/' || *letter == '\\')
            path = letter + 1;
    }
    return path;
}

/* False unless the slice is 1 to 18 decimal digits. */
static inline bool hf_slice_to_count(hf_slice slice, uint64_t *count_out)
{
    uint64_t count = 0;
    if (slice.length == 0 || slice.length > 18)
        return false;
    for (size_t index = 0; index < slice.length; index++) {
        if (slice.text[index] < '0' || slice.text[index] > '9')
            return false;
        count = count * 10 + (uint64_t)(slice.text[index] - '0');
    }
    *count_out = count;
    return true;
}

#endif
