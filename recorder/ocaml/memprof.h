/* Gc.Memprof, for one back end at a time.
 *
 * The runtime has room for one client. A later one, be it another back end or the program's own Gc.Memprof.start,
 * takes over, and the earlier one is told. Call everything here from a thread that holds the OCaml runtime. */
#ifndef HF_RECORDER_OCAML_MEMPROF_H
#define HF_RECORDER_OCAML_MEMPROF_H

#include "ocaml/id_set.h"
#include "recording/event_writer.h"

typedef struct {
    /* These three run on any domain, with the platform's lock held: they must not call the OCaml runtime, except
     * through hf_host.resolver. Ids count up by one from hf_memprof_next_id, and only those that this back end was
     * given come back. */
    void (*allocation)(uint64_t id, const hf_sampled_block *block);
    void (*promotion)(uint64_t id);
    void (*collection)(uint64_t id, bool from_major_heap);

    /* Likewise, for hf_memprof_on_unreachable; it may be NULL otherwise. */
    void (*on_garbage)(uint64_t id, uint64_t time);

    /* The rest run without the lock and may call the runtime. This one follows an allocation if a callback has called
     * hf_memprof_request_safe_point, and may be NULL otherwise. */
    void (*safe_point)(uint64_t id, uint64_t words);

    /* Another client is about to take over. Sampling stops when this returns. */
    void (*evicted)(void);

    /* While it is false there are no allocations, but still promotions and collections. Any thread asks, with the lock
     * or without. It may be NULL. */
    bool (*wants_samples)(void);
} hf_memprof_backend;

/* NULL, or why sampling is impossible, with the way out. `backend` must outlive the sampling. */
const char *hf_memprof_start(double rate, const hf_memprof_backend *backend);

/* Does nothing unless `backend` is the one that samples. */
void hf_memprof_stop(const hf_memprof_backend *backend);

/* When the back end has come to want samples. One that wants no more need not say so. It runs no OCaml code. */
void hf_memprof_follow_wish(void);

uint64_t hf_memprof_next_id(void);

/* With the lock held. */
void hf_memprof_request_safe_point(void);

/* Runs the callbacks that are pending in this thread, if they are ours. */
void hf_memprof_catch_up(void);

/* Collects all garbage and delivers its collections. It runs no OCaml finaliser. */
void hf_memprof_collect(void);

/* With the lock held: reports as collected the blocks that a walk has not reached. It takes over the set. */
void hf_memprof_on_unreachable(hf_id_set ids, uint64_t time);

/* The five Memprof callbacks come down to these. `allocation` is a Gc.Memprof.allocation. A result of 0 means that
 * the block need not be followed. */
uint64_t hf_memprof_on_allocation(intptr_t allocation, bool in_major_heap);
uint64_t hf_memprof_on_promotion(uint64_t id);
void hf_memprof_on_collection(uint64_t id, bool from_major_heap);

/* Reports memory outside the heap, and returns the id for hf_memprof_on_collection, or 0. */
uint64_t hf_memprof_on_external(intptr_t raw_backtrace, uint64_t words, uint64_t samples);

/* To flush the open channels at exit, OCaml 4 declares each one's buffer anew. That comes after the last snapshot, and
 * would count as live at the end, so from now on this thread passes over it. */
void hf_memprof_expect_last_flush(void);

#endif
