/* Percentages that add up as printed. */
#ifndef HF_RENDER_SHARES_H
#define HF_RENDER_SHARES_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/units.h"

/* Gives each value's share of their sum in tenths of a percent, rounded up or down so that the shares sum to 1000.
 * If the sum is 0, so are they. */
hf_error *hf_shares_round(const uint64_t *values, size_t count, unsigned *tenths) HF_MUST_USE;

/* "90.0%". */
hf_short_text hf_format_tenths(unsigned tenths);

/* Unrounded; 0 if `whole` is. */
double hf_percent(uint64_t part, uint64_t whole);

#endif
