/* Names and types what closures, objects and frames hold. */
#ifndef HF_FORMATS_RECORDING_NAMES_LOCALS_H
#define HF_FORMATS_RECORDING_NAMES_LOCALS_H

#include "formats/recording/type_flow.h"

/* Spreads the types that are known in full, and adds the others to `partial`. */
hf_error *hf_name_locals(hf_type_flow *flow, hf_type_seeds *partial) HF_MUST_USE;

#endif
