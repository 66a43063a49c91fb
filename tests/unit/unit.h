/* cmocka, and what all unit tests share. */
#ifndef HF_TESTS_UNIT_H
#define HF_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* Fails the test with the error's message. */
#define assert_ok(call) unit_assert_ok((call), __FILE__, __LINE__)
_Noreturn void unit_fail_with(hf_error *error, const char *file, int line);

static inline void unit_assert_ok(hf_error *error, const char *file, int line)
{
    if (error)
        unit_fail_with(error, file, line);
}

/* Frees the error, which must be of this kind and have `part` in its message. */
void assert_error(hf_error *error, hf_error_kind kind, const char *part);

/* Under `make soak`, tests that repeat something do so at their full size. */
bool unit_is_soaking(void);

/* A seeded stream of numbers; `*state` is the seed at first. */
uint64_t unit_random(uint64_t *state);

/* Runs `attempt` again and again, with its first allocation failing, then its second, and so on. Each run must
 * succeed or report exhausted memory, and the last must succeed. */
void unit_fail_each_allocation(hf_error *(*attempt)(void *context), void *context);

#endif
