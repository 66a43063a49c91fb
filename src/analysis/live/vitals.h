/* What a recording says of a program now, and how it came to be so: kept up to date at the cost of what is new, over
 * all the parts of a rotated recording. Times are those of the wall clock, unless they are said to be a source's.
 *
 * A source that has to be read again from its start only rebuilds the set of live blocks. What was counted stays. */
#ifndef HF_ANALYSIS_LIVE_VITALS_H
#define HF_ANALYSIS_LIVE_VITALS_H

#include "analysis/live/gc_share.h"
#include "analysis/live/named_sites.h"
#include "analysis/live/site_growth.h"
#include "analysis/select/live_blocks.h"

enum {
    HF_MAX_GROWING_SITES = 20
};

typedef enum {
    HF_VITAL_RESIDENT,
    HF_VITAL_LIVE, /* sampled blocks that the GC has not yet freed */
    HF_VITAL_OF_C, /* in use from malloc */
    HF_VITAL_COUNT,
} hf_vital;

typedef struct {
    hf_live_blocks places; /* in `list` */
    hf_vector(hf_site_block) list;
    hf_u64_vector vacant;
} hf_vital_blocks;

/* The live blocks of one measure. */
typedef struct {
    struct hf_vitals *vitals;
    hf_scale scale;
    hf_bookmark bookmark;
    hf_named_sites sites;
    hf_site_growth growth;
    hf_vital_blocks blocks;
    hf_vital_blocks earlier; /* those before they were told again, which know when carried ones were born */
    uint64_t samples;
    uint64_t reached;
    uint64_t counted_until; /* by an earlier reading of the same events */
    bool is_outdated;       /* the blocks are told again, but stand until the first event */
} hf_vital_ledger;

typedef struct {
    uint64_t bytes[HF_VITAL_COUNT]; /* but for the live ones; 0 where unknown */
} hf_process_vitals;

/* Zeroed but for the first two fields, it is empty. It must not be moved. */
typedef struct hf_vitals {
    uint64_t key; /* of the only process that counts, or 0 for all */
    hf_own_file_test *is_own_file;

    hf_source *source;
    uint64_t origin;     /* its time 0 */
    uint64_t read_until; /* in its time */
    uint64_t start;      /* of the first source */
    uint64_t clock;
    size_t marks_read;
    uint64_t switched_on; /* when sampling last was, and off; 0 if never */
    uint64_t switched_off;
    uint64_t last_sample;
    bool has_several_processes;
    bool is_carrying; /* the last reading ended among the blocks that a new part begins with */

    hf_level levels[HF_VITAL_COUNT];
    hf_vector(hf_process_vitals) processes;
    hf_process_vitals sum;
    uint64_t resident_at_survey; /* when C's memory was last measured */
    hf_flow allocated;
    hf_vital_ledger ledgers[2]; /* the language's, and C's */

    hf_gc_share gc;
    hf_bookmark gc_bookmark;
} hf_vitals;

void hf_vitals_deinit(hf_vitals *vitals);

/* The source must be able to resume. The one before may have been closed; `is_same_file` says that this replaces it. */
void hf_vitals_change_source(hf_vitals *vitals, hf_source *source, bool is_same_file);

/* Reads a part of what is new, so that the caller need not be held up by a long recording. */
hf_error *hf_vitals_read(hf_vitals *vitals, bool *has_all_out) HF_MUST_USE;

/* Lets time pass for a running program, which may be silent. Call it when all has been read. */
void hf_vitals_wait_until(hf_vitals *vitals, uint64_t now);

static inline bool hf_vitals_count(const hf_vitals *vitals, uint32_t process)
{
    return !vitals->key || hf_profile_process(&vitals->source->profile, process)->key == vitals->key;
}

typedef struct {
    hf_place place;
    bool is_of_c;
    double bytes;
    double growth;
    double error; /* of that, at 95% confidence and at most */
    double bytes_per_second;
} hf_growing_site;

/* A figure that is negative is unknown. */
typedef struct {
    double live_error;
    double allocated_per_second;
    double gc_percent;
    bool is_sampling;
    bool has_stood_by;    /* so the live bytes are only those allocated while it sampled */
    uint64_t growth_span; /* 0 if it is too soon to tell */
    size_t site_count;
    hf_growing_site sites[HF_MAX_GROWING_SITES]; /* the fastest first */
} hf_vital_trends;

/* They borrow from the vitals. */
void hf_vitals_trends(const hf_vitals *vitals, hf_vital_trends *trends);

#endif
