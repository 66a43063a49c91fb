/* Which sites' live samples keep rising, in memory and time that do not depend on the length of the run.
 *
 * Time is cut into a few periods, which double in length until they reach a limit, and then slide. A site keeps only
 * its lowest level in each, so that garbage which awaits the collector is not taken for growth. Growth is measured over
 * the later half of the periods, which leaves out a program's start. A zeroed one has no sites. */
#ifndef HF_ANALYSIS_LIVE_SITE_GROWTH_H
#define HF_ANALYSIS_LIVE_SITE_GROWTH_H

#include "analysis/stacks/scale.h"

enum {
    HF_GROWTH_PERIODS = 16
};

typedef struct {
    uint64_t live;
    uint64_t lows[HF_GROWTH_PERIODS];
    uint64_t by_birth[HF_GROWTH_PERIODS]; /* the live samples; the first period has all that are older too */
} hf_site_levels;

typedef struct {
    hf_vector(hf_site_levels) sites;
    uint64_t period;  /* 0 until time has begun */
    uint64_t end;     /* of the current period */
    unsigned current; /* its place among the lows */
} hf_site_growth;

void hf_site_growth_deinit(hf_site_growth *growth);

/* An earlier time does nothing. */
void hf_site_growth_advance(hf_site_growth *growth, uint64_t time);

typedef struct {
    uint64_t birth;
    uint64_t samples;
    uint32_t site;
} hf_site_block;

/* Time must have come to its birth. */
hf_error *hf_site_growth_add(hf_site_growth *growth, hf_site_block block) HF_MUST_USE;

/* A removal that is only read again is not new, and leaves the lows alone. */
void hf_site_growth_remove(hf_site_growth *growth, hf_site_block block, bool is_new);

/* For when the live blocks are about to be told again. */
void hf_site_growth_forget_blocks(hf_site_growth *growth);

/* The time over which growth is measured; 0 if too little has passed. */
uint64_t hf_site_growth_span(const hf_site_growth *growth);

/* In samples; 0 unless the site grew by well over its error. */
uint64_t hf_site_growth_of(const hf_site_growth *growth, uint32_t site, hf_scale scale, double *error_out);

#endif
