/* What a reader streams to an analysis.
 *
 * Times are nanoseconds since the profile's start. Events of one kind of data (allocations with their promotions and
 * collections, or censuses, either with marks and gauges; CPU samples; the timeline) arrive in time order, with all
 * processes and domains merged. An event and what it points to last only for the call. */
#ifndef HF_MODEL_EVENTS_H
#define HF_MODEL_EVENTS_H

#include "model/code.h"
#include "model/survey.h"

/* Locations, outermost caller first. */
typedef struct {
    const hf_location_id *locations;
    uint32_t depth;
    uint32_t shared; /* at least this many leading locations equal those of the previous event of this type */
} hf_stack;

typedef enum {
    HF_HEAP_MINOR,
    HF_HEAP_MAJOR,
    HF_HEAP_EXTERNAL,
    HF_HEAP_NATIVE, /* from malloc or mmap: only for a sink that `is_native` */
} hf_heap_kind;

static inline const char *hf_heap_kind_name(hf_heap_kind heap)
{
    static const char *const names[] = {"minor", "major", "external", "native"};
    return names[heap];
}

/* A sampled block. It stands for samples * hf_profile_bytes_per_sample bytes, or a native one for
 * samples * hf_profile_native_bytes_per_sample. */
typedef struct {
    uint64_t time;
    uint64_t id;    /* unique in the profile, and the same at every reading; not dense */
    uint64_t words; /* without the header */
    uint64_t samples;
    uint32_t process; /* index into the profile's processes */
    uint32_t domain;
    hf_heap_kind heap;
    bool carried; /* from an earlier part of a rotated recording: it is live, but was not allocated in this one */
    hf_stack stack;
} hf_allocation;

/* A promotion or a collection. In a damaged file the allocation may never have been delivered. */
typedef struct {
    uint64_t time;
    uint64_t id;
    uint32_t process;
} hf_block_event;

typedef struct {
    uint64_t bytes;
    hf_stack stack; /* shares nothing */
} hf_band;

/* All that is in the heap of process 0, by band. It stands until the next census. */
typedef struct {
    uint64_t time;
    const hf_band *bands;
    size_t band_count;
} hf_census;

/* Sizes of one process, in bytes; 0 where unknown. */
typedef struct {
    uint64_t time;
    uint32_t process;
    uint64_t heap_bytes;
    uint64_t resident_bytes;
} hf_gauge;

typedef struct {
    uint64_t time;
    uint64_t samples;
    uint32_t process;
    uint32_t thread; /* index into the profile's threads */
    bool complete;   /* otherwise the stack starts with HF_NAME_INCOMPLETE */
    hf_stack stack;
} hf_cpu_sample;

struct hf_timeline_event;

/* A callback that is NULL is not called, and the reader skips what work it can. An error ends the reading. */
typedef struct {
    void *context;
    bool skip_stacks; /* stacks may arrive empty */
    bool is_native;   /* allocations and collections are C's, not the language's; only if the profile has those */
    hf_error *(*allocation)(void *context, const hf_allocation *allocation);
    hf_error *(*promotion)(void *context, const hf_block_event *event);
    hf_error *(*collection)(void *context, const hf_block_event *event);
    hf_error *(*census)(void *context, const hf_census *census);
    hf_error *(*gauge)(void *context, const hf_gauge *gauge);
    hf_error *(*survey)(void *context, const hf_survey *survey);

    /* The process ended or was replaced at `time`, and the profile goes on: its blocks no longer count towards the peak
     * or a later time. The moment `end` still has them, unless the process was replaced: it shows what each process
     * held when it ended. Not sent for the process that ends last. */
    hf_error *(*process_end)(void *context, uint32_t process, uint64_t time);
    hf_error *(*cpu_sample)(void *context, const hf_cpu_sample *sample);
    hf_error *(*timeline)(void *context, const struct hf_timeline_event *event);
} hf_sink;

#endif
