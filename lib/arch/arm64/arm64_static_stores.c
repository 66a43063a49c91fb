/* What each instruction of arm64 does to the values that are being followed. */
#include "arch/value_flow.h"

#ifdef HF_ARCH_ARM64

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"

enum {
    STEP = HF_ARM64_BYTES
};

static void step_base(hf_flow *flow, const hf_arm64_instruction *instruction)
{
    hf_flow_value *base = &flow->current.registers[instruction->base];
    if (instruction->step)
        *base = hf_flow_offset_by(flow, *base, instruction->step);
}

static void load(hf_flow *flow, const hf_arm64_instruction *instruction)
{
    hf_flow_value *registers = flow->current.registers;
    hf_flow_value loaded = {0};
    if (instruction->word_count == 1)
        loaded = hf_flow_load(flow, registers[instruction->base], instruction->offset);
    step_base(flow, instruction);
    registers[instruction->second] = (hf_flow_value){0};
    registers[instruction->first] = loaded;
}

/* Only a store of one word is of a value. That of the return address may come before the frame is made. */
static void store(hf_flow *flow, const hf_arm64_instruction *instruction)
{
    const hf_flow_value *registers = flow->current.registers;
    if (instruction->word_count == 1 && instruction->first != HF_X_LINK) {
        if (instruction->base == HF_X_STACK)
            hf_flow_anchor_stack(flow);
        hf_flow_store(flow, hf_flow_offset_by(flow, registers[instruction->base], instruction->offset),
                      registers[instruction->first]);
    }
    step_base(flow, instruction);
}

/* In a long function an allocation branches over a jump to the collector's call, and that jump ends no path. */
static void jump(hf_flow *flow, const hf_arm64_instruction *instruction, uintptr_t address)
{
    if (!instruction->target)
        hf_flow_forget_all(flow);
    else if (hf_arm64_word(flow->space, address - 2 * (uintptr_t)STEP) == COMPARE_WITH_YOUNG_LIMIT &&
             hf_arm64_decode(flow->space, address - STEP).target == address + STEP)
        hf_flow_branch_to_call(flow, instruction->target + STEP);
    else
        hf_flow_jump(flow, address + STEP, instruction->target);
}

static void execute(hf_flow *flow, const hf_arm64_instruction *instruction, uintptr_t address)
{
    hf_flow_value *registers = flow->current.registers;
    switch (instruction->kind) {
    case HF_ARM64_ADDRESS:
        registers[instruction->first] = (hf_flow_value){HF_FLOW_STATIC_ADDRESS, true, instruction->target};
        break;
    case HF_ARM64_ADD:
        registers[instruction->first] = registers[instruction->base];
        if (instruction->offset || registers[instruction->first].is_from_code)
            registers[instruction->first] = hf_flow_offset_by(flow, registers[instruction->base], instruction->offset);
        break;
    case HF_ARM64_LOAD:
        load(flow, instruction);
        break;
    case HF_ARM64_STORE:
        store(flow, instruction);
        break;
    case HF_ARM64_CALL:
        hf_flow_call(flow, address + STEP);
        break;
    case HF_ARM64_BRANCH:
        if (instruction->condition == HF_IF_BELOW)
            hf_flow_branch_to_call(flow, instruction->target + STEP);
        break;
    case HF_ARM64_JUMP:
    case HF_ARM64_RETURN:
        jump(flow, instruction, address);
        break;
    case HF_ARM64_OTHER:
        registers[instruction->first] = registers[instruction->second] = (hf_flow_value){0};
        break;
    }
}

uintptr_t hf_arch_trace_static_stores(hf_address_space *space, uintptr_t start, uintptr_t last_call,
                                      hf_store_tracer *tracer)
{
    hf_flow flow = {space, tracer, {HF_X_STACK, HF_X_YOUNG, .result = 0, .first_argument = 0, .second_argument = 1}};
    for (uintptr_t address = start;; address += STEP) {
        if (!hf_arm64_word(space, address))
            return address;
        hf_arm64_instruction instruction = hf_arm64_decode_as_compiled(space, address);
        if (address >= last_call && instruction.kind == HF_ARM64_RETURN)
            return 0;
        hf_flow_arrive(&flow, address);
        execute(&flow, &instruction, address);
    }
}

#endif
