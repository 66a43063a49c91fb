/* What the module Holdfast asks of a recorder.
 *
 * A toplevel or Dynlink may load the library when the preloaded recorder is at work already. Memprof has room for only
 * one of them, so the library then passes these calls on. */
#ifndef HF_RECORDER_OCAML_RECORDER_CALLS_H
#define HF_RECORDER_OCAML_RECORDER_CALLS_H

#include "core/session.h"
#include "ocaml/recorder.h"
#include "ocaml/timeline_events.h"

typedef struct {
    bool (*is_on)(void);
    void (*start)(const char *path, const hf_recorder_options *options);
    void (*stop)(void);
    void (*keep_contents)(bool keeps);
    void (*mark)(hf_slice name);
    void (*snapshot)(hf_slice name);
    void (*emit)(const hf_program_event *event);
} hf_recorder_calls;

#define HF_OWN_RECORDER_CALLS                                                                                          \
    {                                                                                                                  \
        hf_recorder_is_on, hf_recorder_start, hf_recorder_stop, hf_session_keep_contents, hf_recorder_mark,            \
            hf_recorder_snapshot, hf_timeline_emit                                                                     \
    }

/* The preload library exports a function of this name, which gives its calls. The two may be of different releases, so
 * the number must change with this structure or with hf_program_event. */
#define HF_PRELOADED_CALLS "holdfast_preloaded_calls_1"

#endif
