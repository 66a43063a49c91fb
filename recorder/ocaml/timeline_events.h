/* Puts events on the timeline of the recording: spans, counters, GC slices, and a concurrency library's tasks.
 *
 * Call these from a thread that holds the OCaml runtime, without the platform's lock. They neither allocate in the
 * OCaml heap nor raise, so a [@@noalloc] external may call them, with texts that lie in the heap. */
#ifndef HF_RECORDER_OCAML_TIMELINE_EVENTS_H
#define HF_RECORDER_OCAML_TIMELINE_EVENTS_H

#include "base/slice.h"
#include "model/timeline.h"
#include "recording/code_writer.h"

/* As in hf_timeline_event. The time is now, and the lane is the calling domain's. */
typedef struct {
    hf_timeline_kind kind;
    uint64_t task; /* HF_NO_TASK, not 0, for none */
    uint64_t other;
    hf_slice name;

    /* 0, an entry of a raw backtrace, or the address of an hf_source_frame that lasts for good with its texts. */
    uintptr_t location;
    hf_span_kind span;
    uint64_t duration;
    double value;
} hf_program_event;

/* Starting needs the runtime and a session; stopping needs neither. */
void hf_timeline_start(void);
void hf_timeline_stop(void);

/* Whether a recording with --timeline is under way. It is cheap enough to ask before every event. */
bool hf_timeline_is_on(void);

/* Does nothing unless some recording is under way. */
void hf_timeline_emit(const hf_program_event *event);

/* Opens or closes a span in which the recorder holds the program up, if there is a timeline. */
void hf_timeline_mark_own_work(hf_timeline_kind kind, const char *name);

/* `observe` hears of that work too, on its thread, with or without a timeline. */
void hf_timeline_on_own_work(void (*observe)(bool begins));

/* The task of this thread's last HF_TIMELINE_SWITCH, or HF_NO_TASK. Holdfast.span belongs to it. */
uint64_t hf_timeline_running_task(void);

#endif
