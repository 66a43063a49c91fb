/* Copies a stream into a file, decompressing gzip or zstd if that is what it starts with. */
#ifndef HF_FORMATS_UNPACK_H
#define HF_FORMATS_UNPACK_H

#include "base/cursor.h"
#include "base/warnings.h"
#include "os/os.h"

/* Past the allowance, a stream may expand at most this many times. Real profiles stay under 100; the allowance is for
 * Runtime_events rings, which are mostly zeros. */
#define HF_UNPACK_MAX_RATIO 500
#define HF_UNPACK_ALLOWANCE ((uint64_t)256 << 20)

/* Asked about the start of a long stream. One that it turns down is copied no further, so that an endless stream of
 * something else is refused quickly. It may be NULL. */
typedef bool (*hf_unpack_gate)(hf_cursor start);

bool hf_is_compressed(const uint8_t *start, size_t length);

/* A cut or damaged stream gives what came before, and a warning that starts with `name`. */
hf_error *hf_unpack(const char *name, hf_file *from, hf_file *to, hf_unpack_gate gate,
                    hf_warnings *warnings) HF_MUST_USE;

#endif
