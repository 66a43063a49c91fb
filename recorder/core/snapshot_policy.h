/* When the recorder takes snapshots and where they are written, whatever the language. */
#ifndef HF_RECORDER_CORE_SNAPSHOT_POLICY_H
#define HF_RECORDER_CORE_SNAPSHOT_POLICY_H

#include "core/snapshot_job.h"
#include "recording/options.h"

/* The language's share: `take` stops the world unless it is stopped, and then calls hf_snapshot_job_run. */
void hf_policy_start(const hf_snapshot_schedule *schedule, double sample_rate, void (*take)(hf_snapshot_job *job));

/* These follow the heap's size, with the lock held: by samples, or by what a collector has measured. The first says
 * whether a snapshot may be due. */
bool hf_policy_on_allocation(uint64_t id, const hf_sampled_block *block, uint64_t time);
void hf_policy_on_promotion(uint64_t id);
void hf_policy_on_collection(uint64_t id, bool from_major_heap);
void hf_policy_on_major_cycles(uint64_t count);
void hf_policy_on_heap_bytes(uint64_t bytes, bool is_all_live);
bool hf_policy_is_due(uint64_t time);

/* Any thread, without the lock. While it is false, no try at the peak can become due by waiting. */
bool hf_policy_is_near_peak(void);

/* Without the lock, some dozens of times a second while the program allocates. It may wait for a copy. */
void hf_policy_tend(void);

/* These run without the lock, where `take` can. The first takes what is due. A mark or the end may be the peak. */
void hf_policy_at_safe_point(const void *context);
void hf_policy_after_waiting(const void *context);
void hf_policy_at_mark(const void *context);
void hf_policy_before_exec(const void *context);
void hf_policy_at_end(const void *context);
void hf_policy_take_named(hf_slice name, const void *context);
void hf_policy_take_requested(hf_slice name, bool keeps_contents, const void *context, hf_snapshot_outcome *outcome);

/* A program that is told to stop gets an exit snapshot, unless its schedule is empty. The second is for a signal that
 * will kill it. The third is for one that it handles: that snapshot lies beside the recording, as a peak does, and
 * counts only if the process's end gives no other. */
bool hf_policy_wants_any(void);
void hf_policy_at_signal(const void *context);
void hf_policy_take_in_reserve(const void *context, hf_snapshot_outcome *outcome);

/* For an end that allows no walk. If a snapshot is missed, it says so and gives `cause`, unless that is NULL. */
void hf_policy_miss_end(const char *cause);

/* Waits for the copies and moves the peak into the recording. It does not call `take`. */
void hf_policy_complete_recording(void);

#endif
