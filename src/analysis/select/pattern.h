/* A user's pattern: a PCRE2 regular expression that may match anywhere in a name. One thread at a time. */
#ifndef HF_ANALYSIS_SELECT_PATTERN_H
#define HF_ANALYSIS_SELECT_PATTERN_H

#include <stdbool.h>

#include "base/error.h"

typedef struct hf_pattern hf_pattern;

/* A wrong expression is an HF_ERROR_USAGE. */
hf_error *hf_pattern_create(const char *expression, hf_pattern **pattern_out) HF_MUST_USE;
void hf_pattern_destroy(hf_pattern *pattern);

/* Stdlib__List.map is also tried as List.map and as Stdlib.List.map, and a name equal to the expression's own text
 * always matches, so that any name from a report can be pasted. Fails if the expression backtracks too much. */
hf_error *hf_pattern_match(hf_pattern *pattern, const char *name, bool *matched_out) HF_MUST_USE;

#endif
