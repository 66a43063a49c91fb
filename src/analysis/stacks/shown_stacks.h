/* Rewrites a stream of stacks as an export shows them: without the hidden frames, and in the form that its format
 * needs. Each costs only the locations that it does not share with the one before. */
#ifndef HF_ANALYSIS_STACKS_SHOWN_STACKS_H
#define HF_ANALYSIS_STACKS_SHOWN_STACKS_H

#include "analysis/select/frame_filter.h"
#include "model/events.h"

/* The first two need no rewriting. After HF_SHOW_AS_RECORDED, every frame has a name, and a stack that has none left is
 * the one frame HF_NAME_NONE. */
typedef enum {
    HF_SHOW_NOTHING,     /* stacks may be empty */
    HF_SHOW_UNFILTERED,  /* the frame filter is not applied */
    HF_SHOW_AS_RECORDED, /* code without debug information keeps its place */
    HF_SHOW_LOCATIONS,   /* a location still holds all its inlined frames */
    HF_SHOW_LINES,       /* a location is one frame, without columns */
    HF_SHOW_FUNCTIONS,   /* a location is one function and its file */
} hf_stack_form;

/* Zeroed but for the first three fields, it is ready. It adds the locations that it needs to `code`. */
typedef struct {
    hf_code *code;
    hf_frame_filter *frames;
    hf_stack_form form;

    hf_vector(struct hf_shown_location) by_location;
    hf_u32_vector replacements;
    hf_vector(hf_frame) scratch;
    hf_vector(struct hf_shown_prefix) prefixes; /* of the last stack, by depth */
    hf_u32_vector locations;
} hf_shown_stacks;

void hf_shown_stacks_deinit(hf_shown_stacks *shown);

/* Replaces `*stack`, whose `shared` refers to the stack of the last call, by one that lasts until the next call.
 * `*kept_out` is the frame filter's verdict. */
hf_error *hf_shown_stacks_rewrite(hf_shown_stacks *shown, hf_stack *stack, bool *kept_out) HF_MUST_USE;

#endif
