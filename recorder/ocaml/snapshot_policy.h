/* When the recorder takes snapshots, and where they are written. */
#ifndef HF_RECORDER_OCAML_SNAPSHOT_POLICY_H
#define HF_RECORDER_OCAML_SNAPSHOT_POLICY_H

#include "recording/event_writer.h"
#include "recording/options.h"

/* These follow the samples, with the platform's lock held. The first says whether a snapshot may be due. */
bool hf_policy_on_allocation(uint64_t id, const hf_sampled_block *block, uint64_t time);
void hf_policy_on_promotion(uint64_t id);
void hf_policy_on_collection(uint64_t id, bool from_major_heap);

/* The rest run without the lock, where the runtime could collect. */
void hf_policy_start(const hf_recorder_options *options);

/* Takes what is due. It runs in the callback of the allocation `id`. */
void hf_policy_at_safe_point(uint64_t id, uint64_t words);

/* A mark or the end may be the peak. */
void hf_policy_at_mark(void);
void hf_policy_at_end(void);
void hf_policy_take_named(hf_slice name);

/* Waits for the writers and moves the peak into the recording. It does not call the runtime. */
void hf_policy_complete_recording(void);

#endif
