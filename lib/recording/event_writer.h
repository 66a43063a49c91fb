/* Writes one process's description, marks, gauges and allocation events as chunks.
 *
 * It takes no lock and reads no clock: the caller serialises calls and passes monotonic nanoseconds. Time is made to
 * never go backwards, and an event after a mark is made later than the mark. Once memory runs out or the output
 * fails, `failed` is set and every call does nothing. */
#ifndef HF_RECORDING_EVENT_WRITER_H
#define HF_RECORDING_EVENT_WRITER_H

#include "recording/code_writer.h"

/* A text may be NULL. */
typedef struct {
    uint64_t pid;
    uint64_t parent_pid;
    uint64_t forked_from; /* the `process` of the recorded image that this is a fork of, or 0 */
    uint64_t first_id;    /* of its first allocation: a fork goes on from its parent's `next_id` */
    uint64_t unix_ns;     /* the wall clock now */
    double sample_rate;   /* 0 if allocations are not sampled */
    unsigned word_size;   /* in bits */
    const char *executable;
    const char *command_line;
    const char *host;
    const char *runtime;
    const char *gc_settings;
    const char *context;

    /* 0 for a process's own writer. An observer adds one other stream to the process with its pid and executable, under
     * a `process` number of its own, from inside or outside: HF_CHUNKS_CPU, HF_CHUNKS_TIMELINE, HF_CHUNKS_RINGS or
     * HF_CHUNKS_NATIVE. */
    unsigned observes;
    uint64_t cpu_period_ns;
    bool samples_independently; /* of every other process, and each of its domains too */
    double native_rate;         /* of an observer of C's allocations */
} hf_process_description;

/* This process, now, without its parent. The texts last until the next call, so callers take turns. */
hf_process_description hf_describe_own_process(void);

typedef struct {
    uint64_t words; /* without the header */
    uint64_t samples;
    unsigned heap; /* 0 minor, 1 major, 2 external */
    unsigned domain;
    const uintptr_t *stack; /* the resolver's keys, innermost first, as the runtime gives them */
    size_t depth;           /* any: past HF_MAX_STACK_DEPTH the middle is left out */
} hf_sampled_block;

typedef struct {
    hf_chunk_output output;
    hf_code_writer code;
    hf_buffer chunk; /* events that are not yet written */
    uint64_t chunk_time;
    uint64_t last_time;
    uint64_t earliest_time;
    uint64_t first_id;
    uint64_t next_id;
    uint16_t code_type; /* the type of its events is the next */
    uint32_t sequence;
    unsigned domain;
    uintptr_t *previous_stack; /* outermost first */
    size_t previous_depth;
    bool has_numbers_as_keys;
    bool failed;
} hf_event_writer;

/* Writes the process's description at once. Deinit does not flush, so a forked child can drop its parent's writer. */
void hf_event_writer_init(hf_event_writer *writer, hf_chunk_output output, hf_code_resolver resolver, uint64_t time,
                          const hf_process_description *process);
void hf_event_writer_deinit(hf_event_writer *writer);

/* For rotation, which goes on in a new file with a stream that another writer began. The first changes the chunk of
 * its description to say so. The second starts a writer of allocation events, whose keys are the stream's numbers. The
 * third writes a block that is still live; ids must ascend. */
void hf_description_continue(hf_buffer *chunk, uint64_t elapsed_ns);
void hf_event_writer_resume(hf_event_writer *writer, hf_chunk_output output, unsigned code_type);
void hf_event_writer_carried(hf_event_writer *writer, uint64_t time, uint64_t id, const hf_sampled_block *block);

/* These four are buffered, and flush by themselves when the buffer is full. An allocation returns its id. The
 * promotion or collection of a block from before `first_id` is ignored. */
uint64_t hf_event_writer_allocation(hf_event_writer *writer, uint64_t time, const hf_sampled_block *block);
void hf_event_writer_promotion(hf_event_writer *writer, uint64_t time, uint64_t id);
void hf_event_writer_collection(hf_event_writer *writer, uint64_t time, uint64_t id);
void hf_event_writer_gauge(hf_event_writer *writer, uint64_t time, uint64_t heap_bytes, uint64_t resident_bytes);

/* Never calls the resolver, so any thread may flush. */
void hf_event_writer_flush(hf_event_writer *writer);

/* Flushes, and returns a time from `time` on that no earlier event follows and every later event does: the time to
 * give a snapshot. */
uint64_t hf_event_writer_boundary(hf_event_writer *writer, uint64_t time);

/* Lets events have the time of a boundary after all, unless one has been written since. */
void hf_event_writer_reopen_boundary(hf_event_writer *writer, uint64_t time);

/* These flush. A note is a warning that readers show. A process without an end was killed, replaced by exec
 * or is still running. */
void hf_event_writer_mark(hf_event_writer *writer, uint64_t time, hf_slice name);
void hf_event_writer_note(hf_event_writer *writer, uint64_t time, const char *text);
void hf_event_writer_gc_settings(hf_event_writer *writer, uint64_t time, const char *text);
void hf_event_writer_channel(hf_event_writer *writer, uint64_t time, const char *path);
void hf_event_writer_standby(hf_event_writer *writer, uint64_t time);
void hf_event_writer_end(hf_event_writer *writer, uint64_t time);

/* For writing the events of other streams. Get room for an event with this many locations and at most 80 other bytes,
 * or NULL, and a time that it may have; store its head, its fields and its stack; then commit it. */
uint8_t *hf_event_room(hf_event_writer *writer, uint64_t *time, size_t locations);
uint8_t *hf_event_store_head(hf_event_writer *writer, uint8_t *next, unsigned tag, uint64_t time);
uint8_t *hf_event_store_stack(hf_event_writer *writer, uint8_t *next, const uintptr_t *stack, size_t depth);
void hf_event_commit(hf_event_writer *writer, const uint8_t *end);

/* Puts `stack`, which is innermost first, in the place of `previous`, which is outermost first, and gives how many
 * outer keys stay. Of a stack deeper than `limit` it keeps `outer` keys, HF_ELIDED_KEY, and the innermost. */
size_t hf_stack_replace(uintptr_t *previous, size_t *previous_depth, const uintptr_t *stack, size_t depth, size_t limit,
                        size_t outer);

/* An event whose tag is HF_EVENT_FIRST_SIZED or more. */
void hf_event_write_sized(hf_event_writer *writer, uint64_t time, unsigned tag, const void *body, size_t length);

#endif
