/* Budgets, each with a verdict and the evidence that explains a failure. */
#ifndef HF_ANALYSIS_CHECK_CHECK_H
#define HF_ANALYSIS_CHECK_CHECK_H

#include "analysis/heap/diff.h"
#include "analysis/heap/paths.h"
#include "analysis/process/peak.h"
#include "analysis/stacks/sampled_diff.h"

/* How a pointer leads to one of the blocks that should not be reachable. */
typedef struct {
    size_t blocks;
    hf_root_label root;
    hf_vector(hf_step) steps;
} hf_witness;

typedef struct {
    const char *name;    /* of its flag */
    const char *subject; /* what was measured, in words */
    double bytes;
    double error; /* at 95% confidence */
    double budget;
    bool exact;
    const char *doubt; /* why a figure within the budget does not settle it, and what to record; or NULL */

    /* A broken budget has one of these. */
    const hf_call_tree *stacks;
    const hf_sampled_diff *sampled_growth;
    const hf_heap_diff *heap_growth;
    const hf_paths *paths;
    const hf_witness *witness;
    const hf_process_parts *parts;
} hf_verdict;

static inline bool hf_verdict_is_broken(const hf_verdict *verdict)
{
    return verdict->bytes > verdict->budget;
}

static inline bool hf_verdict_passes(const hf_verdict *verdict)
{
    return !hf_verdict_is_broken(verdict) && !verdict->doubt;
}

typedef struct {
    const char *selector;
    uint64_t bytes;
} hf_set_budget;

typedef hf_vector(hf_set_budget) hf_set_budgets;

typedef struct {
    const hf_settings *settings;
    hf_error *(*report)(void *context, const hf_verdict *verdict); /* which lasts only during the call */
    void *context;
    hf_source *baseline; /* if the settings name one */

    /* From the settings. */
    uint64_t peak;
    uint64_t resident;
    uint64_t allocated;
    hf_set_budgets retained;
    hf_set_budgets owned;
    uint64_t growth_bytes;
    double growth_percent;
    hf_arena texts;
} hf_checks;

hf_error *hf_checks_parse(hf_checks *checks) HF_MUST_USE;
void hf_checks_deinit(hf_checks *checks);

/* Holds a file to every budget, by those of the functions below that suit it. */
hf_error *hf_checks_run(hf_checks *checks, hf_source *source) HF_MUST_USE;

static inline double hf_allowed_growth(const hf_checks *checks, double old_bytes)
{
    return (double)checks->growth_bytes + old_bytes * checks->growth_percent / 100;
}

/* From samples: all that was allocated if `at` is NULL, and otherwise what is live then. */
hf_error *hf_check_samples(hf_checks *checks, hf_source *source, const char *at, uint64_t budget) HF_MUST_USE;
hf_error *hf_check_sampled_growth(hf_checks *checks, hf_source *source, const char *at) HF_MUST_USE;

/* The samples' peak, if they show that the heap's process was over the budget at another time than the snapshot's; and
 * otherwise 0. */
hf_error *hf_check_missed_peak(const hf_checks *checks, const hf_heap *heap, double *bytes_out) HF_MUST_USE;

/* From the system's high-water mark, for each process alone. */
hf_error *hf_check_resident(hf_checks *checks, hf_source *source) HF_MUST_USE;

/* Warns if a process had more outside its heap than --max-peak allows, although that budget held. */
hf_error *hf_check_beyond_peak(hf_checks *checks, hf_source *source) HF_MUST_USE;

/* From snapshots. `from` may be NULL. */
hf_error *hf_check_heap_size(hf_checks *checks, hf_heap *heap) HF_MUST_USE;
hf_error *hf_check_heap_growth(hf_checks *checks, hf_source *source) HF_MUST_USE;
hf_error *hf_check_retained(hf_checks *checks, hf_heap *heap, hf_set_budget budget) HF_MUST_USE;
hf_error *hf_check_owned(hf_checks *checks, hf_heap *heap, hf_set_budget budget) HF_MUST_USE;
hf_error *hf_check_unreachable(hf_checks *checks, hf_heap *heap, const char *selector, const char *from) HF_MUST_USE;

#endif
