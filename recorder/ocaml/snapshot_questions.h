/* Asks this process's stopped runtime for what the walker cannot find by reading memory. */
#ifndef HF_RECORDER_OCAML_SNAPSHOT_QUESTIONS_H
#define HF_RECORDER_OCAML_SNAPSHOT_QUESTIONS_H

#include "ocaml/walk.h"
#include "snapshot.h"

typedef struct {
    const hf_ocaml_runtime *runtime;
    const hf_snapshot_request *request;
    hf_snapshot_moment moment;
    void *const *domains; /* their states */
    size_t domain_count;
    bool is_copy;
    hf_memory_sizes memory;
} hf_stopped_world;

/* The questions that take locks or free memory, and so must come before the process is copied. They are quick. */
void hf_stopped_world_prepare(hf_stopped_world *world);

/* Fills a zeroed program, which borrows the world. */
hf_error *hf_stopped_world_describe(hf_stopped_world *world, hf_ocaml_program *program) HF_MUST_USE;

#endif
