/* A counter's readings, with the least and the greatest of any stretch of them at hand. A zeroed counter is empty. */
#ifndef HF_ANALYSIS_TIMELINE_COUNTER_H
#define HF_ANALYSIS_TIMELINE_COUNTER_H

#include "analysis/timeline/track.h"

#define HF_NO_LANE UINT32_MAX

enum {
    HF_COUNTER_LEVELS = 10
};

typedef struct {
    double least;
    double greatest;
} hf_extremes;

typedef struct {
    hf_string_id name;
    uint32_t process;
    uint32_t lane; /* of a runtime's counter; otherwise HF_NO_LANE */
    hf_track readings;
    hf_vector(hf_extremes) levels[HF_COUNTER_LEVELS]; /* of each 8, 64, 512... readings */
} hf_counter;

/* The readings of one cell. */
typedef struct {
    uint64_t time; /* of the first */
    double last;
    hf_extremes extremes;
} hf_counter_step;

typedef hf_vector(hf_counter_step) hf_counter_steps;

void hf_counter_deinit(hf_counter *counter);

/* Call after the last reading. */
hf_error *hf_counter_index(hf_counter *counter) HF_MUST_USE;

/* Of the readings from `first` up to but not including `end`, of which there must be some. */
hf_extremes hf_counter_extremes(const hf_counter *counter, size_t first, size_t end);

/* Appends the last reading before the grid and a step for each cell with readings; stops at over `limit` steps. */
hf_error *hf_counter_summarise(const hf_counter *counter, hf_time_grid grid, size_t limit,
                               hf_counter_steps *steps) HF_MUST_USE;

#endif
