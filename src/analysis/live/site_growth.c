#include "analysis/live/site_growth.h"

#include <string.h>

#define FIRST_PERIOD UINT64_C(250000000)
#define LONGEST_PERIOD (256 * FIRST_PERIOD)

/* Of hundreds of steady sites, some would pass their error by chance. */
#define LEAST_ERRORS 1.5

enum {
    LEAST_PERIODS = 4
};

void hf_site_growth_deinit(hf_site_growth *growth)
{
    hf_vector_deinit(&growth->sites);
    *growth = (hf_site_growth){0};
}

static void merge_periods(hf_site_levels *site)
{
    for (size_t index = 0; index < HF_GROWTH_PERIODS / 2; index++) {
        site->lows[index] = HF_MIN(site->lows[2 * index], site->lows[2 * index + 1]);
        site->by_birth[index] = site->by_birth[2 * index] + site->by_birth[2 * index + 1];
    }
}

static void slide_periods(hf_site_levels *site)
{
    site->by_birth[1] += site->by_birth[0];
    memmove(site->lows, site->lows + 1, sizeof site->lows - sizeof *site->lows);
    memmove(site->by_birth, site->by_birth + 1, sizeof site->by_birth - sizeof *site->by_birth);
}

static void begin_period(hf_site_growth *growth)
{
    bool is_full = growth->current + 1 == HF_GROWTH_PERIODS;
    bool doubles = is_full && growth->period < LONGEST_PERIOD;
    growth->current = doubles ? HF_GROWTH_PERIODS / 2 : growth->current + !is_full;
    growth->period *= doubles ? 2 : 1;
    growth->end += growth->period;
    for (hf_site_levels *site = growth->sites.items; site < growth->sites.items + growth->sites.count; site++) {
        if (is_full)
            (doubles ? merge_periods : slide_periods)(site);
        site->lows[growth->current] = site->live;
        site->by_birth[growth->current] = 0;
    }
}

void hf_site_growth_advance(hf_site_growth *growth, uint64_t time)
{
    if (growth->period == 0) {
        growth->period = FIRST_PERIOD;
        growth->end = time + FIRST_PERIOD;
    }
    for (unsigned slides = 0; time >= growth->end; slides += growth->period == LONGEST_PERIOD) {
        if (slides == HF_GROWTH_PERIODS)
            growth->end = time;
        begin_period(growth);
    }
}

static size_t period_of(const hf_site_growth *growth, uint64_t time)
{
    uint64_t age = (growth->end - 1 - time) / growth->period;
    return growth->current - (size_t)HF_MIN(age, growth->current);
}

hf_error *hf_site_growth_add(hf_site_growth *growth, hf_site_block block)
{
    HF_TRY(hf_vector_extend(&growth->sites, (size_t)block.site + 1));
    hf_site_levels *levels = &growth->sites.items[block.site];
    levels->live += block.samples;
    levels->by_birth[period_of(growth, block.birth)] += block.samples;
    return NULL;
}

void hf_site_growth_remove(hf_site_growth *growth, hf_site_block block, bool is_new)
{
    hf_site_levels *levels = &growth->sites.items[block.site];
    levels->live -= block.samples;
    levels->by_birth[period_of(growth, block.birth)] -= block.samples;
    if (is_new)
        levels->lows[growth->current] = HF_MIN(levels->lows[growth->current], levels->live);
}

void hf_site_growth_forget_blocks(hf_site_growth *growth)
{
    for (hf_site_levels *site = growth->sites.items; site < growth->sites.items + growth->sites.count; site++) {
        site->live = 0;
        memset(site->by_birth, 0, sizeof site->by_birth);
    }
}

/* The current period may have only just begun, so the one before it stands for now. */
uint64_t hf_site_growth_span(const hf_site_growth *growth)
{
    return growth->current < LEAST_PERIODS ? 0 : (growth->current - 1 - growth->current / 2) * growth->period;
}

uint64_t hf_site_growth_of(const hf_site_growth *growth, uint32_t site, hf_scale scale, double *error_out)
{
    if (hf_site_growth_span(growth) == 0)
        return 0;
    const hf_site_levels *levels = &growth->sites.items[site];
    uint64_t early = levels->lows[growth->current / 2];
    uint64_t late = HF_MIN(levels->lows[growth->current - 1], levels->lows[growth->current]);

    /* The blocks that are in both add nothing to the error. */
    uint64_t common = 0;
    for (size_t index = 0; index < growth->current / 2; index++)
        common += levels->by_birth[index];
    *error_out = hf_scale_error(scale, early + late - 2 * HF_MIN(common, HF_MIN(early, late)));
    return (double)late > (double)early + LEAST_ERRORS * *error_out ? late - early : 0;
}
