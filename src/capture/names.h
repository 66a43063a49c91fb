/* Asks holdfast-types about a recording's executables, and adds its answers to the recording. */
#ifndef HF_CAPTURE_NAMES_H
#define HF_CAPTURE_NAMES_H

#include "base/settings.h"
#include "model/source.h"

/* Refuses a --build-dir that is not a directory, and an unknown word for --names. */
hf_error *hf_names_options_check(const hf_settings *options) HF_MUST_USE;

/* Whether the user has left it to us to find a reader of build files. */
bool hf_names_are_automatic(const hf_settings *options);

typedef enum {
    HF_NAME_WHAT_IS_NEEDED, /* by the snapshots so far; nothing under --names off */
    HF_NAME_ALL_UNITS,      /* so that later snapshots of a running program have their globals named too */
} hf_naming_extent;

/* Counts the executables that got names. HF_ERROR_ABSENT means that there is no holdfast-types, nor a way to build it.
 */
hf_error *hf_store_names(const hf_settings *options, const char *path, hf_naming_extent extent,
                         size_t *count_out) HF_MUST_USE;

/* Asks about one snapshot, and leaves the recording as it is. */
hf_names_asker hf_ask_names;

#endif
