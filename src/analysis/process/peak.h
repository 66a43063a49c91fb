/* The largest resident size of a process, and its parts. */
#ifndef HF_ANALYSIS_PROCESS_PEAK_H
#define HF_ANALYSIS_PROCESS_PEAK_H

#include "analysis/process/parts.h"
#include "analysis/select/processes.h"

typedef struct {
    /* `resident` is the peak, or 0 if nothing is known. They are those of the reading that came nearest to it. */
    hf_process_parts parts;
    uint64_t unseen;          /* what that reading lacked of the peak; it is in "other" */
    bool is_between_readings; /* by far; the time is then that of the reading after it */

    bool is_high_water_mark; /* otherwise it is only the largest size that was read */
    bool is_final;           /* the process was followed to its end */
    uint64_t earlier;        /* a higher mark from before the file begins; or 0 */
} hf_resident_peak;

/* `snapshot`, which may be NULL, gives the parts if it is of that process and near enough to the peak. */
hf_resident_peak hf_resident_peak_of(const hf_process_history *history, uint32_t process,
                                     const hf_snapshot_sizes *snapshot);

/* Of those processes, the one that became largest. False if none has a size. */
bool hf_largest_process(const hf_process_history *history, const hf_process_set *processes, uint32_t *process_out);

#endif
