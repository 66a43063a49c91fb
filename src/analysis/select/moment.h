/* A MOMENT as the user writes it: `peak`, `end`, a time, or the name of a mark or a snapshot (`NAME#2` for a repeat).
 *
 * Only the marks and snapshots of `processes`, which may be NULL, are considered. An unknown name is an
 * HF_ERROR_ABSENT that suggests the nearest. */
#ifndef HF_ANALYSIS_SELECT_MOMENT_H
#define HF_ANALYSIS_SELECT_MOMENT_H

#include "analysis/select/processes.h"
#include "base/buffer.h"

typedef enum {
    HF_MOMENT_NONE,
    HF_MOMENT_PEAK,
    HF_MOMENT_END,
    HF_MOMENT_TIME,
    HF_MOMENT_MARK,
    HF_MOMENT_SNAPSHOT,
} hf_moment_kind;

typedef struct {
    hf_moment_kind kind;
    uint64_t time; /* for a time, a mark or a snapshot */
    size_t index;  /* into the profile's marks or snapshots */
} hf_moment;

/* Of a mark or a snapshot. */
const char *hf_moment_name(const hf_profile *profile, hf_moment moment);
uint32_t hf_moment_process(const hf_profile *profile, hf_moment moment);

typedef struct {
    hf_moment moment;
    size_t repeat;     /* 1 for the first of its name */
    bool needs_number; /* the name alone would mean something else, or be ambiguous */
} hf_named_moment;

typedef hf_vector(hf_named_moment) hf_named_moments;

/* Appends the marks and snapshots together in time order, which is how repeats are counted. */
hf_error *hf_named_moments_list(const hf_profile *profile, const hf_process_set *processes,
                                hf_named_moments *list) HF_MUST_USE;

/* As --at takes it, such as "every#3". */
void hf_moment_append_spelling(const hf_profile *profile, const hf_named_moment *named, hf_buffer *text);

/* The snapshot's entry in the list of all processes. */
hf_error *hf_named_snapshot(const hf_profile *profile, size_t index, hf_named_moment *named_out) HF_MUST_USE;

/* A repeated name without a number gives the first, with a warning. */
hf_error *hf_moment_parse(const hf_source *source, const hf_process_set *processes, const char *text,
                          hf_moment *moment_out) HF_MUST_USE;

/* The index of the snapshot with the most bytes, or SIZE_MAX if those processes have none. */
size_t hf_largest_snapshot(const hf_profile *profile, const hf_process_set *processes);

/* The snapshot that `text` asks for: the largest for NULL or `peak`, the last for `end`, and for a time or a mark the
 * last one not after it. Fails, saying how to record one, if there is none. */
hf_error *hf_moment_choose_snapshot(const hf_source *source, const hf_process_set *processes, const char *text,
                                    size_t *index_out) HF_MUST_USE;

/* A place in the stream of events. Several events can have the same time, and the peak may lie between them, so the
 * allocations are also counted: the Nth has order N, and any other event has the order of the allocation after it. */
typedef struct {
    uint64_t time;
    uint64_t order; /* UINT64_MAX: after all events of this time */
} hf_instant;

#define HF_INSTANT_NEVER ((hf_instant){UINT64_MAX, UINT64_MAX})

static inline bool hf_instant_after(hf_instant later, hf_instant earlier)
{
    return later.time > earlier.time || (later.time == earlier.time && later.order > earlier.order);
}

#endif
