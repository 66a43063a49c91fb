/* The small facts about an input that are known once it is open, whatever its format. Events are streamed instead
 * (events.h), and snapshots are loaded one at a time (heap_graph.h). A zeroed profile is empty. */
#ifndef HF_MODEL_PROFILE_H
#define HF_MODEL_PROFILE_H

#include "model/code.h"

/* What samples with stacks can count. Each has its own events (events.h). */
typedef enum {
    HF_MEASURE_ALLOCATIONS,
    HF_MEASURE_CENSUS, /* exact: a sample is a byte */
    HF_MEASURE_CPU,
    HF_MEASURE_NATIVE, /* C's allocations */
    HF_MEASURE_COUNT,
} hf_measure;

typedef enum {
    HF_HAS_ALLOCATIONS = 1 << HF_MEASURE_ALLOCATIONS,
    HF_HAS_CENSUS = 1 << HF_MEASURE_CENSUS,
    HF_HAS_CPU = 1 << HF_MEASURE_CPU,
    HF_HAS_NATIVE = 1 << HF_MEASURE_NATIVE,
    HF_HAS_TIMELINE = 1 << HF_MEASURE_COUNT,

    /* Either says what is live at a moment. No input has both. */
    HF_HAS_MEMORY = HF_HAS_ALLOCATIONS | HF_HAS_CENSUS,
} hf_contents;

/* Texts are in the profile's `code.names`; 0 where unknown. */
typedef struct {
    uint64_t pid;
    uint64_t parent_pid;
    uint64_t start_time;
    bool replaced;      /* by exec of another recorded program */
    bool is_running;    /* and still writing to this very file */
    uint64_t local_pid; /* while it runs, its pid as seen from here, which differs across containers; or 0 */
    bool has_stood_by;  /* and sampled nothing for a while, first at `standby_time` */
    uint64_t standby_time;
    hf_string_id executable;
    hf_string_id command_line;
    hf_string_id host;
    hf_string_id runtime;     /* such as "OCaml 5.3.0 native" */
    hf_string_id gc_settings; /* as OCAMLRUNPARAM spells them */
    hf_string_id context;     /* the user's own label */
    hf_string_id channel;     /* where it listened for requests; see capture/control.h */
    uint64_t key;             /* what tags its chunks in a recording */
} hf_process;

typedef struct {
    uint32_t process;
    uint64_t id;
    hf_string_id name;
} hf_thread;

/* What is live at a mark is what is live after all events up to and including its time. */
typedef struct {
    hf_string_id name;
    uint32_t process;
    uint64_t time;
} hf_mark;

typedef struct {
    hf_string_id name;
    uint32_t process;
    uint64_t time;
    uint64_t total_blocks;
    uint64_t total_bytes;
    bool has_contents;
} hf_snapshot_entry;

typedef struct {
    uint64_t events; /* records of the input */
    uint64_t tasks;  /* promises, fibers and green threads, but not the objects that they wait on */
    uint64_t failed; /* tasks and objects; cancelled ones too */
    uint64_t unresolved;
    uint64_t lanes;
    uint64_t gaps;     /* places where events were lost */
    uint64_t duration; /* from the first event to the last */
} hf_timeline_totals;

typedef struct {
    const char *format; /* a static name, such as "memtrace" */
    unsigned format_version;
    unsigned contents;      /* hf_contents bits */
    uint64_t start_unix_ns; /* wall clock at time 0; 0 where unknown */
    double sample_rate;     /* allocation samples per word */
    double native_rate;     /* the same for C's allocations */
    unsigned word_size;     /* in bits */
    uint64_t cpu_period_ns; /* CPU time that one sample stands for; 0 where unknown */

    /* Where CPU samples have unequal weights, events count parts of a sample, and the period is that of a part. This
     * many make an average sample; 0 where all are whole. */
    double cpu_parts_per_sample;
    const char *census_bands; /* a static word for what they are, such as "type"; NULL for the code that allocated */
    bool lacks_blocks;        /* its allocations are totals by stack, which say nothing of time or of what is live */
    bool is_continued;        /* a later part of a rotated recording; only then are blocks carried */
    bool has_values;          /* of the program: some snapshot, whole or not, was taken with contents */

    hf_code code; /* grows while events and snapshots are read */
    hf_vector(hf_process) processes;
    hf_vector(hf_thread) threads;           /* may grow while events are read */
    hf_vector(hf_mark) marks;               /* in time order */
    hf_vector(hf_snapshot_entry) snapshots; /* whole ones only, in time order */

    /* Set by a reader that counts its timeline while it opens, which saves a reading. */
    bool has_timeline_totals;
    hf_timeline_totals timeline_totals;
} hf_profile;

void hf_profile_deinit(hf_profile *profile);

/* These give a zeroed one for an index that the input does not describe. */
const hf_process *hf_profile_process(const hf_profile *profile, uint32_t index);
const hf_thread *hf_profile_thread(const hf_profile *profile, uint32_t index);

/* The first process that is running, or NULL. */
const hf_process *hf_profile_running(const hf_profile *profile);

/* Whether some process has, so that sampled figures are too low. */
bool hf_profile_has_stood_by(const hf_profile *profile);

static inline bool hf_profile_has(const hf_profile *profile, hf_measure measure)
{
    return profile->contents & 1u << measure;
}

/* The measure that questions about memory mean, whether or not the profile has it. */
static inline hf_measure hf_profile_memory_measure(const hf_profile *profile)
{
    return profile->contents & HF_HAS_CENSUS ? HF_MEASURE_CENSUS : HF_MEASURE_ALLOCATIONS;
}

/* Headers included. Only for a profile that has allocations. */
static inline double hf_profile_bytes_per_sample(const hf_profile *profile)
{
    return profile->word_size / 8.0 / profile->sample_rate;
}

/* Only for a profile that has native samples. */
static inline double hf_profile_native_bytes_per_sample(const hf_profile *profile)
{
    return profile->word_size / 8.0 / profile->native_rate;
}

/* Whether its samples are blocks, which have sizes and ends. */
static inline bool hf_measure_has_blocks(hf_measure measure)
{
    return measure == HF_MEASURE_ALLOCATIONS || measure == HF_MEASURE_NATIVE;
}

/* Adds to the samples of memory that a reader has delivered so far. It refuses a total whose bytes no report could
 * hold. */
hf_error *hf_profile_count_samples(const hf_profile *profile, uint64_t samples, uint64_t *total) HF_MUST_USE;
hf_error *hf_count_samples_of(double bytes_per_sample, uint64_t samples, uint64_t *total) HF_MUST_USE;

#endif
