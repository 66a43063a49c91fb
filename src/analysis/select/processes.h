/* The processes that `--process` picks. A zeroed set holds all of them. */
#ifndef HF_ANALYSIS_SELECT_PROCESSES_H
#define HF_ANALYSIS_SELECT_PROCESSES_H

#include "base/settings.h"
#include "base/units.h"
#include "model/source.h"

typedef struct {
    bool *chosen; /* by process; NULL for all */
    size_t count;
} hf_process_set;

/* Each `process` setting is a pid, PID#N for the Nth program that ran under it, or a pattern for the executable. One
 * that picks nothing is an error. */
hf_error *hf_process_set_parse(const hf_settings *settings, const hf_source *source, hf_process_set *set) HF_MUST_USE;
void hf_process_set_deinit(hf_process_set *set);

/* The setting that picks this process and no other. */
hf_short_text hf_process_selector(const hf_profile *profile, uint32_t process);

/* NULL is the set of all. */
static inline bool hf_process_set_has(const hf_process_set *set, uint32_t process)
{
    return !set || !set->chosen || (process < set->count && set->chosen[process]);
}

/* Whether the moment `end` has what the process still held: not if it was replaced by exec, unless it was chosen. */
static inline bool hf_process_counts_at_end(const hf_profile *profile, const hf_process_set *set, uint32_t process)
{
    return (set && set->chosen) || process >= profile->processes.count || !profile->processes.items[process].replaced;
}

#endif
