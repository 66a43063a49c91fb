/* Interned byte strings: equal bytes get the same small number, counted from 1. Number 0 is the empty string.
 *
 * A zeroed table is empty. Texts end in a NUL, may hold others, and stay in place until the table is freed. */
#ifndef HF_BASE_INTERNED_H
#define HF_BASE_INTERNED_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"

typedef uint32_t hf_string_id;

typedef struct {
    const char *text;
    uint32_t length;
    hf_string_id same_hash; /* an older string with this hash, or 0 */
} hf_string;

typedef struct {
    hf_vector(hf_string) strings; /* string N is item N - 1 */
    hf_map newest_by_hash;
    hf_arena texts;
    hf_map *asked_for; /* if not NULL, gains as a key each number that interning gives */
} hf_strings;

void hf_strings_deinit(hf_strings *table);
hf_error *hf_strings_intern(hf_strings *table, const void *bytes, size_t length, hf_string_id *id_out) HF_MUST_USE;
bool hf_strings_find(const hf_strings *table, const void *bytes, size_t length, hf_string_id *id_out);

/* One more than the greatest number in use. */
static inline size_t hf_strings_count(const hf_strings *table)
{
    return table->strings.count + 1;
}

static inline const char *hf_strings_text(const hf_strings *table, hf_string_id id)
{
    return id ? table->strings.items[id - 1].text : "";
}

static inline size_t hf_strings_length(const hf_strings *table, hf_string_id id)
{
    return id ? table->strings.items[id - 1].length : 0;
}

#endif
