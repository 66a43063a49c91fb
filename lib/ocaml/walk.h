/* The one walker of OCaml's heap: from a stopped program to a snapshot.
 *
 * It only reads, through an address space, and calls no function of the runtime. What the runtime keeps in static
 * variables cannot be found that way, so the caller says it as far as it can. */
#ifndef HF_OCAML_WALK_H
#define HF_OCAML_WALK_H

#include "object/symbols.h"
#include "ocaml/runtime.h"
#include "os/mappings.h"
#include "recording/snapshot_writer.h"

typedef struct {
    uintptr_t state;
    uintptr_t running_thread; /* its record, which leads to the domain's others; 0 without the threads library */
} hf_ocaml_domain;

/* A Memprof entry. */
typedef struct {
    uintptr_t block;
    uintptr_t words; /* for memory outside the heap, those of that memory */
    uint64_t id;     /* 0 while its callback has yet to run; the entry then has the rest */
    uintptr_t count;
    const uintptr_t *stack; /* of frame descriptors, innermost first; their lowest bit means nothing */
    size_t depth;
    bool is_cut;      /* the stack goes on */
    uintptr_t buffer; /* if not 0, in place of the block: the data of a Bigarray, which may have outlived it */
} hf_ocaml_sample;

typedef void (*hf_ocaml_sample_visitor)(void *walker, hf_ocaml_sample sample);

/* A live block of C's that was sampled. */
typedef struct {
    uintptr_t address;
    uint64_t bytes;
    uint64_t id; /* among the native events */
} hf_ocaml_c_block;

/* All but the first four may be empty. */
typedef struct {
    const hf_ocaml_runtime *runtime;
    hf_address_space space;
    hf_symbols symbols;
    hf_vector(hf_ocaml_domain) domains; /* OCaml 4 has one */

    hf_u64_vector finaliser_functions; /* OCaml 4 */
    hf_u64_vector finalising_values;   /* OCaml 4: unreachable, but their finalisers have yet to run */
    hf_map registered_names;           /* of Callback.register: the name's address by the root's */
    hf_u64_vector other_roots;         /* values that the collector keeps alive; most are also found by name */

    /* Calls `visit` with each of our entries. The second is told of those whose blocks the walk has not reached. */
    void (*each_sample)(void *context, hf_ocaml_sample_visitor visit, void *walker);
    void (*unreachable_sample)(void *context, uint64_t id);

    /* The size of what malloc returned. Without it, a shared Bigarray's buffer is taken to end with the slice. */
    size_t (*allocated_bytes)(void *context, uintptr_t address);
    void *context;

    /* Lists the memory in which malloc's blocks may lie. Without it, dropped fibers are not found. */
    void (*each_range)(void *range_context, hf_range_visitor visit, void *visit_context);
    void *range_context;

    hf_vector(hf_ocaml_c_block) c_blocks; /* in no order */
    double c_rate;                        /* their samples per word */

    hf_memory_sizes memory; /* the walk adds the minor heaps and the stacks, and OCaml 4's major heap */
} hf_ocaml_program;

void hf_ocaml_program_deinit(hf_ocaml_program *program);

/* Writes the snapshot, or the reason why there is none. The word size in `description` is filled in here. The live
 * bytes leave out the C blocks that no value points at. */
hf_error *hf_ocaml_walk(hf_ocaml_program *program, hf_chunk_output output, hf_snapshot_description description,
                        uint64_t *live_bytes_out) HF_MUST_USE;

#endif
