/* Writes a trace in format 2, which every release of memtrace reads.
 *
 * It takes no lock and reads no clock: the caller serialises calls and passes microseconds since the Unix epoch, which
 * are made to never go backwards. Once memory runs out or the output fails, every call does nothing. */
#ifndef HF_MEMTRACE_WRITER_H
#define HF_MEMTRACE_WRITER_H

#include "recording/event_writer.h"

enum {
    /* An event has to fit in a packet even if all of its stack is new. A deeper stack loses its middle. */
    HF_MEMTRACE_MAX_WRITTEN_DEPTH = 3072
};

typedef struct hf_memtrace_writer hf_memtrace_writer;

/* Given one whole packet at a time. False if it could not be written. */
typedef struct {
    bool (*append)(void *context, const uint8_t *packet, size_t length);
    void *context;
} hf_memtrace_output;

/* Writes the description at once: its rate, word size, pid, executable, host, GC settings and context, with `unix_ns`
 * as the start time. NULL when memory runs out. Destroy accepts NULL and does not flush. */
hf_memtrace_writer *hf_memtrace_writer_create(hf_memtrace_output output, hf_code_resolver resolver,
                                              const hf_process_description *process);
void hf_memtrace_writer_destroy(hf_memtrace_writer *writer);

/* These three are buffered. An allocation returns its id; they count from 0. The format has no room for the block's
 * domain. The promotion or collection of an id that was not given out is ignored. So is the promotion of an external
 * block, which happens to a custom block's memory but stops memtrace's tools on an assertion. */
uint64_t hf_memtrace_writer_allocation(hf_memtrace_writer *writer, uint64_t time, const hf_sampled_block *block);
void hf_memtrace_writer_promotion(hf_memtrace_writer *writer, uint64_t time, uint64_t id);
void hf_memtrace_writer_collection(hf_memtrace_writer *writer, uint64_t time, uint64_t id);

/* Never calls the resolver, so any thread may flush. */
void hf_memtrace_writer_flush(hf_memtrace_writer *writer);

bool hf_memtrace_writer_failed(const hf_memtrace_writer *writer);

#endif
