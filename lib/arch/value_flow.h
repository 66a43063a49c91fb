/* Follows values through compiled code, in one pass from its first instruction to its last. A processor's folder
 * decodes the instructions, and says here what each does.
 *
 * The compiler never reads a register that it has not set, so a call needs to spoil nothing but its result. Where two
 * paths meet, what either knows is kept: a value that reaches a store on any path says whose binding that store is. */
#ifndef HF_ARCH_VALUE_FLOW_H
#define HF_ARCH_VALUE_FLOW_H

#include "arch/arch.h"

enum {
    HF_FLOW_SPILL_SLOTS = 16,
    HF_FLOW_WAITING_PATHS = 4,
};

typedef enum {
    HF_FLOW_UNKNOWN,
    HF_FLOW_STATIC_ADDRESS,
    HF_FLOW_STACK_ADDRESS, /* counted from where the stack pointer stood when its place was last lost */
    HF_FLOW_MADE,
} hf_flow_kind;

typedef struct {
    hf_flow_kind kind;
    bool is_from_code; /* it was computed from the code's own address, so a load gives the linker's note of a symbol */
    uintptr_t address;
    hf_value_origin origin;
} hf_flow_value;

typedef struct {
    hf_flow_value registers[HF_GENERAL_REGISTERS + 1]; /* the last stands for none */
    hf_flow_value spilled[HF_FLOW_SPILL_SLOTS];
    uintptr_t target; /* of a waiting path; 0 if there is none */
} hf_flow_path;

/* The registers that have these roles in OCaml's code, and in its calls of C. */
typedef struct {
    unsigned stack_pointer;
    unsigned young_pointer;
    unsigned result;
    unsigned first_argument;
    unsigned second_argument;
} hf_flow_roles;

typedef struct {
    hf_address_space *space;
    hf_store_tracer *tracer;
    hf_flow_roles roles;
    hf_flow_path current;
    hf_flow_path waiting[HF_FLOW_WAITING_PATHS];
} hf_flow;

/* Unknown for a number that is too small to be an address. */
hf_flow_value hf_flow_static_address(uintptr_t address);

hf_flow_value hf_flow_offset_by(const hf_flow *flow, hf_flow_value base, int64_t offset);
hf_flow_value hf_flow_load(hf_flow *flow, hf_flow_value base, int64_t offset);
void hf_flow_store(hf_flow *flow, hf_flow_value address, hf_flow_value stored);

/* Before a register is spilled, as that is where the stack pointer's place is found again. */
void hf_flow_anchor_stack(hf_flow *flow);

void hf_flow_call(hf_flow *flow, uintptr_t return_address);

/* At a branch that an allocation may take to the collector's call, which would return to `return_address`. */
void hf_flow_branch_to_call(hf_flow *flow, uintptr_t return_address);

/* `next` is the address after the jump. */
void hf_flow_jump(hf_flow *flow, uintptr_t next, uintptr_t target);
void hf_flow_forget_all(hf_flow *flow);

/* Before each instruction. */
void hf_flow_arrive(hf_flow *flow, uintptr_t address);

#endif
