/* GHC's cost centres and kinds of census, as every format of its runtime has them. */
#ifndef HF_FORMATS_COST_CENTRES_H
#define HF_FORMATS_COST_CENTRES_H

#include "base/buffer.h"
#include "base/slice.h"
#include "model/code.h"

void hf_ghc_append_qualified(hf_buffer *name, hf_slice module, hf_slice label);

/* `span` is like "Main.hs:8:17-43" or "Main.hs:(19,40)-(24,13)". Any other, such as "<built-in>", says nothing. */
hf_error *hf_ghc_intern_location(hf_code *code, hf_slice name, hf_slice span, hf_location_id *location_out) HF_MUST_USE;

/* The profile's `census_bands` for the letter of +RTS -h. */
const char *hf_ghc_census_bands(char letter);

#endif
