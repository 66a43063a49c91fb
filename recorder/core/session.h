/* The recording that this process is writing, whatever its language.
 *
 * One event writer stands behind the platform's lock. A thread of ours flushes it several times a second, so an idle
 * or killed program loses little. A forked child drops its parent's unwritten events, and becomes a process of the
 * recording at its first own event: one that only calls exec leaves no trace. */
#ifndef HF_RECORDER_CORE_SESSION_H
#define HF_RECORDER_CORE_SESSION_H

#include "recording/event_writer.h"
#include "recording/output.h"

/* The texts must last as long as the session. */
typedef struct {
    const char *runtime;
    const char *gc_settings;
    double sample_rate;
    uint64_t first_id;
    hf_code_resolver resolver;
} hf_session_program;

/* Starts a new recording at `path`, and sets aside any file that is there. */
hf_error *hf_session_start(const char *path, const hf_session_program *program) HF_MUST_USE;

/* Starts the recording that HOLDFAST names, or joins it if an ancestor has; children then join it too. */
hf_error *hf_session_start_shared(const char *path, const hf_session_program *program) HF_MUST_USE;

/* Writes the end of the process. It also happens by itself when the process calls exit. */
void hf_session_stop(void);

/* Writes what is buffered, as before exec. */
void hf_session_flush(void);

/* The rest need the lock. */

/* NULL when nothing is being recorded, or no longer can be. */
hf_event_writer *hf_session_writer(void);
hf_output *hf_session_output(void);

/* For a snapshot, which is written straight to the output's file: that is not rotated until the release. False, with
 * nothing to release, if there is no recording to write to. */
bool hf_session_hold_file(void);
void hf_session_release_file(void);

typedef enum {
    HF_SESSION_TIMELINE,
    HF_SESSION_RINGS,
    HF_SESSION_STREAM_COUNT,
} hf_session_stream;

/* The writer of another stream of this process, or NULL as above. The first call starts it, with that resolver. */
hf_event_writer *hf_session_observer(hf_session_stream stream, hf_code_resolver resolver);

/* What tags this process's chunks. 0 in a fork that has recorded nothing, which hf_session_writer would change. */
uint64_t hf_session_process(void);

/* The bytes in the writers' buffers and tables. */
uint64_t hf_session_memory(void);

/* Records the size of the language's heap, and that of the process. */
void hf_session_gauge(uint64_t heap_bytes);

#endif
