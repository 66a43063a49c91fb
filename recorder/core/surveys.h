/* Surveys: what the system, the language's runtime and the allocator each say of this process's memory.
 *
 * One costs as much as reading the heaps' page tables and the allocator's free lists, so they are paid for from a
 * share of the time that has passed. A process that is larger than at any earlier survey gets a larger share.
 *
 * Only a thread that holds the runtime can measure its heaps. The recorder's own thread reuses the latest figures, so
 * that it sees C grow while the language allocates nothing. Where the heaps may have grown since, it records only what
 * the system says.
 *
 * All but the first function need the lock, and do nothing for a writer that is NULL. */
#ifndef HF_RECORDER_CORE_SURVEYS_H
#define HF_RECORDER_CORE_SURVEYS_H

#include "model/survey.h"
#include "os/os.h"
#include "recording/event_writer.h"

/* Sets the runtime's figures and their flags. `in_use` is what the allocator has handed out, or 0. It gives how much of
 * that the heaps and their tables have. */
typedef uint64_t hf_heap_surveyor(hf_survey *survey, uint64_t in_use);

/* Without it there are no surveys. `tells_growth` says that the heaps take nothing from the allocator unless
 * hf_surveys_on_growth is called. */
void hf_surveys_start(hf_heap_surveyor *surveyor, bool tells_growth);

/* The heaps have grown by about this much. Gives whether a survey is due for it. */
bool hf_surveys_on_growth(uint64_t bytes, uint64_t now);

typedef enum {
    HF_SURVEY_IF_DUE, /* these two are for a thread that holds the runtime */
    HF_SURVEY_NOW,
    HF_SURVEY_IF_DUE_FROM_AFAR,
    HF_SURVEY_AT_END, /* any thread */
} hf_survey_occasion;

/* `recorder_bytes` is what the recorder has from the allocator. Gives what the system says, survey or not. */
hf_system_memory hf_surveys_take(hf_event_writer *writer, hf_survey_occasion occasion, uint64_t recorder_bytes);

/* After work of the recorder's own that may have raised the system's high-water mark. */
void hf_surveys_disown_peak(void);

#endif
