/* An OCaml program that is seen from outside: its runtime, its code, and the variables that the runtime keeps to
 * itself. A zeroed target is empty, and must stay where it is once opened. */
#ifndef HF_CAPTURE_ATTACH_TARGET_H
#define HF_CAPTURE_ATTACH_TARGET_H

#include "arch/stopped_thread.h"
#include "capture/attach/attach.h"
#include "capture/attach/image.h"
#include "ocaml/frames.h"
#include "ocaml/walk.h"

typedef struct {
    hf_image image;
    hf_address_space space; /* the image's; a fault in it means nothing, as it serves for guesses */
    hf_ocaml_runtime runtime;
    hf_ocaml_program program; /* holds the symbols */
    hf_ocaml_frames frames;

    /* Where code goes on after an allocation or a poll, with the descriptor that holds there. */
    hf_address_table resumptions;
    hf_code_range compiled; /* by ocamlopt, into the executable */
    hf_code_range glue;     /* the runtime's assembly */
    hf_code_range compactor;
    uintptr_t call_gc;
    uintptr_t stop_leader; /* OCaml 5: the variable that is set while a domain stops the world */
    bool lacks_finalisers; /* OCaml 4: their tables were not found */
} hf_target;

/* The image and the program's symbols must have been filled. */
hf_error *hf_target_open(hf_target *target) HF_MUST_USE;

/* A program that has not started: only its code and its frames can be asked for. */
hf_error *hf_target_open_file(hf_target *target, const char *executable) HF_MUST_USE;
void hf_target_deinit(hf_target *target);

bool hf_target_is_compiled(const hf_target *target, uintptr_t address);

enum {
    HF_MAX_STATICS = 16
};

/* Distinct, in the order of their first use. The rest are 0. */
typedef struct {
    uintptr_t addresses[HF_MAX_STATICS];
} hf_statics;

/* The variables without an initial value that a function of the runtime uses. Their addresses are among its
 * instructions, so they are found in a stripped executable too. */
hf_statics hf_target_statics(hf_target *target, const char *function);

/* The variable with this name, or else the first that the function uses; or 0. */
uintptr_t hf_target_static(hf_target *target, const char *name, const char *function);

/* Lists the running domains in `program`. `memory` is the image's, or that of the stopped process. */
hf_error *hf_target_find_domains(hf_target *target, hf_address_space *memory) HF_MUST_USE;

/* Then adds what else the walk must be told, from the image: threads, finalisers and registered names. */
hf_error *hf_target_find_hidden_roots(hf_target *target) HF_MUST_USE;

#endif
