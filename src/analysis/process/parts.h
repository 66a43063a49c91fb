/* A process's resident size at one moment, divided into parts.
 *
 * The measured figures overlap, and some count pages that were never touched. So the overlaps are taken out, and then
 * each part takes its bytes from the resident size, the surest first. What none takes is "other". */
#ifndef HF_ANALYSIS_PROCESS_PARTS_H
#define HF_ANALYSIS_PROCESS_PARTS_H

#include "analysis/heap/account.h"
#include "analysis/process/history.h"

typedef enum {
    /* Only a snapshot tells these apart. */
    HF_PART_LIVE,
    HF_PART_GARBAGE,
    HF_PART_OUTSIDE, /* that live values hold */
    HF_PART_DEAD_OUTSIDE,
    HF_PART_PINNED,
    HF_PART_DROPPED_STACKS,

    /* Without one, these stand for the first two and the next two. */
    HF_PART_USED_HEAP,
    HF_PART_ANY_OUTSIDE,

    HF_PART_FREE_HEAP,
    HF_PART_MINOR_HEAPS,
    HF_PART_STACKS,
    HF_PART_C,
    HF_PART_C_FREE,
    HF_PART_MAPPED_FILES,
    HF_PART_STATIC_DATA,
    HF_PART_RECORDER,
    HF_PART_OTHER,
    HF_PART_COUNT,
} hf_process_part;

typedef enum {
    HF_FIGURE_MEASURED,
    HF_FIGURE_ESTIMATED, /* from samples */
    HF_FIGURE_AT_MOST,   /* much of it is not resident, so it may have taken bytes that are another's */
} hf_figure_kind;

typedef struct {
    uint32_t process;
    uint64_t time;
    uint64_t resident;             /* 0 if unknown, and then so are the parts */
    uint64_t bytes[HF_PART_COUNT]; /* their sum is `resident` */
    hf_figure_kind kinds[HF_PART_COUNT];

    uint64_t c_doubt; /* so much of C's part may be sampling error */

    bool is_surveyed; /* otherwise they are from a snapshot's own figures, or all is "other" */
    bool is_of_snapshot;
    bool knows_c;
    bool has_bigarrays;        /* they are most of the outside memory that is dead, or that may be */
    bool has_untold_bigarrays; /* and most of those were not declared to the collector */
} hf_process_parts;

hf_process_parts hf_parts_of_reading(const hf_process_history *history, const hf_process_reading *reading);
hf_process_parts hf_parts_of_snapshot(const hf_process_history *history, const hf_snapshot_sizes *snapshot);

/* Such as "minor_heaps". */
const char *hf_process_part_key(hf_process_part part);

#endif
