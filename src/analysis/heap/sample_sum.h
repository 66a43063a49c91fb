/* Sums over sampled nodes, and the amounts that they stand for. */
#ifndef HF_ANALYSIS_HEAP_SAMPLE_SUM_H
#define HF_ANALYSIS_HEAP_SAMPLE_SUM_H

#include "analysis/heap/census.h"

/* A zeroed sum is empty. */
typedef struct {
    uint64_t samples;         /* in heap blocks */
    uint64_t outside_samples; /* in outside buffers */
    double outside_bytes;     /* that those stand for */
    double missed_blocks;     /* in proportion to the like blocks that were missed; a large block seldom is */
    hf_amount sampled;        /* the nodes' own sizes */
} hf_sample_sum;

hf_sample_sum hf_sample_sum_of(const hf_heap_graph *graph, const hf_node_sample *sample);
void hf_sample_sum_add(hf_sample_sum *sum, hf_sample_sum added);

/* Sets the graph's `suggested_share`. `census` is by shape. */
void hf_sample_sum_prepare(hf_heap_graph *graph, const hf_node_census *census);

/* The share of `total` that `part` has of `whole`. Outside the heap some memory cannot be sampled, so there a part is
 * never scaled up, and the shares may leave a rest. */
hf_amount hf_sample_sum_share(hf_sample_sum part, hf_sample_sum whole, hf_amount total);

/* Shares out `total` among parts of `whole`. Rounding the running sum, rather than each share, makes them add up. */
typedef struct {
    hf_sample_sum whole;
    hf_amount total;
    hf_sample_sum passed;
    hf_amount given;
} hf_running_share;

hf_amount hf_running_share_next(hf_running_share *running, hf_sample_sum part);

/* Half the width of the 95% confidence interval of that share's bytes. */
double hf_sample_sum_error(hf_sample_sum part, hf_sample_sum whole, hf_amount total);

/* The same from counts. It is not 0 for no samples. */
double hf_share_error(uint64_t samples, uint64_t all_samples, uint64_t total_bytes);

#endif
