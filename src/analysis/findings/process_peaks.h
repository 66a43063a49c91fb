/* How large each process of a file became, by its snapshots and by its samples. */
#ifndef HF_ANALYSIS_FINDINGS_PROCESS_PEAKS_H
#define HF_ANALYSIS_FINDINGS_PROCESS_PEAKS_H

#include "analysis/stacks/selection.h"

typedef struct {
    uint32_t process;
    const hf_snapshot_entry *largest; /* NULL if it has no snapshot */

    /* Of allocations, which count until they are collected. */
    uint64_t peak_samples;
    uint64_t peak_time;
    uint64_t samples_at_largest;

    double bytes; /* of the largest snapshot or, without one, of the peak's samples */
} hf_process_peak;

typedef hf_vector(hf_process_peak) hf_process_peaks;

/* Of the processes that the settings choose, largest first. The settings hold no other filter. */
hf_error *hf_process_peaks_compute(hf_samples *samples, const hf_settings *settings,
                                   hf_process_peaks *peaks) HF_MUST_USE;

/* Whether the samples rose so far above their level at the largest snapshot that it may have missed the peak.
 * The minor heaps, of that many bytes, can be full of garbage. */
bool hf_process_peak_was_missed(const hf_profile *profile, const hf_process_peak *peak, uint64_t minor_heaps);

#endif
