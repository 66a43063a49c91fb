/* What an exported page holds of one selection of samples, such as {"at", "peak"} or {"cpu", "1"}. */
#ifndef HF_SERVER_SAMPLED_SUMMARY_H
#define HF_SERVER_SAMPLED_SUMMARY_H

#include "analysis/stacks/labels.h"
#include "server/summary.h"

enum {
    HF_SUMMARISED_ROWS = 20
};

/* The value of `by` that the page sends; NULL for the default. */
static inline const char *hf_grouping_setting(hf_grouping by)
{
    return by == HF_BY_FUNCTION ? NULL : hf_grouping_names[by];
}

/* The total, the tables, and both flame graphs with at most this many nodes. */
hf_error *hf_summarise_selection(hf_page_summary *summary, hf_setting selection, const char *flame_nodes) HF_MUST_USE;

/* The largest functions' callers and callees, and the largest files' lines. */
hf_error *hf_summarise_largest_rows(hf_page_summary *summary, hf_setting selection) HF_MUST_USE;

#endif
