/* Finds the caller of code that has no unwind data, by emulating the rest of the function.
 *
 * On Windows neither OCaml code nor the runtime's assembly describes its frames between calls. Scanning the stack would
 * find stale return addresses and invent frames. Instead the instructions are followed from where the thread stands,
 * tracking the stack pointer, until one says where the frame ends: a return, a tail call, or a call with a descriptor.
 * Both arms of a branch are tried, as an arm that raises an exception says nothing.
 *
 * In the runtime's assembly the moves between registers and memory are emulated too. That code then itself leads from
 * C's stack to a fiber, from a fiber to its parent and from a callback to C, with no table of any version's layout.
 * Nothing is written to the program: stores go in a log that later loads consult. */
#include "arch/x86_64/unwind.h"

#ifdef HF_ARCH_X86_64

enum {
    MOST_INSTRUCTIONS = 4096,
    MOST_BRANCHES = 128,
};

typedef enum {
    GOES_ON,
    RETURNED,
    DEAD_END,
} outcome;

typedef struct {
    hf_machine machine;
    size_t store_count;
    bool has_loaded_stack_pointer;
} path;

typedef struct {
    const hf_emulated_program *program;
    hf_store_log *stores;
    path current;
    bool in_glue;
    path untried[MOST_BRANCHES];
    size_t untried_count;
    uintptr_t seen_targets[MOST_BRANCHES];
    size_t seen_count;
} emulator;

static bool is_glue(const hf_emulated_program *program, uintptr_t address)
{
    return address >= program->glue_start && address < program->glue_end;
}

static uintptr_t get(const emulator *state, hf_register which)
{
    return which == HF_NO_REGISTER ? 0 : state->current.machine.registers[which];
}

static void set(emulator *state, hf_register which, uintptr_t value)
{
    if (which != HF_NO_REGISTER)
        state->current.machine.registers[which] = value;
}

static uintptr_t offset_from(uintptr_t value, int64_t offset)
{
    return value ? value + (uintptr_t)offset : 0;
}

static uintptr_t operand_address(const emulator *state, const hf_instruction *instruction)
{
    return offset_from(get(state, instruction->base), instruction->displacement);
}

uintptr_t hf_store_log_load(const hf_store_log *stores, size_t count, hf_address_space *space, uintptr_t address)
{
    while (address && count-- > 0) {
        if (stores->entries[count].address == address)
            return stores->entries[count].value;
    }
    return address ? hf_space_word(space, address) : 0;
}

static uintptr_t load(const emulator *state, uintptr_t address)
{
    return hf_store_log_load(state->stores, state->current.store_count, state->program->space, address);
}

static outcome store(emulator *state, uintptr_t address, uintptr_t value)
{
    if (!state->in_glue || !address)
        return GOES_ON;
    if (state->current.store_count == HF_COUNT(state->stores->entries))
        return DEAD_END;
    state->stores->entries[state->current.store_count++] = (hf_address_entry){address, value};
    return GOES_ON;
}

static outcome push(emulator *state, uintptr_t value)
{
    set(state, HF_RSP, offset_from(get(state, HF_RSP), -HF_WORD_BYTES));
    return store(state, get(state, HF_RSP), value);
}

static uintptr_t pop(emulator *state)
{
    uintptr_t value = load(state, get(state, HF_RSP));
    set(state, HF_RSP, offset_from(get(state, HF_RSP), HF_WORD_BYTES));
    return value;
}

static outcome return_to_caller(emulator *state)
{
    uintptr_t address = pop(state);
    state->current.machine.address = address;
    return address && hf_arch_follows_call(state->program->space, address) ? RETURNED : DEAD_END;
}

/* Each target is tried once, which also ends loops. */
static bool is_new_target(emulator *state, uintptr_t target)
{
    for (size_t index = 0; index < state->seen_count; index++) {
        if (state->seen_targets[index] == target)
            return false;
    }
    if (state->seen_count == HF_COUNT(state->seen_targets))
        return false;
    state->seen_targets[state->seen_count++] = target;
    return true;
}

static outcome jump(emulator *state, uintptr_t target)
{
    state->current.machine.address = target;
    return is_new_target(state, target) ? GOES_ON : DEAD_END;
}

static outcome branch(emulator *state, uintptr_t target)
{
    if (is_new_target(state, target)) {
        state->untried[state->untried_count] = state->current;
        state->untried[state->untried_count++].machine.address = target;
    }
    return GOES_ON;
}

static outcome call(emulator *state, const hf_instruction *instruction)
{
    static const hf_register clobbered[] = {HF_RAX, HF_RCX, HF_RDX, HF_R8, HF_R9, HF_R10, HF_R11};
    const hf_emulated_program *program = state->program;
    uint32_t frame_bytes = state->in_glue ? 0 : program->frame_bytes(program->context, instruction->next);
    if (frame_bytes && get(state, HF_RSP)) {
        hf_machine_leave_ocaml_frame(&state->current.machine, program->space, frame_bytes);
        return hf_arch_follows_call(program->space, state->current.machine.address) ? RETURNED : DEAD_END;
    }
    /* Such as the report of a failed bounds check, which never returns and is followed by unrelated code. */
    if (instruction->opcode == 0xE8 && is_glue(program, instruction->next + (uintptr_t)instruction->immediate))
        return DEAD_END;
    for (size_t index = 0; index < HF_COUNT(clobbered); index++)
        set(state, clobbered[index], 0);
    return GOES_ON;
}

/* ocamlopt has three: raise_notrace through r11, a tail call, and a match, which is
 *     lea TABLE(%rip), A;  movslq (A, INDEX, 4), B;  add B, A;  jmp *A */
static outcome jump_indirectly(emulator *state, const hf_instruction *instruction, uintptr_t address)
{
    const uintptr_t lea_to_jump = 14;
    const uint16_t add_registers = 0x0148;
    hf_address_space *space = state->program->space;
    hf_instruction lea;
    if (instruction->operand == HF_R11)
        return DEAD_END;
    if (instruction->operand == HF_NO_REGISTER || hf_space_u16(space, address - 3) != add_registers)
        return return_to_caller(state);
    if (!hf_instruction_decode(space, address - lea_to_jump, &lea) || lea.opcode != 0x8D)
        return DEAD_END;
    uintptr_t table = lea.next + (uintptr_t)(int64_t)lea.displacement;
    return jump(state, table + (uintptr_t)(int64_t)(int32_t)hf_space_u32(space, table));
}

/* Outside the runtime's assembly only the stack pointer's loads matter, and each read of the heap would be costly. */
static uintptr_t operand_value(const emulator *state, const hf_instruction *instruction)
{
    if (instruction->operand != HF_NO_REGISTER)
        return get(state, instruction->operand);
    bool matters = state->in_glue || (instruction->opcode == 0x8B && instruction->reg == HF_RSP);
    return matters ? load(state, operand_address(state, instruction)) : 0;
}

static outcome set_operand(emulator *state, const hf_instruction *instruction, uintptr_t value)
{
    set(state, instruction->operand, value);
    return store(state, operand_address(state, instruction), value);
}

static outcome calculate_with_constant(emulator *state, const hf_instruction *instruction)
{
    enum {
        ADD = 0,
        AND = 4,
        SUBTRACT = 5,
        COMPARE = 7
    };
    uintptr_t value = instruction->is_wide ? get(state, instruction->operand) : 0;
    if (instruction->extension == ADD)
        set(state, instruction->operand, offset_from(value, instruction->immediate));
    else if (instruction->extension == SUBTRACT)
        set(state, instruction->operand, offset_from(value, -instruction->immediate));
    else if (instruction->extension == AND)
        set(state, instruction->operand, value & (uintptr_t)instruction->immediate);
    else if (instruction->extension != COMPARE)
        set(state, instruction->operand, 0);
    return GOES_ON;
}

static bool is_among(unsigned byte, const char *bytes)
{
    return byte && strchr(bytes, (int)byte);
}

/* Any other instruction only makes its destination unknown. Compiled code never computes the stack pointer that way,
 * and the same number also stands for %ah. */
static outcome forget_destination(emulator *state, const hf_instruction *instruction)
{
    unsigned last = instruction->opcode & 0xFF;
    bool writes_reg = false;
    bool writes_operand = false;
    if (instruction->opcode < 0x38) {
        writes_reg = last & 2;
        writes_operand = !writes_reg;
    } else if (instruction->opcode <= 0xFF) {
        writes_reg = is_among(last, "\x63\x69\x6B\x86\x87\x8A\x90\xB0\xB8");
        writes_operand = is_among(last, "\x86\x87\x88\xC0\xC1\xC6\xC7\xD0\xD1\xD2\xD3\xFE\xFF") ||
                         (last == 0xF7 && (instruction->extension == 2 || instruction->extension == 3));
    } else if (instruction->opcode <= 0xFFFF) {
        writes_reg = last >> 4 == 4 || is_among(last, "\x2C\x2D\x50\xAF\xB6\xB7\xB8\xBC\xBD\xBE\xBF\xC8\xD7");
        writes_operand = last >> 4 == 9 || (last == 0x7E && !instruction->has_f3_prefix);
    }
    if (writes_reg && instruction->reg != HF_RSP)
        set(state, instruction->reg, 0);
    if (writes_operand && instruction->operand != HF_RSP)
        set(state, instruction->operand, 0);
    return GOES_ON;
}

static outcome move_data(emulator *state, const hf_instruction *instruction)
{
    switch (instruction->opcode) {
    case 0x50:
        return push(state, get(state, instruction->reg));
    case 0x68:
    case 0x6A:
        return push(state, 0);
    case 0x58:
        set(state, instruction->reg, pop(state));
        return GOES_ON;
    case 0x8F:
        /* Loading the stack pointer and then popping the handler is how an exception is raised. */
        return state->current.has_loaded_stack_pointer ? DEAD_END : set_operand(state, instruction, pop(state));
    case 0x81:
    case 0x83:
        return calculate_with_constant(state, instruction);
    case 0x89:
        return set_operand(state, instruction, instruction->is_wide ? get(state, instruction->reg) : 0);
    case 0x8B:
        state->current.has_loaded_stack_pointer |= instruction->reg == HF_RSP && state->in_glue;
        set(state, instruction->reg, instruction->is_wide ? operand_value(state, instruction) : 0);
        return GOES_ON;
    case 0x8D:
        set(state, instruction->reg, instruction->is_wide ? operand_address(state, instruction) : 0);
        return GOES_ON;
    default:
        return forget_destination(state, instruction);
    }
}

static outcome step(emulator *state)
{
    uintptr_t address = state->current.machine.address;
    hf_instruction instruction;
    if (!hf_instruction_decode(state->program->space, address, &instruction))
        return DEAD_END;
    state->in_glue = is_glue(state->program, address);
    state->current.machine.address = instruction.next;

    unsigned opcode = instruction.opcode;
    uintptr_t target = instruction.next + (uintptr_t)instruction.immediate;
    if (opcode == 0xC3)
        return return_to_caller(state);
    if (opcode == 0xE9 || opcode == 0xEB)
        return jump(state, target);
    if (opcode >> 4 == 0x7 || opcode >> 4 == 0x0F8)
        return branch(state, target);
    if (opcode == 0xE8 || (opcode == 0xFF && instruction.extension == 2))
        return call(state, &instruction);
    if (opcode == 0xFF && instruction.extension == 4)
        return jump_indirectly(state, &instruction, address);
    if (opcode == 0xFF && instruction.extension == 6)
        return push(state, operand_value(state, &instruction));
    /* int3, ud2, leave and a return that pops arguments. */
    if (opcode == 0xCC || opcode == 0x0F0B || opcode == 0xC9 || opcode == 0xC2)
        return DEAD_END;
    return move_data(state, &instruction);
}

bool hf_emulate_return(const hf_emulated_program *program, hf_store_log *stores, hf_machine *machine)
{
    emulator state = {.program = program, .stores = stores, .current = {*machine, stores->count}};
    for (unsigned count = 0; count < MOST_INSTRUCTIONS; count++) {
        outcome result = step(&state);
        if (result == RETURNED) {
            *machine = state.current.machine;
            stores->count = state.current.store_count;
            return true;
        }
        if (result == DEAD_END && state.untried_count == 0)
            return false;
        if (result == DEAD_END)
            state.current = state.untried[--state.untried_count];
    }
    return false;
}

#endif
