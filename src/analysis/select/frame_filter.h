/* The filters that look at stacks, as in pprof. A pattern is tried on a frame's function and on its file.
 *
 * A stack is kept if every `focus` matches one of its frames and no `ignore` does. `hide` drops no stack: it takes
 * frames out of the kept ones. Answers are cached by name, so a filter serves one hf_code. A zeroed one keeps all. */
#ifndef HF_ANALYSIS_SELECT_FRAME_FILTER_H
#define HF_ANALYSIS_SELECT_FRAME_FILTER_H

#include "analysis/select/pattern.h"
#include "base/settings.h"
#include "model/code.h"

/* What matched in a frame, or in any frame of a stack. */
typedef uint16_t hf_matches;

enum {
    HF_MAX_FOCUS = 12,
    HF_MATCH_FOCUS = (1 << HF_MAX_FOCUS) - 1, /* a bit for each pattern */
    HF_MATCH_IGNORE = 1 << HF_MAX_FOCUS,
    HF_MATCH_HIDE = 1 << (HF_MAX_FOCUS + 1),
};

typedef struct {
    hf_pattern *pattern;
    hf_matches bit;
} hf_frame_rule;

typedef struct {
    hf_vector(hf_frame_rule) rules;
    hf_matches required; /* the focus bits in use */
    bool drops_stacks;
    hf_vector(hf_matches) by_name;
} hf_frame_filter;

/* Reads `focus`, `ignore` and `hide`. */
hf_error *hf_frame_filter_parse(const hf_settings *settings, hf_frame_filter *filter) HF_MUST_USE;
void hf_frame_filter_deinit(hf_frame_filter *filter);

/* `filter` may be NULL. */
hf_error *hf_frame_filter_test(hf_frame_filter *filter, const hf_code *code, const hf_frame *frame,
                               hf_matches *matches_out) HF_MUST_USE;

/* Whether to keep a stack, given the union of its frames' matches. */
static inline bool hf_frame_filter_keeps(const hf_frame_filter *filter, hf_matches matches)
{
    return (matches & (HF_MATCH_FOCUS | HF_MATCH_IGNORE)) == filter->required;
}

#endif
