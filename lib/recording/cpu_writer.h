/* Writes CPU samples, through an event writer that observes HF_CHUNKS_CPU. */
#ifndef HF_RECORDING_CPU_WRITER_H
#define HF_RECORDING_CPU_WRITER_H

#include "recording/event_writer.h"

/* Names a thread, before its first sample. */
void hf_cpu_write_thread(hf_event_writer *writer, uint64_t time, uint32_t thread, const char *name);

/* `stack` holds the resolver's keys, innermost first. One that could not be finished ends in HF_INCOMPLETE_KEY. */
void hf_cpu_write_sample(hf_event_writer *writer, uint64_t time, uint32_t thread, uint64_t samples,
                         const uintptr_t *stack, size_t depth);

#endif
