/* Surveys: what the system, the language's runtime and the allocator each say of this process's memory.
 *
 * One costs as much as reading the heaps' page tables and the allocator's free lists, so they are paid for from a
 * share of the time that has passed. A process that is larger than at any earlier survey gets a larger share.
 *
 * Only a thread that holds the runtime can measure its heaps. Between surveys it keeps their figures up to date from
 * the runtime's counters, which costs next to nothing. The recorder's own thread uses those figures, so that it sees C
 * grow while the language allocates nothing. Where the heaps may have grown much since, it records only what the system
 * says.
 *
 * All but the first function need the lock. */
#ifndef HF_RECORDER_CORE_SURVEYS_H
#define HF_RECORDER_CORE_SURVEYS_H

#include "model/survey.h"
#include "os/os.h"
#include "recording/event_writer.h"

/* Updates the runtime's figures and their flags, and gives how much the heaps and their tables have from the allocator.
 * `allocator` is NULL between surveys: it must then be quick, and may leave figures as they were. */
typedef uint64_t hf_heap_surveyor(hf_survey *survey, const hf_allocator_memory *allocator);

/* Without it there are no surveys. `tells_growth` says that the heaps take nothing from the allocator unless
 * hf_surveys_on_growth is called. */
void hf_surveys_start(hf_heap_surveyor *surveyor, bool tells_growth);

/* The heaps have grown by about this much. Gives whether they should be measured again, which the second
 * function does quickly for a thread that holds the runtime. */
bool hf_surveys_on_growth(uint64_t bytes);
void hf_surveys_follow_heaps(void);

typedef enum {
    HF_SURVEY_IF_DUE, /* these two are for a thread that holds the runtime */
    HF_SURVEY_NOW,
    HF_SURVEY_IF_DUE_FROM_AFAR,
    HF_SURVEY_AT_END, /* any thread */
} hf_survey_occasion;

/* `recorder_bytes` is what the recorder has from the allocator. Gives what the system says, survey or not. There
 * is none if `writer` is NULL. */
hf_system_memory hf_surveys_take(hf_event_writer *writer, hf_survey_occasion occasion, uint64_t recorder_bytes);

/* After work of the recorder's own that may have raised the system's high-water mark. */
void hf_surveys_disown_peak(void);

#endif
