#include "arch/x86_64/code_steps.h"

enum {
    FUNCTION_ALIGNMENT = 16,
    CASE_BYTES = 4,
    MOST_STEPS_TO_RAISE = 6,
    LARGEST_GROWTH = 1 << 24,
};

typedef struct {
    hf_code_steps *steps;
    hf_address_space space; /* a copy, as any byte may be absent */
    hf_address_range code;
    hf_address_range assembly;
    hf_instruction earlier[3]; /* the latest first */
    hf_address_table tables;   /* outside the code, with the address of the switch */
} reader;

void hf_code_steps_deinit(hf_code_steps *steps)
{
    hf_vector_deinit(&steps->all);
    hf_vector_deinit(&steps->cases);
}

size_t hf_code_steps_rank(const hf_code_steps *steps, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = steps->all.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (steps->all.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uintptr_t relative_operand(const hf_instruction *instruction)
{
    return instruction->next + (uintptr_t)(intptr_t)instruction->displacement;
}

uintptr_t hf_instruction_callee(hf_address_space *space, const hf_instruction *instruction)
{
    if (instruction->opcode == 0xE8)
        return instruction->next + (uintptr_t)instruction->immediate;
    bool is_through_pointer = instruction->opcode == 0xFF && instruction->extension == 2 && instruction->is_relative;
    return is_through_pointer ? hf_space_word(space, relative_operand(instruction)) : 0;
}

uintptr_t hf_code_callee_before(hf_address_space *space, uintptr_t address)
{
    uintptr_t callee = 0;
    for (uintptr_t length = 6; length >= 5 && !callee; length--) {
        hf_instruction call;
        if (hf_instruction_decode(space, address - length, &call) && call.next == address)
            callee = hf_instruction_callee(space, &call);
    }
    return callee;
}

bool hf_instruction_is_padding(const hf_instruction *instruction)
{
    return (instruction->opcode == 0x90 && instruction->reg == HF_RAX) || instruction->opcode == 0x0F1F ||
           instruction->opcode == 0xCC;
}

static bool loads_stack_pointer(const hf_instruction *instruction)
{
    return instruction->opcode == 0x8B && instruction->reg == HF_RSP && instruction->base == HF_R14;
}

bool hf_instruction_cuts_stack(hf_address_space *space, const hf_instruction *instruction)
{
    hf_instruction next;
    if (!loads_stack_pointer(instruction) || !hf_instruction_decode(space, instruction->next, &next))
        return false;
    return (next.opcode != 0x8D || hf_instruction_decode(space, next.next, &next)) && next.opcode == 0x8F;
}

/* A routine that raises either cuts the stack at once, or names the C function that will and jumps to caml_c_call. */
static bool raises(hf_address_space *space, uintptr_t routine)
{
    hf_instruction instruction = {.next = routine};
    for (unsigned count = 0; count < MOST_STEPS_TO_RAISE; count++) {
        bool names_function = count == 1 && instruction.opcode == 0x8D && instruction.reg == HF_RAX;
        if (!hf_instruction_decode(space, instruction.next, &instruction) || instruction.opcode == 0xC3)
            return false;
        if (instruction.opcode == 0xE9 || instruction.opcode == 0xEB)
            return names_function;
        if (hf_instruction_cuts_stack(space, &instruction))
            return true;
    }
    return false;
}

/* Assemblers choose either of two encodings. */
static bool moves(const hf_instruction *instruction, hf_register from, hf_register to)
{
    return (instruction->opcode == 0x89 && instruction->reg == from && instruction->operand == to) ||
           (instruction->opcode == 0x8B && instruction->operand == from && instruction->reg == to);
}

/* The constant address that the instruction puts in the register, or 0. */
static uintptr_t address_given_to(const hf_instruction *instruction, hf_register which)
{
    if (instruction->reg != which)
        return 0;
    if (instruction->opcode == 0x8D && instruction->is_relative)
        return relative_operand(instruction);
    return instruction->opcode == 0xB8 ? (uintptr_t)instruction->immediate : 0;
}

static hf_step_kind classify_control(reader *state, const hf_instruction *instruction, hf_code_step *step)
{
    unsigned opcode = instruction->opcode;
    if (opcode == 0xE8 || (opcode == 0xFF && instruction->extension == 2)) {
        state->steps->calls_directly |= opcode == 0xE8;
        step->target = hf_instruction_callee(&state->space, instruction);
        bool is_raise = hf_range_holds(state->assembly, step->target) && raises(&state->space, step->target);
        return is_raise ? HF_STEP_RAISE : HF_STEP_CALL;
    }
    if (opcode == 0xFF && instruction->extension == 4) {
        /* lea TABLE(%rip), A;  movslq (A, INDEX, 4), B;  add B, A;  jmp *A */
        if (state->earlier[1].opcode == 0x63 && (state->earlier[0].opcode | 2) == 0x03)
            step->target = address_given_to(&state->earlier[2], instruction->operand);
        return step->target ? HF_STEP_SWITCH : HF_STEP_LEAVE;
    }
    bool is_jump = opcode == 0xE9 || opcode == 0xEB;
    if (is_jump || opcode >> 4 == 0x7 || opcode >> 4 == 0x0F8) {
        step->target = instruction->next + (uintptr_t)instruction->immediate;
        step->is_if_below = !is_jump && ((opcode & 15) == 2 || (opcode & 15) == 6);
        return is_jump ? HF_STEP_JUMP : HF_STEP_BRANCH;
    }
    return opcode == 0xC3 ? HF_STEP_LEAVE : HF_STEP_PLAIN;
}

/* In narrower instructions, the stack pointer's number may stand for %ah. */
static bool writes_stack_pointer(const hf_instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    if (opcode == 0xC9 || opcode == 0xC2 || (opcode == 0x58 && instruction->reg == HF_RSP))
        return true;
    if (!instruction->is_wide || opcode > 0xFF)
        return false;
    bool writes_reg = opcode < 0x38 ? opcode & 2 : opcode == 0x8B || opcode == 0x8D || opcode == 0xB8;
    return (writes_reg ? instruction->reg : instruction->operand) == HF_RSP;
}

static hf_step_kind classify(reader *state, const hf_instruction *instruction, hf_code_step *step)
{
    unsigned opcode = instruction->opcode;
    if (hf_instruction_is_padding(instruction))
        return HF_STEP_PADDING;
    if ((opcode == 0x81 || opcode == 0x83) && instruction->operand == HF_RSP) {
        bool subtracts = instruction->extension == 5;
        if ((!subtracts && instruction->extension != 0) || (uint64_t)instruction->immediate > LARGEST_GROWTH)
            return HF_STEP_UNKNOWN;
        step->growth = (int32_t)(subtracts ? instruction->immediate : -instruction->immediate);
        return HF_STEP_PLAIN;
    }
    if (loads_stack_pointer(instruction) && moves(&state->earlier[0], HF_RSP, HF_RBX) &&
        !hf_instruction_cuts_stack(&state->space, instruction))
        return HF_STEP_ENTER_C_STACK;
    if (moves(instruction, HF_RBX, HF_RSP))
        return HF_STEP_LEAVE_C_STACK;
    if (hf_instruction_cuts_stack(&state->space, instruction))
        return HF_STEP_CUT_STACK;
    if (writes_stack_pointer(instruction) && !moves(instruction, HF_RSP, HF_RBX))
        return HF_STEP_UNKNOWN;

    if (opcode == 0x50 || opcode == 0x68 || opcode == 0x6A || (opcode == 0xFF && instruction->extension == 6)) {
        step->growth = 8;
        step->target = opcode == 0x50 ? address_given_to(&state->earlier[0], instruction->reg) : 0;
        return step->target ? HF_STEP_PUSH_HANDLER : HF_STEP_PLAIN;
    }
    step->growth = opcode == 0x58 || opcode == 0x8F ? -8 : 0;
    return classify_control(state, instruction, step);
}

/* A table has no length. It ends at `limit`, at the first case that follows it, or where it leads out of the code. */
static hf_error *read_table(reader *state, uintptr_t table, uintptr_t jump, uintptr_t limit, uintptr_t *end_out)
{
    uintptr_t entry = table;
    for (; entry < limit; entry += CASE_BYTES) {
        int32_t offset = (int32_t)hf_space_u32(&state->space, entry);
        uintptr_t target = table + (uintptr_t)(intptr_t)offset;
        if (!hf_range_holds(state->code, target) || (target >= table && target <= entry))
            break;
        limit = target > entry ? HF_MIN(limit, target) : limit;
        HF_TRY(hf_vector_push(&state->steps->cases, (hf_address_entry){jump, target}));
    }
    *end_out = entry;
    return NULL;
}

/* After bytes that are no instruction, it goes on where the next function may start. */
static hf_error *read_step(reader *state, uintptr_t *address)
{
    hf_code_step step = {.address = *address, .length = 1, .kind = HF_STEP_UNKNOWN};
    hf_instruction instruction;
    if (!hf_instruction_decode(&state->space, step.address, &instruction) || instruction.next > state->code.end) {
        *address = (step.address | (FUNCTION_ALIGNMENT - 1)) + 1;
        return hf_vector_push(&state->steps->all, step);
    }
    step.length = (uint8_t)(instruction.next - step.address);
    step.kind = (uint8_t)classify(state, &instruction, &step);
    memmove(state->earlier + 1, state->earlier, sizeof state->earlier - sizeof instruction);
    state->earlier[0] = instruction;
    *address = instruction.next;

    if (step.kind == HF_STEP_SWITCH && step.target - instruction.next < CASE_BYTES)
        HF_TRY(read_table(state, step.target, step.address, state->code.end, address));
    else if (step.kind == HF_STEP_SWITCH)
        HF_TRY(hf_vector_push(&state->tables, (hf_address_entry){step.target, step.address}));
    return hf_vector_push(&state->steps->all, step);
}

static hf_error *read_all(reader *state)
{
    for (uintptr_t address = state->code.start; hf_range_holds(state->code, address);)
        HF_TRY(read_step(state, &address));

    HF_TRY(hf_address_table_sort(&state->tables));
    for (size_t index = 0; index < state->tables.count; index++) {
        const hf_address_entry *table = &state->tables.items[index];
        uintptr_t limit = index + 1 < state->tables.count ? table[1].address : UINTPTR_MAX - CASE_BYTES;
        HF_TRY(read_table(state, table->address, table->value, limit, &limit));
    }
    return hf_address_table_sort(&state->steps->cases);
}

hf_error *hf_code_steps_read(hf_code_steps *steps, const hf_address_space *space, hf_address_range code,
                             hf_address_range assembly)
{
    steps->all.count = steps->cases.count = 0;
    steps->calls_directly = false;
    reader state = {.steps = steps, .space = *space, .code = code, .assembly = assembly};
    hf_error *error = read_all(&state);
    hf_vector_deinit(&state.tables);
    return error;
}
