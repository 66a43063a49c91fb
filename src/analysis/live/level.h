/* Figures over time, in constant memory. Times are nanoseconds of one clock. Zeroed ones are empty. */
#ifndef HF_ANALYSIS_LIVE_LEVEL_H
#define HF_ANALYSIS_LIVE_LEVEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HF_LEVEL_POINTS = 512,
    HF_FLOW_STEPS = 128,
};

typedef struct {
    uint64_t bytes;
    bool is_known;
} hf_level_point;

/* A size since it was first set: the most that it was in each of some steps, which double in length. */
typedef struct {
    hf_level_point now;
    uint64_t start;
    uint64_t step; /* 0 until it has begun */
    size_t current;
    hf_level_point points[HF_LEVEL_POINTS];
} hf_level;

/* What was set last stands until then. An earlier time does nothing. */
void hf_level_advance(hf_level *level, uint64_t time);
void hf_level_set(hf_level *level, hf_level_point point);

/* The most that it was between two times. */
hf_level_point hf_level_between(const hf_level *level, uint64_t from, uint64_t to);

#define HF_FLOW_STEP UINT64_C(100000000)

/* The amounts of the last few seconds, which may come in any order. */
typedef struct {
    uint64_t steps[HF_FLOW_STEPS]; /* which each amount is of */
    double amounts[HF_FLOW_STEPS];
} hf_flow;

void hf_flow_add(hf_flow *flow, uint64_t time, double amount);

/* Of the steps that have some of the time from `from` up to `to`. */
double hf_flow_sum(const hf_flow *flow, uint64_t from, uint64_t to);

#endif
