/* Named values as the user gave them: a command's flags, or the query of a URL. An analysis parses its query from
 * these, so that both mean the same. The texts are borrowed. A zeroed list is empty. */
#ifndef HF_BASE_SETTINGS_H
#define HF_BASE_SETTINGS_H

#include <stdbool.h>

#include "base/vector.h"

typedef struct {
    const char *name;  /* without dashes in front */
    const char *value; /* "" for a flag that takes none */
} hf_setting;

typedef hf_vector(hf_setting) hf_settings;

/* The last value given for `name`, or NULL. */
const char *hf_settings_get(const hf_settings *settings, const char *name);

/* Each value given for `name` in turn, then NULL. `*position` starts at 0. */
const char *hf_settings_next(const hf_settings *settings, const char *name, size_t *position);

/* Whether `name` is one of `names`, which are separated by spaces. */
bool hf_is_listed(const char *name, const char *names);

/* The next two leave `*value` alone if the setting is absent, and give an HF_ERROR_USAGE if it is wrong. */

/* The index in `choices`, which ends in NULL. */
hf_error *hf_settings_choice(const hf_settings *settings, const char *name, const char *const *choices,
                             unsigned *value) HF_MUST_USE;

/* A whole number, or "all" for SIZE_MAX. */
hf_error *hf_settings_count(const hf_settings *settings, const char *name, size_t *value) HF_MUST_USE;

#endif
