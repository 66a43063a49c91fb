/* The pointers in closures and in stack frames, as the collector finds them. */
#ifndef HF_RECORDER_GHC_CLOSURE_POINTERS_H
#define HF_RECORDER_GHC_CLOSURE_POINTERS_H

#include "base/error.h"
#include "rts.h"

/* `visit` gets the address of each pointer, in rising order. `visit_code` gets the table of the static closures that
 * some code can refer to, which is how code keeps a CAF alive. */
typedef struct {
    hf_error *(*visit)(void *context, StgClosure *const *slot);
    hf_error *(*visit_code)(void *context, const StgClosure *references);
    void *context;
} hf_pointer_visitor;

/* Leaves out what a weak pointer refers to, and the links of the collector's own lists. A type of closure that is not
 * known is an HF_ERROR_UNRECOGNISED, here and below. */
hf_error *hf_closure_pointers(const StgClosure *closure, const hf_pointer_visitor *visitor) HF_MUST_USE;

/* A known frame has `stack_frame_sizeW` words. */
hf_error *hf_frame_pointers(const StgWord *frame, const hf_pointer_visitor *visitor) HF_MUST_USE;

#endif
