/* Budgets, each with a verdict and, if it fails, the report that explains why. docs/check.md describes them. */
#ifndef HF_RENDER_CHECK_CHECK_H
#define HF_RENDER_CHECK_CHECK_H

#include "analysis/heap/node_set.h"
#include "render/json.h"
#include "render/text.h"

typedef struct {
    const hf_settings *settings; /* `at`, `process`, and the filters on frames */
    const char *file;            /* the one being checked */
    json_t *verdicts;            /* if NULL, they go to `text` */
    hf_text text;
    size_t count;
    size_t failures;
    bool is_explained; /* the latest verdict */
} hf_checks;

typedef struct {
    const char *name;    /* of its flag */
    const char *subject; /* what was measured, in words */
    double bytes;
    double error; /* at 95% confidence */
    double budget;
    bool exact;
} hf_verdict;

static inline bool hf_verdict_passes(const hf_verdict *verdict)
{
    return verdict->bytes <= verdict->budget;
}

void hf_checks_add(hf_checks *checks, const hf_verdict *verdict);

/* Takes over `report`, where NULL means that memory ran out, for the latest verdict. */
hf_error *hf_checks_explain(hf_checks *checks, json_t *report) HF_MUST_USE;

/* Appends the settings that choose processes and stacks, and then `at` unless it is NULL. */
hf_error *hf_checks_selection(const hf_checks *checks, const char *at, hf_settings *settings) HF_MUST_USE;

/* hf_node_set_match, with a warning if the pattern may be misspelt. */
hf_error *hf_checks_match(hf_heap *heap, const char *pattern, hf_node_set *set) HF_MUST_USE;
void hf_checks_warn_if_incomplete(const hf_heap *heap, const char *pattern, const hf_node_set *set);

typedef struct {
    hf_source *baseline;
    double bytes;
    double percent;
} hf_allowed_growth;

/* From samples: all that was allocated if `at` is NULL, and otherwise what is live then. */
hf_error *hf_check_samples(hf_checks *checks, hf_source *source, const char *at, uint64_t budget) HF_MUST_USE;
hf_error *hf_check_sampled_growth(hf_checks *checks, hf_source *source, const char *at,
                                  hf_allowed_growth allowed) HF_MUST_USE;

/* From snapshots. `from` may be NULL. */
hf_error *hf_check_heap_size(hf_checks *checks, hf_heap *heap, uint64_t budget) HF_MUST_USE;
hf_error *hf_check_heap_growth(hf_checks *checks, hf_source *source, hf_allowed_growth allowed) HF_MUST_USE;
hf_error *hf_check_retained(hf_checks *checks, hf_heap *heap, const char *pattern, uint64_t budget) HF_MUST_USE;
hf_error *hf_check_unreachable(hf_checks *checks, hf_heap *heap, const char *pattern, const char *from) HF_MUST_USE;

#endif
