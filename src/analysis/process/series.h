/* The parts of one process over time, for a chart. Each slice of the range gives its largest reading. */
#ifndef HF_ANALYSIS_PROCESS_SERIES_H
#define HF_ANALYSIS_PROCESS_SERIES_H

#include "analysis/process/change.h"
#include "analysis/select/time_range.h"

typedef struct {
    const hf_profile *profile;
    hf_vector(hf_process_parts) points; /* in time order, with the nearest on each side of the range */
    hf_process_change change;           /* from the first of them to the last */
} hf_process_series;

hf_error *hf_process_series_compute(const hf_process_history *history, uint32_t process, hf_time_range range,
                                    hf_process_series *series) HF_MUST_USE;
void hf_process_series_deinit(hf_process_series *series);

#endif
