/* The figures of a timeline that `info` shows. */
#ifndef HF_ANALYSIS_TIMELINE_TOTALS_H
#define HF_ANALYSIS_TIMELINE_TOTALS_H

#include "analysis/select/processes.h"

/* `processes` may be NULL. */
hf_error *hf_timeline_totals_compute(hf_source *source, const hf_process_set *processes,
                                     hf_timeline_totals *totals_out) HF_MUST_USE;

#endif
