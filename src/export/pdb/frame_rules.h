/* How to find the return address from each instruction of OCaml's code, and of its runtime's assembly. */
#ifndef HF_EXPORT_PDB_FRAME_RULES_H
#define HF_EXPORT_PDB_FRAME_RULES_H

#include "arch/x86_64/code_steps.h"
#include "ocaml/frames.h"

enum {
    HF_MOST_RULE_LOADS = 2,
    HF_MOST_SAVED_REGISTERS = 8,
};

/* Take a register. For each load, add its offset and take the word there. The return address is `depth` above that. */
typedef struct {
    int32_t loads[HF_MOST_RULE_LOADS];
    int32_t depth;
    uint8_t base; /* an hf_register */
    uint8_t load_count;
    uint8_t saved_count;
    uint8_t saved[HF_MOST_SAVED_REGISTERS]; /* the caller's registers, from just below the return address */
} hf_return_rule;

typedef struct {
    hf_address_range code;
    hf_return_rule rule;

    /* If not 0, the code frees these bytes more and then jumps within its function, which looks like a tail call. */
    int32_t freed_before_jump;
} hf_frame_span;

/* In the order of their addresses. */
typedef hf_vector(hf_frame_span) hf_frame_spans;

bool hf_return_rules_equal(const hf_return_rule *one, const hf_return_rule *other);

/* Lengthens the last span if this one only continues it. */
hf_error *hf_frame_spans_add(hf_frame_spans *spans, hf_frame_span span) HF_MUST_USE;

/* During a raise the handler stands in for a return address, and many unwinders look up the byte before one. That is
 * padding, the end of a jump, or a return, which needs no rule. This moves it from the last span to the handler's. */
void hf_frame_spans_cede_byte(hf_frame_spans *spans, hf_frame_span *handler);

/* Some of a unit's steps. */
typedef struct {
    const hf_code_steps *unit;
    const hf_code_step *steps;
    size_t count;
    hf_address_range code;
    const hf_ocaml_frames *frames;
} hf_ocaml_function;

/* The index of the step that starts at `address`, or the number of steps. */
size_t hf_ocaml_function_step_at(const hf_ocaml_function *function, uintptr_t address);

/* Each of these two fills empty spans. `*doubt_out` is NULL, or the static text of why the code cannot be described. */

/* Follows the depth of the stack along every path, and compares it with each descriptor. With a doubt, no span is
 * added.
 */
hf_error *hf_function_frames(const hf_ocaml_function *function, hf_frame_spans *spans,
                             const char **doubt_out) HF_MUST_USE;

/* For the routines that start in `assembly`. With a doubt there may still be spans, for the parts that are certain. */
hf_error *hf_assembly_frames(const hf_address_space *space, hf_address_range assembly, hf_frame_spans *spans,
                             const char **doubt_out) HF_MUST_USE;

#endif
