/* Takes exact snapshots of this process's OCaml heap, linked or preloaded.
 *
 * The world stops only while the process is copied. The copy walks the heap and writes the chunks; it sends no
 * SIGCHLD, and the program's own wait never sees it. Where no copy can be made, the world stays stopped for the walk.
 * The heap is only read. */
#ifndef HF_RECORDER_OCAML_SNAPSHOT_H
#define HF_RECORDER_OCAML_SNAPSHOT_H

#include "base/cursor.h"
#include "recording/chunk.h"

typedef struct {
    uint64_t time;    /* names the snapshot in the file, so no two of one process may have the same */
    uint64_t next_id; /* Memprof user data is an allocation's id if it is an OCaml int from 1 to just below this */

    /* In bytes; 0 where unknown. */
    uint64_t resident;
    uint64_t mapped_files;
    uint64_t recorder;
} hf_snapshot_moment;

typedef struct {
    hf_slice name;
    double sample_rate;

    /* The allocation whose Memprof callback is running, or zeros. Its entry has no user data just then. */
    uint64_t pending_id;
    uint64_t pending_words;

    /* `append` runs in the copy, where only the calling thread exists: it must take no lock and not call malloc. All
     * descriptors but this one are closed there. */
    hf_chunk_output output;
    int output_descriptor;

    /* Called on the caller's thread once the world is stopped, to fill a zeroed moment. */
    void (*stopped)(void *context, hf_snapshot_moment *moment);

    /* May be NULL. Called by the writer, under the same rules as `append`, when it is done. If the snapshot is not
     * whole, the recording says why. The bytes include those of buffers outside the heap. */
    void (*written)(void *context, bool whole, uint64_t live_bytes);
    void *context;
} hf_snapshot_request;

/* The caller holds the runtime's lock, is where a collection could run (not in a [@@noalloc] external), and holds no
 * lock that another domain may wait for. Other domains may collect meanwhile, so `name` must not be in the heap. If a
 * few writers are still at work, it first waits for one. An error comes only from writing in place. */
hf_error *hf_ocaml_snapshot_take(const hf_snapshot_request *request) HF_MUST_USE;

/* These two may be called from any thread, with or without the runtime's lock, and reap the writers that are done. */
bool hf_ocaml_snapshot_is_writing(void);
void hf_ocaml_snapshot_wait(void);

#endif
