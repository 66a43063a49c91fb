/* The one error convention: a fallible function returns NULL, or an error that the caller owns.
 *
 * A message names the thing, the cause and the way out, in lower case and without a final stop.
 *
 * Ownership follows from it. A function that fills a structure is given a zeroed one, and the caller deinitialises that
 * whether or not the function succeeds. A parameter named `_out` is valid only after a success. A function that
 * destroys or closes through a pointer accepts NULL. Headers mention only the exceptions. */
#ifndef HF_BASE_ERROR_H
#define HF_BASE_ERROR_H

#include "base/compiler.h"

typedef enum {
    HF_ERROR_MEMORY,
    HF_ERROR_SYSTEM,       /* the operating system refused */
    HF_ERROR_UNRECOGNISED, /* not a format or a runtime that we know */
    HF_ERROR_DAMAGED,      /* a known format whose rules are broken */
    HF_ERROR_LIMIT,        /* past a documented limit */
    HF_ERROR_ABSENT,       /* sound input that lacks what was asked for */
    HF_ERROR_USAGE,        /* a wrong flag or value */
} hf_error_kind;

typedef struct {
    hf_error_kind kind;
    const char *message;
} hf_error;

/* Reports exhausted memory without allocating. Destroying it does nothing. */
extern hf_error hf_out_of_memory;

/* Never returns NULL. */
#ifdef __GNUC__
__attribute__((returns_nonnull))
#endif
hf_error *
hf_error_create(hf_error_kind kind, const char *format, ...) HF_PRINTF(2, 3) HF_MUST_USE;
void hf_error_destroy(hf_error *error);

/* Consumes `error` and returns one that reads "PREFIX: MESSAGE". NULL stays NULL. */
hf_error *hf_error_prefix(hf_error *error, const char *format, ...) HF_PRINTF(2, 3) HF_MUST_USE;

/* Returns from the calling function if `call` fails. A function that owns something keeps the fallible steps in a
 * helper, and releases after calling it. */
#define HF_TRY(call)                                                                                                   \
    do {                                                                                                               \
        hf_error *hf_try_error = (call);                                                                               \
        if (HF_UNLIKELY(hf_try_error))                                                                                 \
            return hf_try_error;                                                                                       \
    } while (0)

#endif
