/* Tells where each stopped thread is, and whether the collector's view of its stack can be had there.
 *
 * The runtime saves a stack's extent only when OCaml code calls C. In OCaml code itself, the frame tables still hold at
 * two kinds of instruction: around the check of an allocation or a poll, and where a function returns. A busy thread
 * is at one of those every few stops, so it is enough to stop it again and again. */
#ifndef HF_CAPTURE_ATTACH_POSITIONS_H
#define HF_CAPTURE_ATTACH_POSITIONS_H

#include "capture/attach/target.h"

/* From best to worst. */
typedef enum {
    HF_AT_REST,         /* it waits in a system call */
    HF_IN_COLLECTOR,    /* which an allocation or a poll has called */
    HF_AT_SAFE_POINT,   /* in OCaml code */
    HF_IN_FOREIGN_CODE, /* in C, and not for a domain's running thread */
    HF_IN_C_CALL,       /* the stack is exact, but C code may have values of its own */
    HF_BETWEEN_POINTS,
    HF_MOVING_BLOCKS, /* in a minor collection or a compaction */
} hf_position_kind;

typedef struct {
    hf_position_kind kind;
    const hf_native_thread *thread;
    uintptr_t state; /* of the domain that it runs, or 0 */

    /* At a safe point, the innermost frame. Between points, where the search for a frame starts, and the code there. */
    uintptr_t stack_pointer;
    uintptr_t return_address;
    uintptr_t result; /* that is being returned, or 0 */
} hf_position;

typedef hf_vector(hf_position) hf_positions;

/* One for each of the image's threads, once the domains are found. `memory` is as for hf_target_find_domains. */
hf_error *hf_positions_find(hf_target *target, hf_address_space *memory, hf_positions *positions) HF_MUST_USE;

/* Saves in the image what the runtime would have saved, had the threads that are in OCaml code called it. Between
 * points, the frames before the first that can be recognised are left out. */
hf_error *hf_positions_save(hf_target *target, const hf_positions *positions) HF_MUST_USE;

#endif
