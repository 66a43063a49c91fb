#include "analysis/series/site_trends.h"

enum {
    LAST = HF_TREND_PERIODS - 1,
    LEAST_RISES = 4,
};

/* By period, the samples of the blocks that were live at its end. A block counts at a period's end only if it also
 * outlives the next, so that garbage which awaits the collector is not taken for growth. */
typedef struct {
    uint64_t live[HF_TREND_PERIODS];
} history;

static void count_block(history *site, const hf_store *store, size_t block, uint64_t period)
{
    uint64_t end = store->end_time[block];
    for (uint64_t i = store->start_time[block] / period; i < HF_TREND_PERIODS && end / period > i + 1; i++)
        site->live[i] += store->samples[block];
}

/* The first period of the rise that lasts until the end; HF_TREND_PERIODS if there is none. Sampling may hide the rise
 * of one period. The last period cannot make a rise significant, as it alone counts blocks that are about to die. */
static size_t start_of_rise(const history *site, hf_scale scale)
{
    size_t first = HF_TREND_PERIODS;
    unsigned rises = 0;
    unsigned stalls = 0;
    for (size_t period = HF_TREND_PERIODS; period-- > 0 && stalls < 2;) {
        uint64_t before = period ? site->live[period - 1] : 0;
        if (site->live[period] < before / 2)
            break;
        if (site->live[period] > before) {
            first = period;
            rises++;
        } else {
            stalls++;
        }
    }
    if (rises < LEAST_RISES)
        return HF_TREND_PERIODS;

    /* Counting from the first period's end keeps one jump from passing for a rise, and counting from the highest level
     * before it does the same for a sawtooth. */
    uint64_t early = 0;
    for (size_t period = 0; period <= first; period++)
        early = HF_MAX(early, site->live[period]);
    uint64_t late = site->live[LAST - 1];
    double least_growth = HF_MAX(2 * hf_scale_error(scale, early + late), (double)early / 4);
    return (double)late > (double)early + least_growth ? first : HF_TREND_PERIODS;
}

static int compare_trends(const void *left_trend, const void *right_trend)
{
    const hf_site_trend *left = left_trend;
    const hf_site_trend *right = right_trend;
    int by_size = HF_COMPARE(right->final_samples, left->final_samples);
    return by_size ? by_size : strcmp(left->name, right->name);
}

static void count_blocks(const hf_store *store, uint64_t duration, bool only_kept, const hf_stack_sites *stack_sites,
                         history *sites, uint64_t *starts)
{
    uint64_t period = duration / HF_TREND_PERIODS + 1;
    for (size_t i = 0; i < HF_TREND_PERIODS; i++)
        starts[i] = i * period;
    for (size_t block = 0; block < store->count; block++) {
        if (only_kept ? store->end_time[block] == UINT64_MAX
                      : store->end_time[block] - store->start_time[block] >= period)
            count_block(&sites[hf_block_site(stack_sites, store, block)], store, block, period);
    }
}

static bool ends_census(const hf_store *store, size_t band)
{
    return band + 1 == store->count || store->start_time[band + 1] != store->start_time[band];
}

/* A census has no garbage, so each period is one census: evenly chosen ones, or all there are in the last periods. */
static void count_censuses(const hf_store *store, const hf_stack_sites *stack_sites, history *sites, uint64_t *starts)
{
    size_t count = 0;
    for (size_t band = 0; band < store->count; band++)
        count += ends_census(store, band);

    size_t used = HF_MIN(count, (size_t)HF_TREND_PERIODS);
    size_t census = 0;
    for (size_t band = 0, taken = 0; band < store->count; band++) {
        bool is_chosen = census + 1 == (taken + 1) * count / used;
        size_t period = HF_TREND_PERIODS - used + taken;
        if (is_chosen) {
            sites[hf_block_site(stack_sites, store, band)].live[period] += store->samples[band];
            starts[period] = taken ? store->start_time[band] : 0;
        }
        census += ends_census(store, band);
        taken += ends_census(store, band) && is_chosen;
    }
}

static bool is_known(const hf_site_trends *trends, const char *name)
{
    for (size_t index = 0; index < trends->rising.count; index++) {
        if (trends->rising.items[index].name == name)
            return true;
    }
    return false;
}

/* `until` is 0 for the whole run. Otherwise the sites' rise up to then counts, if their blocks stay to the end. */
static hf_error *add_rising(const hf_store *store, const history *sites, const uint64_t *starts, uint64_t until,
                            hf_site_trends *trends)
{
    const hf_labels *labels = &trends->stack_sites.labels;
    hf_scale scale = hf_scale_of(store->profile, store->measure);
    for (hf_label label = 0; label < hf_labels_count(labels); label++) {
        const history *site = &sites[label];
        const char *name = hf_label_name(labels, label);
        size_t first = start_of_rise(site, scale);
        if (first < HF_TREND_PERIODS && !is_known(trends, name))
            HF_TRY(hf_vector_push(&trends->rising, (hf_site_trend){name, starts[first], until, site->live[LAST]}));
    }
    return NULL;
}

/* A leak may stop before the run does, as when a server's clients have gone. So ever shorter starts of the run are
 * tried too, down to a part that may as well be the program's start-up. */
static hf_error *find_rising(const hf_store *store, uint64_t duration, history *sites, hf_site_trends *trends)
{
    uint64_t starts[HF_TREND_PERIODS] = {0};
    if (store->measure == HF_MEASURE_CENSUS) {
        count_censuses(store, &trends->stack_sites, sites, starts);
        return add_rising(store, sites, starts, 0, trends);
    }

    count_blocks(store, duration, false, &trends->stack_sites, sites, starts);
    HF_TRY(add_rising(store, sites, starts, 0, trends));
    uint64_t last_allocation = store->count ? store->start_time[store->count - 1] : 0;
    for (uint64_t until = HF_MIN(last_allocation, duration - duration / 5); until > last_allocation / 4;
         until -= until / 5 + 1) {
        memset(sites, 0, hf_labels_count(&trends->stack_sites.labels) * sizeof *sites);
        count_blocks(store, until, true, &trends->stack_sites, sites, starts);
        HF_TRY(add_rising(store, sites, starts, until, trends));
    }
    return NULL;
}

hf_error *hf_site_trends_compute(const hf_store *store, uint64_t duration, hf_site_trends *trends)
{
    HF_TRY(hf_stack_sites_compute(store, NULL, HF_BY_FUNCTION, &trends->stack_sites));
    history *sites = hf_array_new(history, hf_labels_count(&trends->stack_sites.labels));
    if (!sites)
        return &hf_out_of_memory;

    hf_error *error = find_rising(store, duration, sites, trends);
    hf_vector_sort(&trends->rising, compare_trends);
    hf_free(sites);
    return error;
}

void hf_site_trends_deinit(hf_site_trends *trends)
{
    hf_vector_deinit(&trends->rising);
    hf_stack_sites_deinit(&trends->stack_sites);
}
