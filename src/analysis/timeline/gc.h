/* Pauses and GC time, from a timeline. Times are nanoseconds, and every figure is exact for the events that are there.
 */
#ifndef HF_ANALYSIS_TIMELINE_GC_H
#define HF_ANALYSIS_TIMELINE_GC_H

#include "analysis/select/processes.h"

typedef struct {
    uint32_t process;
    uint64_t pid;
    uint32_t number;
    uint64_t elapsed; /* from its first event to its last, less the gaps and the time between two domains of one slot */
    uint64_t gc_time; /* in pauses */
    uint64_t
        helping_time; /* in other domains' collections while it was blocked or about to collect; no pause to olly */
    uint64_t pauses;
    uint64_t longest;
    uint64_t gaps;
    bool is_collector; /* GHC's concurrent one, whose pauses are its synchronisations with the program */
} hf_gc_lane;

/* Phases nest, so their times overlap. */
typedef struct {
    const char *name;
    hf_string_id order; /* among those of equal time */
    uint64_t count;
    uint64_t time;
    uint64_t longest;
} hf_gc_phase;

typedef struct {
    uint64_t start;
    uint64_t length;
    uint64_t pid;
    uint32_t lane;
    const char *phase;
    bool is_own; /* the recorder caused it, for a snapshot or a collection */
} hf_gc_pause;

/* Zeroed but for the first four fields, it is empty. It borrows nothing from its files. */
typedef struct {
    /* In a sum, lanes are matched by number alone, and pauses are counted by their three leading digits, so that memory
     * does not grow with the files. */
    bool is_sum;
    size_t phase_limit; /* of the text */
    size_t pause_offset;
    size_t pause_limit;

    size_t file_count;
    bool has_many_processes;
    uint64_t duration;
    hf_gc_lane total;              /* summed over the lanes that run the program */
    hf_vector(hf_gc_lane) lanes;   /* by process and number */
    hf_vector(hf_gc_phase) phases; /* the most time first */
    hf_u64_vector pauses;          /* their distinct lengths, the shortest first */
    uint64_t allocated_bytes;      /* in the minor heaps; 0 where the runtime does not say */
    uint64_t promoted_bytes;
    bool knows_promoted;

    /* The longest first, as far as the offset and the limit reach. A sum has none, as its files have no common clock.
     */
    hf_vector(hf_gc_pause) longest;
    uint64_t own_stops; /* in which the recorder held the program up, in pauses or outside them */
    uint64_t own_time;

    hf_strings phase_names;
    hf_map lane_by_number;
    hf_map pauses_by_length;
} hf_gc_stats;

/* `processes` may be NULL. */
hf_error *hf_gc_stats_add(hf_gc_stats *stats, hf_source *source, const hf_process_set *processes) HF_MUST_USE;

/* Sorts the lanes, phases and pauses, and works out `total`. Nothing can be added afterwards. */
hf_error *hf_gc_stats_finish(hf_gc_stats *stats) HF_MUST_USE;
void hf_gc_stats_deinit(hf_gc_stats *stats);

/* The shortest pause that at least this many millionths of all pauses do not exceed; 0 if there are none. */
uint64_t hf_gc_percentile(const hf_gc_stats *stats, uint32_t millionths);

#endif
