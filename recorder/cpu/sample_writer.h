/* Moves samples from the queue into the session. Everything here needs the platform's lock. */
#ifndef HF_RECORDER_CPU_SAMPLE_WRITER_H
#define HF_RECORDER_CPU_SAMPLE_WRITER_H

#include "recording/event_writer.h"

/* Gives the session's writer, or NULL if this process has had no sample or can write no more. */
hf_event_writer *hf_sample_writer_drain(void);

/* On the writer's own thread, whose CPU time it records as overhead. */
void hf_sample_writer_tick(void);

/* Forgets what was the parent's. */
void hf_sample_writer_forked(void);

#endif
