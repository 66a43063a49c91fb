/* What a process found when it looked at its own memory. recorder/core/surveys.h says when it does.
 *
 * The figures are as they were measured, so they may overlap or exceed the resident size. The command divides that
 * size from them. */
#ifndef HF_MODEL_SURVEY_H
#define HF_MODEL_SURVEY_H

#include <stdint.h>

/* The numbers of both enumerations are stored in recordings. */
typedef enum {
    HF_SURVEY_HAS_HEAPS = 1 << 0,          /* otherwise only the system's figures are known */
    HF_SURVEY_HEAPS_ARE_RESIDENT = 1 << 1, /* otherwise their sizes include pages that were never touched */
    HF_SURVEY_HAS_ALLOCATOR = 1 << 2,
    HF_SURVEY_STACKS_ARE_ALLOCATED = 1 << 3, /* the language's stacks come from malloc, and so count as C's */
    HF_SURVEY_IS_LAST = 1 << 4,              /* the process is about to end or to be replaced */
} hf_survey_flags;

/* In bytes; 0 where unknown. */
typedef enum {
    /* By the system. */
    HF_SURVEY_RESIDENT,
    HF_SURVEY_PEAK_RESIDENT, /* since the process began */
    HF_SURVEY_MAPPED_FILES,
    HF_SURVEY_MAIN_STACK,

    /* By the runtime. */
    HF_SURVEY_MAJOR_HEAP,
    HF_SURVEY_MAJOR_USED,       /* by live blocks and garbage */
    HF_SURVEY_MINOR_HEAPS,      /* with their tables */
    HF_SURVEY_BIGARRAYS,        /* at least this much, live or dead; counted only in OCaml 4 */
    HF_SURVEY_UNTOLD_BIGARRAYS, /* at least this much of that was not declared to the collector */

    /* By the allocator. */
    HF_SURVEY_C_IN_USE, /* less what the runtime's heaps and the recorder have */
    HF_SURVEY_C_FREE,

    HF_SURVEY_RECORDER,
    HF_SURVEY_STATIC_DATA, /* that has been written to */
    HF_SURVEY_FIGURE_COUNT,
} hf_survey_figure;

typedef struct {
    uint64_t time;
    uint32_t process;
    unsigned flags; /* hf_survey_flags */
    uint64_t bytes[HF_SURVEY_FIGURE_COUNT];
} hf_survey;

#endif
