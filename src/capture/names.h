/* Asks holdfast-types about a recording's executables, and adds its answers to the recording. */
#ifndef HF_CAPTURE_NAMES_H
#define HF_CAPTURE_NAMES_H

#include "base/settings.h"

/* Refuses a --build-dir that is not a directory. */
hf_error *hf_names_options_check(const hf_settings *options) HF_MUST_USE;

/* Counts the executables that got names. HF_ERROR_ABSENT means that holdfast-types is not installed. */
hf_error *hf_store_names(const hf_settings *options, const char *path, size_t *count_out) HF_MUST_USE;

#endif
