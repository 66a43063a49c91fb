/* Walks GHC's heap right after a major collection, while the world is stopped, and writes a snapshot.
 *
 * The walk is breadth first. Static closures are no nodes: they are searched for CAFs, which become roots, since it is
 * code that keeps a CAF alive.
 *
 * It has three phases, and a pointer to what an earlier phase holds is weak. Threads and their stacks come first: they
 * live whoever else points to them. Then comes what the other roots hold, and last what only weak pointers keep. */
#ifndef HF_RECORDER_GHC_HEAP_WALK_H
#define HF_RECORDER_GHC_HEAP_WALK_H

#include "cost_centres.h"
#include "object/symbols.h"
#include "pinned_blocks.h"
#include "recording/block_numbers.h"
#include "recording/contents_writer.h"
#include "recording/root_set.h"

/* Writes the snapshot, or the reason why there is none. `description`'s word size and rate are filled in here. */
hf_error *hf_ghc_walk(hf_chunk_output output, hf_snapshot_description description, const GCDetails *collection,
                      hf_memory_sizes memory, uint64_t *live_bytes_out) HF_MUST_USE;

/* The rest is shared with rts_roots.c. */

typedef struct {
    hf_snapshot_writer writer;
    hf_contents_writer contents; /* if the description has them */
    hf_block_numbers numbers;
    hf_vector(const StgClosure *) nodes; /* node N is item N - 1; NULL for a pinned block */
    uint32_t node;                       /* the last one begun */
    uint32_t thread_nodes;
    uint32_t held_earlier; /* the nodes of earlier phases */
    uint64_t small_bytes;  /* of the objects that the collector copies */
    hf_pinned_blocks pinned;

    hf_map seen_statics;
    hf_vector(const StgClosure *) unsearched_statics;
    hf_root_set roots; /* those that are not yet written */

    hf_symbols symbols;
    hf_cost_centres centres;
    hf_map info_numbers;
    hf_map shapes;
} hf_ghc_walker;

/* The object of the heap that a pointer leads into, or NULL for a static closure. */
const StgClosure *hf_ghc_heap_object(const hf_ghc_walker *walker, const StgClosure *pointer);

/* Adds to `roots`. A static closure is searched for CAFs instead. */
hf_error *hf_ghc_add_root(hf_ghc_walker *walker, hf_snapshot_root root, const StgClosure *pointer) HF_MUST_USE;

/* `context` is the walker. */
hf_error *hf_ghc_search_static(void *context, const StgClosure *pointer) HF_MUST_USE;

hf_error *hf_ghc_add_threads(hf_ghc_walker *walker) HF_MUST_USE;
hf_error *hf_ghc_add_strong_roots(hf_ghc_walker *walker) HF_MUST_USE;
hf_error *hf_ghc_add_weak_roots(hf_ghc_walker *walker) HF_MUST_USE;
void hf_ghc_write_weak_edges(hf_ghc_walker *walker);

#endif
