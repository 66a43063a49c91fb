#include "arch/value_flow.h"

enum {
    LOWEST_ADDRESS = 1 << 16
};

hf_flow_value hf_flow_static_address(uintptr_t address)
{
    return address >= LOWEST_ADDRESS ? (hf_flow_value){HF_FLOW_STATIC_ADDRESS, .address = address} : (hf_flow_value){0};
}

hf_flow_value hf_flow_offset_by(const hf_flow *flow, hf_flow_value base, int64_t offset)
{
    base.address += (uintptr_t)offset;
    base.is_from_code = false;
    if (base.kind != HF_FLOW_MADE)
        return base;
    if (base.origin.kind != HF_ORIGIN_ALLOCATION)
        return (hf_flow_value){0};
    base.origin.offset += (int32_t)offset;
    base.origin.earlier_stores = flow->tracer->store_count;
    return base;
}

static hf_flow_value *spill_slot(hf_flow *flow, hf_flow_value address)
{
    uintptr_t index = address.address / HF_WORD_BYTES;
    return address.kind == HF_FLOW_STACK_ADDRESS && index < HF_FLOW_SPILL_SLOTS ? &flow->current.spilled[index] : NULL;
}

hf_flow_value hf_flow_load(hf_flow *flow, hf_flow_value base, int64_t offset)
{
    if (base.kind == HF_FLOW_MADE && base.origin.kind != HF_ORIGIN_ALLOCATION) {
        base.origin.kind = HF_ORIGIN_FIELD;
        return base;
    }
    hf_flow_value address = hf_flow_offset_by(flow, base, offset);
    if (base.is_from_code)
        return hf_flow_static_address(hf_space_word(flow->space, address.address));
    const hf_flow_value *slot = spill_slot(flow, address);
    return slot ? *slot : (hf_flow_value){0};
}

void hf_flow_store(hf_flow *flow, hf_flow_value address, hf_flow_value stored)
{
    hf_flow_value *slot = spill_slot(flow, address);
    if (slot)
        *slot = stored;
    if (address.kind == HF_FLOW_MADE && stored.kind == HF_FLOW_STATIC_ADDRESS)
        flow->tracer->on_reference(flow->tracer, stored.address, &address.origin);
    if (address.kind != HF_FLOW_STATIC_ADDRESS)
        return;
    flow->tracer->on_store(flow->tracer, address.address, stored.kind == HF_FLOW_MADE ? &stored.origin : NULL);
    flow->tracer->store_count++;
}

/* OCaml 5 switches stacks around a call of C, and keeps the stack pointer in a register meanwhile. */
void hf_flow_anchor_stack(hf_flow *flow)
{
    hf_flow_value *stack = &flow->current.registers[flow->roles.stack_pointer];
    if (stack->kind == HF_FLOW_STACK_ADDRESS)
        return;
    memset(flow->current.spilled, 0, sizeof flow->current.spilled);
    *stack = (hf_flow_value){HF_FLOW_STACK_ADDRESS, .address = HF_FLOW_SPILL_SLOTS / 4 * HF_WORD_BYTES};
}

static hf_flow_value made_by_call(const hf_flow *flow, uintptr_t return_address)
{
    hf_origin_kind kind = flow->tracer->kind_of_call(flow->tracer, return_address);
    return (hf_flow_value){HF_FLOW_MADE, .origin = {kind, return_address, 0, flow->tracer->store_count}};
}

/* A call without a descriptor is of the runtime's C, and OCaml 5 fills a module's block by such a call. */
void hf_flow_call(hf_flow *flow, uintptr_t return_address)
{
    hf_flow_value *registers = flow->current.registers;
    hf_flow_roles roles = flow->roles;
    hf_flow_value made = made_by_call(flow, return_address);
    if (made.origin.kind == HF_ORIGIN_ALLOCATION) {
        registers[roles.young_pointer] = made;
    } else if (made.origin.kind == HF_ORIGIN_RESULT) {
        registers[roles.result] = made;
    } else {
        if (registers[roles.first_argument].kind == HF_FLOW_STATIC_ADDRESS)
            hf_flow_store(flow, registers[roles.first_argument], registers[roles.second_argument]);
        registers[roles.result] = registers[roles.first_argument] = (hf_flow_value){0};
    }
}

/* Outside initialisers, the collector's call lies apart from the allocation. */
void hf_flow_branch_to_call(hf_flow *flow, uintptr_t return_address)
{
    hf_flow_value made = made_by_call(flow, return_address);
    if (made.origin.kind == HF_ORIGIN_ALLOCATION)
        flow->current.registers[flow->roles.young_pointer] = made;
}

void hf_flow_forget_all(hf_flow *flow)
{
    flow->current = (hf_flow_path){0};
}

void hf_flow_jump(hf_flow *flow, uintptr_t next, uintptr_t target)
{
    hf_flow_path *room = NULL;
    for (size_t index = 0; index < HF_FLOW_WAITING_PATHS; index++) {
        if (flow->waiting[index].target < next)
            room = &flow->waiting[index];
    }
    if (room) {
        *room = flow->current;
        room->target = target;
    }
    hf_flow_forget_all(flow);
}

/* What was made counts most, and the path that jumped more than the one that falls through, which may have raised. */
static void merge_values(hf_flow_value *values, const hf_flow_value *others, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (values[index].kind == HF_FLOW_UNKNOWN || others[index].kind == HF_FLOW_MADE)
            values[index] = others[index];
    }
}

void hf_flow_arrive(hf_flow *flow, uintptr_t address)
{
    flow->current.registers[HF_GENERAL_REGISTERS] = (hf_flow_value){0};
    for (const hf_flow_path *other = flow->waiting; other < flow->waiting + HF_FLOW_WAITING_PATHS; other++) {
        if (other->target != address)
            continue;
        merge_values(flow->current.registers, other->registers, HF_GENERAL_REGISTERS);
        merge_values(flow->current.spilled, other->spilled, HF_FLOW_SPILL_SLOTS);
    }
}
