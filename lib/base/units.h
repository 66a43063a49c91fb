/* Sizes, times and counts as people write and read them. Sizes are decimal: 1 kB is 1000 bytes.
 *
 * Nothing here depends on the locale. */
#ifndef HF_BASE_UNITS_H
#define HF_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/cursor.h"

/* "1.5s", "250ms", "1200us", "40ns", "2m", "1h". The unit is required, except for 0. Exact for decimal input. */
bool hf_parse_duration(hf_slice text, uint64_t *nanoseconds_out);

/* "512", "512B", "4kB", "1.5MB", "2G", "4KiB"; the unit in any case. */
bool hf_parse_size(hf_slice text, uint64_t *bytes_out);

/* A decimal number with an optional exponent, such as "1e-4". */
bool hf_parse_number(hf_slice text, double *value_out);

/* Returned by value, so that `hf_format_size(bytes).text` can be an argument. */
typedef struct {
    char text[32];
} hf_short_text;

/* Three significant digits: "371 MB", "8.30 s". */
hf_short_text hf_format_size(double bytes);
hf_short_text hf_format_duration(uint64_t nanoseconds);

/* "1,261,438". */
hf_short_text hf_format_count(uint64_t count);

#endif
