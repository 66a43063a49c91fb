/* OCaml's share of the snapshot policy: it stops the world and walks the heap, which is only read.
 *
 * Whoever asks the policy for a snapshot holds the runtime's lock, is where a collection could run (not in a
 * [@@noalloc] external), and holds no lock that another domain may wait for. Other domains may collect meanwhile, so a
 * name must not be in the heap. */
#ifndef HF_RECORDER_OCAML_SNAPSHOT_H
#define HF_RECORDER_OCAML_SNAPSHOT_H

#include "core/native_sampler.h"
#include "core/snapshot_policy.h"
#include "ocaml/id_set.h"
#include "ocaml/walk.h"

/* The context for the policy within the Memprof callback of an allocation, whose entry has no user data just then.
 * Elsewhere the context is NULL. */
typedef struct {
    uint64_t id;
    uint64_t words;
} hf_pending_sample;

/* Starts the policy. Both say once if this runtime allows no snapshots. */
void hf_ocaml_snapshots_start(const hf_recorder_options *options);
void hf_ocaml_snapshot_named(hf_slice name);

/* Walks the heap as for a snapshot at the end, and writes nothing. Unlike a collection, it runs no finaliser. */
void hf_ocaml_snapshots_find_garbage(double sample_rate);

/* Whether a snapshot at the end has told the sampler which blocks are garbage, so that no collection need. */
bool hf_ocaml_snapshots_found_garbage(void);

/* From now on, a thread that comes back from a blocking call takes what has become due meanwhile. */
void hf_ocaml_snapshots_watch_blocking(void);

/* For a process that ends without OCaml's exit: takes the last snapshots if the heap is known to be sound. */
void hf_ocaml_snapshots_at_foreign_exit(void);

typedef struct {
    hf_pending_sample pending;
    uint64_t next_id;     /* Memprof user data is an allocation's id if it is an OCaml int from 1 to just below this */
    void *const *domains; /* their states */
    size_t domain_count;
    hf_id_set unreachable;           /* for the walk to fill, if it has room */
    const hf_native_sampler *native; /* or NULL */
} hf_stopped_world;

/* Asks the runtime for the roots that the walker cannot find by reading memory. The program borrows the world. */
hf_error *hf_scan_roots(const hf_stopped_world *world, bool is_in_copy, hf_ocaml_program *program) HF_MUST_USE;

#endif
