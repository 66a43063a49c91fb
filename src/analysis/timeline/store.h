/* A whole timeline in memory, laid out in rows and indexed for screen-sized questions (view.h).
 *
 * Each task is a line. So is each span in a task, which is entered among the tasks as an object. A continuation, such
 * as a bind, is drawn only from when it first runs: until then the promise that it waits for stands for it. */
#ifndef HF_ANALYSIS_TIMELINE_STORE_H
#define HF_ANALYSIS_TIMELINE_STORE_H

#include "analysis/timeline/bands.h"
#include "analysis/timeline/counter.h"
#include "analysis/timeline/lanes.h"
#include "analysis/timeline/totals.h"

typedef struct {
    uint32_t row;
    uint32_t last_cause; /* the last arrow that woke or ended the task, from 1 */
    uint32_t last_wait;  /* in `waits`, from 1 */
    uint16_t waits;      /* that no read has ended yet; a join has several */
    bool is_span : 1;
    bool is_dormant : 1; /* a continuation that has not run */
    bool starts_late : 1;
    bool is_unresolved : 1;
} hf_line;

typedef struct {
    hf_task_index awaited;
    uint32_t earlier; /* of the same task, from 1 */
} hf_wait;

typedef struct {
    hf_source *source;
    hf_timeline_totals totals;
    uint64_t end_time;

    hf_tasks tasks;
    hf_vector(hf_line) lines; /* by task */
    hf_vector(hf_wait) waits;
    hf_track late_starts;
    hf_track arrows; /* each at the time when it reaches its task */
    hf_track notes;  /* in tasks; later labels too */

    uint32_t row_count;
    unsigned levels;
    hf_u32_vector first_rows; /* by process */
    hf_bands rows;
    hf_bands failures;
    hf_bands unresolved;

    hf_vector(hf_lane_history) lanes; /* by process, then by number */
    hf_vector(hf_counter) counters;
} hf_timeline;

/* The timeline borrows the source. */
hf_error *hf_timeline_load(hf_source *source, hf_timeline *timeline) HF_MUST_USE;
void hf_timeline_deinit(hf_timeline *timeline);

static inline const hf_task *hf_timeline_task(const hf_timeline *timeline, hf_task_index index)
{
    return &timeline->tasks.tasks.items[index];
}

/* When an arrow leaves its source: a result is read some time after it is ready. */
static inline uint64_t hf_arrow_departure(const hf_timeline *timeline, const hf_track_item *arrow)
{
    bool is_read = arrow->name == HF_TIMELINE_READ;
    return is_read ? HF_MIN(hf_timeline_task(timeline, arrow->arrow.source)->end, arrow->start) : arrow->start;
}

#endif
