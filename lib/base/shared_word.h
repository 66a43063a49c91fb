/* A word that threads and signal handlers share without a lock. MSVC has no C11 atomics when it builds for OCaml 4. */
#ifndef HF_BASE_SHARED_WORD_H
#define HF_BASE_SHARED_WORD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
#endif

typedef volatile intptr_t hf_shared_word;

/* NOLINTBEGIN(readability-non-const-parameter): the built-in functions write to the word. */

/* Stores `next` only if the word has the value `expected`, and says whether it did. */
static inline bool hf_shared_replace(hf_shared_word *word, intptr_t expected, intptr_t next)
{
#ifdef _MSC_VER
    return _InterlockedCompareExchangePointer((void *volatile *)word, (void *)next, (void *)expected) ==
           (void *)expected;
#else
    return __atomic_compare_exchange_n(word, &expected, next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
#endif
}

static inline void hf_shared_store(hf_shared_word *word, intptr_t next)
{
#ifdef _MSC_VER
    _InterlockedExchangePointer((void *volatile *)word, (void *)next);
#else
    __atomic_store_n(word, next, __ATOMIC_SEQ_CST);
#endif
}

static inline intptr_t hf_shared_load(hf_shared_word *word)
{
#ifdef _MSC_VER
    return (intptr_t)_InterlockedCompareExchangePointer((void *volatile *)word, NULL, NULL);
#else
    return __atomic_load_n(word, __ATOMIC_SEQ_CST);
#endif
}

/* NOLINTEND(readability-non-const-parameter) */

#endif
