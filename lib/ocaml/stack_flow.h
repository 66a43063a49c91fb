/* Follows the values on the interpreter's stack through the code of one unit, without running it.
 *
 * The compiler gives each instruction one shape of the stack, whichever way it is reached. So one visit of each is
 * enough to tell which variable every word of a frame, every field of a new block and every captured value copies. */
#ifndef HF_OCAML_STACK_FLOW_H
#define HF_OCAML_STACK_FLOW_H

#include <stdbool.h>

#include "base/vector.h"

/* From 1, in the order of `slots`; 0 is the empty stack, or no slot. */
typedef uint32_t hf_slot_number;

typedef struct {
    hf_slot_number source; /* an earlier slot whose value this is; 0 if it is new or not known */
    uint32_t made_at;      /* the end of the instruction that gave it */
    bool is_block;         /* of tag 0; its first field is in `fields`, and each further one is below that */
    hf_slot_number fields;
    uint32_t field_count;
} hf_flow_value;

/* A word of the stack, from the instruction that pushes it. */
typedef struct {
    hf_flow_value value;
    hf_slot_number below;
    uint32_t depth;
    uint32_t pushed_at; /* the end of that instruction */
    uint16_t calls;     /* the return addresses of calls that have yet to begin, up to here in the frame */
    uint16_t traps;     /* and the handlers of exceptions */
    bool is_assigned;

    /* The caller's; 0 at first. */
    uint32_t name;
    uint32_t binding;
} hf_flow_slot;

typedef struct {
    uint32_t entry;
    uint32_t first_capture; /* in `captures` */
    uint32_t capture_count;
    uint32_t rank;                /* among the functions that share its closure */
    uint32_t siblings;            /* the number of those, with itself */
    hf_slot_number first_sibling; /* in a recursive definition */
} hf_flow_function;

/* A zeroed one is empty. It may be used again, for another unit. */
typedef struct {
    hf_vector(hf_flow_slot) slots;
    hf_vector(hf_flow_function) functions;
    hf_u32_vector captures; /* slots */
    hf_u32_vector stacks;   /* by offset from the start: 1 more than the top slot at an instruction that is reached */

    bool is_published; /* it ends by storing `module` in the global data */
    hf_flow_value module;
    bool is_lost; /* the code contradicts itself, so nothing here but the functions' entries can be trusted */
} hf_stack_flow;

void hf_stack_flow_deinit(hf_stack_flow *flow);

/* The code from `start` up to `end` is the unit's initialiser and its functions. Its frame starts with `arguments`. */
hf_error *hf_stack_flow_follow(hf_stack_flow *flow, const int32_t *code, uint32_t start, uint32_t end,
                               uint32_t arguments) HF_MUST_USE;

static inline hf_flow_slot *hf_flow_slot_at(const hf_stack_flow *flow, hf_slot_number number)
{
    return &flow->slots.items[number];
}

/* The slot that lies `count` words below another, or 0. */
hf_slot_number hf_flow_below(const hf_stack_flow *flow, hf_slot_number slot, uint32_t count);

#endif
