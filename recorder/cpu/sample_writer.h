/* Moves samples from the queue into the recording, as an observer of this process. Everything but `open` needs the
 * platform's lock. A process appears with its first sample, so a fork that only calls exec leaves no trace. */
#ifndef HF_RECORDER_CPU_SAMPLE_WRITER_H
#define HF_RECORDER_CPU_SAMPLE_WRITER_H

#include "base/error.h"

hf_error *hf_sample_writer_open(const char *path) HF_MUST_USE;

/* On the writer's own thread, whose CPU time it records as overhead. */
void hf_sample_writer_tick(void);

/* Writes the rest and the end. Later calls do nothing. */
void hf_sample_writer_finish(void);

/* Forgets what was the parent's. */
void hf_sample_writer_forked(void);

#endif
