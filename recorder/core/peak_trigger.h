/* Decides when a heap is worth another try at its peak.
 *
 * Nobody knows the peak until it is past, so the recorder walks a growing heap again and again and keeps the largest
 * result. A walk costs as much as a few collections, so tries are judged by live data and paid for from a budget.
 *
 * LIVE DATA. Samples count garbage until a collection finds it, which in a steady heap is as much again as is live. So
 * there are two figures. The ceiling is the most that can be live. The likely size assumes that what is added replaces
 * what dies in the proportion of the latest major cycle. Each walk corrects both.
 *
 * THE BUDGET is a share of the program's CPU time, and a grace for short runs. The share alone pays for fine steps, and
 * both for coarser ones. Two things may go beyond it, each up to a larger share: a level that lasts, and a heap that
 * has become several times what was last found.
 *
 * Sizes are in bytes, of the long-lived heap only, and times in seconds. A zeroed trigger has seen nothing. */
#ifndef HF_RECORDER_CORE_PEAK_TRIGGER_H
#define HF_RECORDER_CORE_PEAK_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

/* Where a figure stood when it last rose by a notable step. */
typedef struct {
    double level;
    double time;
} hf_rise;

typedef struct {
    double size;   /* by the samples */
    double unseen; /* what the latest walk found beyond that */
    double ceiling;
    double likely;
    double mortality; /* from 0 to 1 */
    bool is_measured; /* a collector counts the live data, so that walks correct nothing */

    uint64_t cycles;
    double added_in_cycle;
    double freed_in_cycle;
    double added_in_all;
    hf_rise likely_rise;
    hf_rise added_rise;

    double best;            /* the most that a try has found */
    double best_chosen;     /* the same, at moments that the program chose */
    double highest_ceiling; /* at a try */
    double false_alarm;     /* the greatest likely size at a try that found no more than before */
    bool has_tried;

    struct {
        bool is_pending;
        bool is_chosen;
        double size;
        double likely;
        double added_since;
        double added_outside_since; /* the part of that which is memory outside the heap */
        double live;                /* this and the cost are those of the latest try that has ended */
        double cost;
    } latest;

    double cpu_time; /* the process's, which the caller keeps up to date */
    double spent;
    double wasted; /* on tries that found no more than an earlier one */
} hf_peak_trigger;

void hf_peak_trigger_add(hf_peak_trigger *trigger, double bytes);
void hf_peak_trigger_remove(hf_peak_trigger *trigger, double bytes);

/* The collector has completed this many major cycles, and their dead blocks have been removed. */
void hf_peak_trigger_count_cycles(hf_peak_trigger *trigger, uint64_t cycles);

/* Instead of those three, for a collector that measures. Only after a major collection is the size all live. */
void hf_peak_trigger_measure(hf_peak_trigger *trigger, double bytes, bool is_live);

/* False while no passing of time could make a try due. */
bool hf_peak_trigger_is_near(const hf_peak_trigger *trigger);

/* `now` counts from the start of the process. While a try is pending, true means that it is worth waiting for. */
bool hf_peak_trigger_is_due(hf_peak_trigger *trigger, double now);

/* For a mark or the end, where much less growth is enough, since the program has chosen the moment. */
bool hf_peak_trigger_is_due_closely(const hf_peak_trigger *trigger);

/* A try that fails ends with a `live` of 0. */
void hf_peak_trigger_begin_try(hf_peak_trigger *trigger, bool is_chosen);
void hf_peak_trigger_end_try(hf_peak_trigger *trigger, double live, double cost);

/* A fork has a budget and a clock of its own, and only what it adds can make a peak. */
void hf_peak_trigger_fork(hf_peak_trigger *trigger);

#endif
