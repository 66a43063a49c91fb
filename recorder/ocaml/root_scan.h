/* Asks this process's stopped runtime for what the walker cannot find by reading memory. */
#ifndef HF_RECORDER_OCAML_ROOT_SCAN_H
#define HF_RECORDER_OCAML_ROOT_SCAN_H

#include "ocaml/walk.h"
#include "snapshot.h"

typedef struct {
    const hf_snapshot_request *request;
    hf_snapshot_moment moment;
    void *const *domains; /* their states */
    size_t domain_count;
    bool is_copy;
    hf_memory_sizes memory;
} hf_stopped_world;

/* Fills a zeroed program, which borrows the world. */
hf_error *hf_stopped_world_describe(hf_stopped_world *world, hf_ocaml_program *program) HF_MUST_USE;

#endif
