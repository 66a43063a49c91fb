/* The first string that a walk has met of each content. A zeroed table is empty.
 *
 * In a heap of short strings an ordinary map would be larger than the heap. Here an entry is one word: the address,
 * and enough of the hash to move it when its part of the table grows. */
#ifndef HF_OCAML_STRING_TABLE_H
#define HF_OCAML_STRING_TABLE_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HF_STRING_TABLE_PARTS = 64
};

typedef struct {
    uint64_t *entries;
    size_t capacity;
    size_t count;
} hf_string_table_part;

typedef struct {
    hf_string_table_part parts[HF_STRING_TABLE_PARTS];
} hf_string_table;

void hf_string_table_deinit(hf_string_table *table);

/* Asks `is_same` about earlier blocks with a like hash, and adds `block` unless one of them is the same. */
typedef bool hf_string_test(void *context, uintptr_t earlier);
hf_error *hf_string_table_add(hf_string_table *table, uint64_t hash, uintptr_t block, hf_string_test *is_same,
                              void *context, bool *is_repeat_out) HF_MUST_USE;

#endif
