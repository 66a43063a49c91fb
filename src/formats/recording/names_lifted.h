/* Finds the bindings behind the roots that flambda lifted, which lib/ocaml/globals.c describes. */
#ifndef HF_FORMATS_RECORDING_NAMES_LIFTED_H
#define HF_FORMATS_RECORDING_NAMES_LIFTED_H

#include "formats/recording/type_fit.h"

/* For a root that has not yet been named. */
bool hf_is_lifted_root(const hf_code *code, const hf_root *root);

/* Sets the entry of each lifted root that can be only one of the table's values. */
hf_error *hf_match_lifted_roots(const hf_typing *typing, const hf_unit_slot **slot_of_root) HF_MUST_USE;

#endif
