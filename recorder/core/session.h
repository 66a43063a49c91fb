/* The recording that this process is writing, whatever its language; and the design of the recorder around it.
 *
 * The recorder is a guest. The program must run as it would without it, so the recorder starts no child and raises no
 * signal that the program could notice, keeps its descriptors high, and puts errno back. Any failure gives one notice
 * and ends the recording, never the program.
 *
 * LOCKS. One lock, hf_platform_lock, guards the session, the snapshot policy and the allocation sampler. It is taken
 * after the runtime's own lock, also with the world stopped, so its holder never runs the program's code, collects, or
 * waits for a runtime. It is not recursive. Work that must leave it, such as a try at the peak or stopping, is first
 * claimed under it by a flag. A thread of ours takes it four times a second to flush, so that an idle or killed program
 * loses little, and serves the control channel in between; the timeline's rings and a memtrace trace have threads too.
 * The CPU sampler is a library of its own, with its own session and lock, and its signal handler takes none. Between
 * processes, one appending write a chunk is enough. Only renaming a full file, and on Windows appending, takes a lock
 * on the file.
 *
 * FORKS. fork holds the lock, so the child inherits whole structures, but none of our threads and none of the claims
 * of other threads. It drops its parent's unwritten events, and at its first own event or its exit becomes a process of
 * the recording, with a new number and a new thread: one that only calls exec leaves no trace. It gets random numbers
 * and a budget for snapshots of its own. Its allocations go on from its parent's ids, which lets a reader join
 * inherited blocks to the parent's stacks. Programs that are executed join the recording through the environment.
 *
 * COPIES. A snapshot stops the world only while the process is copied by a bare clone, which runs no fork handler and
 * has no exit signal. The copy has one thread and one descriptor. Any lock in it may be held for good, so it takes
 * none, and its memory comes from the kernel. At most three run at once, and a try at the peak waits for all. The file
 * is not rotated between choosing it and copying. Where no copy can be made, the world stays stopped for the walk.
 * It also does where memory is tight, and a copy gives up before it would pass a limit. A copy that has ended is reaped
 * only at exit, or when there are many, so that its time does not show among that of the program's children.
 *
 * EXITS. The last snapshots need the runtime and a sound heap. Closing needs neither: it waits for the copies, moves
 * the peak into the recording and writes the end, and an atexit handler does it if nobody has.
 *   - In OCaml, the last snapshot also tells which samples are garbage. Only without one is there a collection.
 *   - Linked OCaml takes the last snapshots in Stdlib.at_exit. Collecting there would run finalisers that the program
 *     does not expect, so that waits for a hook on caml_do_exit. The portable build has no hooks, and walks the heap
 *     instead. Any other that cannot have the hook leaves a note in the recording.
 *   - Preloaded OCaml does both when the runtime calls exit, or through that hook if it frees its heap first.
 *   - When other code calls exit, the atexit handler takes them if it can tell that the heap is sound, or says why not.
 *   - GHC asks for a last collection in its runtime's exit hook.
 *   - Unix._exit and Unix.exec skip every handler, so they have hooks: one stops, the other takes what would be
 *     the last snapshots and flushes, since it may fail.
 *   - SIGTERM and SIGINT are held back for a last snapshot: see stop_signals.h. Closing lets them through.
 *   - A killed process loses what was not flushed. `holdfast run` then moves its peak into the recording. */
#ifndef HF_RECORDER_CORE_SESSION_H
#define HF_RECORDER_CORE_SESSION_H

#include "core/surveys.h"
#include "recording/event_writer.h"
#include "recording/output.h"

/* The texts must last as long as the session. */
typedef struct {
    const char *runtime;
    const char *gc_settings;
    double sample_rate;
    uint64_t first_id;
    hf_code_resolver resolver;
    uint64_t cpu_period_ns; /* 0 but for the CPU sampler */
    bool samples_independently;
    unsigned observes;      /* the stream that a sampler in a library of its own adds, or 0 */
    const char *executable; /* if it is not the file that the system runs; or NULL */
    uint64_t resolver_bytes;
} hf_session_program;

/* Starts a new recording at `path`, and sets aside any file that is there. */
hf_error *hf_session_start(const char *path, const hf_session_program *program) HF_MUST_USE;

/* Starts the recording that HOLDFAST names, or joins it if an ancestor has; children then join it too. */
hf_error *hf_session_start_shared(const char *path, const hf_session_program *program) HF_MUST_USE;

/* For a sampler that observes a process from a library of its own: adds to the recording at `path`, from its
 * first event on. It flushes and stops by itself. */
hf_error *hf_session_join(const char *path, const hf_session_program *program) HF_MUST_USE;

/* Writes the end of the process. It also happens by itself when the process calls exit. */
void hf_session_stop(void);

/* Before exec: writes what may be the last survey, and all that is buffered. */
void hf_session_flush(void);

/* Whether snapshots keep contents from now on, in this recording and in later ones, whatever HOLDFAST_CONTENTS says. */
void hf_session_keep_contents(bool keeps);

/* False while the process stands by; see standby.h. The second says whether it has ever been true. Any thread may ask.
 */
bool hf_session_is_sampling(void);
bool hf_session_has_sampled(void);

/* The rest need the lock. */

void hf_session_set_sampling(bool samples);

/* NULL when nothing is being recorded, or no longer can be. */
hf_event_writer *hf_session_writer(void);
hf_output *hf_session_output(void);

/* For a snapshot, which is written straight to the output's file: that is not rotated until the release. False, with
 * nothing to release, if there is no recording to write to. */
bool hf_session_hold_file(void);
void hf_session_release_file(void);

/* Whether the snapshot for which the file is held is to have contents. If so, the file is private. */
bool hf_session_admit_contents(void);

typedef enum {
    HF_SESSION_TIMELINE,
    HF_SESSION_RINGS,
    HF_SESSION_CPU, /* of the portable build */
    HF_SESSION_STREAM_COUNT,
} hf_session_stream;

/* The writer of another stream of this process, or NULL as above. The first call starts it, with that resolver. */
hf_event_writer *hf_session_observer(hf_session_stream stream, hf_code_resolver resolver);

/* What tags this process's chunks. 0 in a fork that has recorded nothing, which hf_session_writer would change. */
uint64_t hf_session_process(void);

bool hf_session_is_fork(void);

/* Counts the files that a capped recording has left. */
unsigned hf_session_part(void);

/* The bytes in the writers' buffers and tables. */
uint64_t hf_session_memory(void);

/* Records the size of the language's heap, and that of the process. It needs the runtime, for a survey. */
void hf_session_gauge(uint64_t heap_bytes);

/* See hf_surveys_take. It makes no fork a process of the recording. */
hf_system_memory hf_session_survey(hf_survey_occasion occasion);

#endif
