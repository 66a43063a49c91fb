/* The mappings of this process. No function allocates, takes a lock or changes errno. */
#ifndef HF_OS_MAPPINGS_H
#define HF_OS_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

/* The memory from `start` to `end` may hold data, and all from there up to `limit` can be read too. */
typedef void (*hf_range_visitor)(void *context, uintptr_t start, uintptr_t end, uintptr_t limit);

/* Visits the resident pages of the private memory that maps no file. Nothing may be unmapped meanwhile. It visits
 * nothing on a system that does not list its mappings and their pages. */
void hf_each_anonymous_range(hf_range_visitor visit, void *context);

/* The resident pages of the program and its libraries that have been written to, which the system no longer counts as
 * those of files; 0 if unknown. */
uint64_t hf_static_data_bytes(void);

/* Stores a word in one step, even among constants, whose protection is then as before. False if it cannot. */
bool hf_patch_word(uintptr_t *slot, uintptr_t value);

/* In one step, stores `value` if the word is `expected`. Returns what the word was. */
uintptr_t hf_exchange_word_if(uintptr_t *word, uintptr_t expected, uintptr_t value);

#endif
