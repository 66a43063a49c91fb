/* What each instruction of x86-64 does to the values that are being followed. */
#include "arch/value_flow.h"

#include "arch/x86_64/instruction.h"

#ifdef HF_ARCH_X86_64

enum {
    DIRECT_CALL_BYTES = 5,
#ifdef _WIN32
    FIRST_ARGUMENT = HF_RCX,
    SECOND_ARGUMENT = HF_RDX,
#else
    FIRST_ARGUMENT = HF_RDI,
    SECOND_ARGUMENT = HF_RSI,
#endif
};

static hf_flow_value operand_base(const hf_flow *flow, const hf_instruction *instruction)
{
    if (instruction->is_relative)
        return (hf_flow_value){HF_FLOW_STATIC_ADDRESS, true, instruction->next};
    return flow->current.registers[instruction->base];
}

static hf_flow_value operand_address(const hf_flow *flow, const hf_instruction *instruction)
{
    return hf_flow_offset_by(flow, operand_base(flow, instruction), instruction->displacement);
}

static hf_flow_value load(hf_flow *flow, const hf_instruction *instruction)
{
    if (instruction->operand != HF_NO_REGISTER)
        return flow->current.registers[instruction->operand];
    return hf_flow_load(flow, operand_base(flow, instruction), instruction->displacement);
}

static void store(hf_flow *flow, const hf_instruction *instruction, hf_flow_value stored)
{
    if (instruction->operand != HF_NO_REGISTER)
        flow->current.registers[instruction->operand] = stored;
    else
        hf_flow_store(flow, operand_address(flow, instruction), stored);
}

static void move_stack(hf_flow *flow, int words)
{
    flow->current.registers[HF_RSP].address += (uintptr_t)(words * HF_WORD_BYTES);
}

static void add_immediate(hf_flow *flow, const hf_instruction *instruction)
{
    enum {
        ADD = 0,
        SUBTRACT = 5,
        COMPARE = 7,
    };
    hf_flow_value *target = &flow->current.registers[instruction->operand];
    if (instruction->extension == ADD || instruction->extension == SUBTRACT)
        *target = hf_flow_offset_by(flow, *target,
                                    instruction->extension == ADD ? instruction->immediate : -instruction->immediate);
    else if (instruction->extension != COMPARE)
        *target = (hf_flow_value){0};
}

/* Whichever operand the instruction writes, and what a division or a sign extension writes unasked. */
static void spoil_operands(hf_flow *flow, const hf_instruction *instruction)
{
    hf_flow_value *registers = flow->current.registers;
    hf_flow_value stack = registers[HF_RSP];
    registers[instruction->reg] = registers[instruction->operand] = (hf_flow_value){0};
    if (instruction->opcode == 0xF7 || instruction->opcode == 0x99 || instruction->opcode < 0x40)
        registers[HF_RDX] = registers[HF_RAX] = (hf_flow_value){0};
    registers[HF_RSP] = stack;
}

static void execute(hf_flow *flow, hf_instruction *instruction)
{
    hf_flow_value *registers = flow->current.registers;
    uintptr_t target = instruction->next + (uintptr_t)instruction->immediate;
    switch (instruction->opcode) {
    case 0x8B:
        registers[instruction->reg] = instruction->is_wide ? load(flow, instruction) : (hf_flow_value){0};
        break;
    case 0x89:
        if (instruction->base == HF_RSP)
            hf_flow_anchor_stack(flow);
        store(flow, instruction, instruction->is_wide ? registers[instruction->reg] : (hf_flow_value){0});
        break;
    case 0xC7:
        store(flow, instruction, hf_flow_static_address((uintptr_t)instruction->immediate));
        break;
    case 0xB8:
        registers[instruction->reg] = hf_flow_static_address((uintptr_t)instruction->immediate);
        break;
    case 0x8D:
        registers[instruction->reg] = operand_address(flow, instruction);
        break;
    case 0x05:
        registers[HF_RAX] = hf_flow_offset_by(flow, registers[HF_RAX], instruction->immediate);
        break;
    case 0x81:
    case 0x83:
        add_immediate(flow, instruction);
        break;
    case 0x50:
        move_stack(flow, -1);
        break;
    case 0x58:
    case 0x8F:
        move_stack(flow, 1);
        break;
    case 0xE8:
        hf_flow_call(flow, instruction->next);
        break;
    case 0x72:
    case 0x0F82:
        hf_flow_branch_to_call(flow, target + DIRECT_CALL_BYTES);
        break;
    case 0xE9:
    case 0xEB:
        hf_flow_jump(flow, instruction->next, target);
        break;
    case 0xC3:
        hf_flow_forget_all(flow);
        break;
    case 0xFF:
        if (instruction->extension == 2)
            hf_flow_call(flow, instruction->next);
        else if (instruction->extension == 4)
            hf_flow_forget_all(flow);
        else if (instruction->extension == 6)
            move_stack(flow, -1);
        else
            registers[instruction->operand] = (hf_flow_value){0};
        break;
    case 0x39: /* comparisons, tests and padding */
    case 0x3B:
    case 0x85:
    case 0xA8:
    case 0xF6:
    case 0x0F1F:
        break;
    default:
        spoil_operands(flow, instruction);
    }
}

uintptr_t hf_arch_trace_static_stores(hf_address_space *space, uintptr_t start, uintptr_t last_call,
                                      hf_store_tracer *tracer)
{
    hf_flow flow = {space, tracer, {HF_RSP, HF_R15, HF_RAX, FIRST_ARGUMENT, SECOND_ARGUMENT}};
    if (tracer->is_for_windows)
        flow.roles = (hf_flow_roles){HF_RSP, HF_R15, HF_RAX, HF_RCX, HF_RDX};
    hf_instruction instruction;
    for (uintptr_t address = start;; address = instruction.next) {
        if (!hf_instruction_decode(space, address, &instruction))
            return address;
        if (address >= last_call && instruction.opcode == 0xC3)
            return 0;
        hf_flow_arrive(&flow, address);
        execute(&flow, &instruction);
    }
}

#endif
