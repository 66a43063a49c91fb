/* The functions whose live blocks grow and are not given back by the end of a run, which is how a leak looks. */
#ifndef HF_ANALYSIS_SERIES_SITE_TRENDS_H
#define HF_ANALYSIS_SERIES_SITE_TRENDS_H

#include "analysis/series/stack_sites.h"

/* The run is looked at after each of this many equal periods. */
enum {
    HF_TREND_PERIODS = 10
};

typedef struct {
    const char *name;
    uint64_t since; /* the start of the period in which it began to grow */
    uint64_t until; /* about when it stopped; 0 if it grew to the end */
    uint64_t final_samples;
} hf_site_trend;

typedef struct {
    hf_vector(hf_site_trend) rising; /* largest first */
    hf_stack_sites stack_sites;
} hf_site_trends;

hf_error *hf_site_trends_compute(const hf_store *store, uint64_t duration, hf_site_trends *trends) HF_MUST_USE;
void hf_site_trends_deinit(hf_site_trends *trends);

#endif
