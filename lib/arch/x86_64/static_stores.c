/* Follows values through compiled code, in one pass from its first instruction to its last.
 *
 * The compiler never reads a register that it has not set, so a call needs to spoil nothing but its result. Where two
 * paths meet, what either knows is kept: a value that reaches a store on any path says whose binding that store is. */
#include "arch/arch.h"

#include "arch/x86_64/instruction.h"

#ifdef HF_ARCH_X86_64

enum {
    SPILL_SLOTS = 16,
    WAITING_PATHS = 4,
    DIRECT_CALL_BYTES = 5,
    LOWEST_ADDRESS = 1 << 16,
#ifdef _WIN32
    FIRST_ARGUMENT = HF_RCX,
    SECOND_ARGUMENT = HF_RDX,
#else
    FIRST_ARGUMENT = HF_RDI,
    SECOND_ARGUMENT = HF_RSI,
#endif
};

typedef enum {
    UNKNOWN,
    STATIC_ADDRESS,
    STACK_ADDRESS, /* counted from where the stack pointer stood when its place was last lost */
    MADE,
} value_kind;

typedef struct {
    value_kind kind;
    uintptr_t address;
    hf_value_origin origin;
} value;

typedef struct {
    value registers[HF_REGISTER_COUNT + 1];
    value spilled[SPILL_SLOTS];
    uintptr_t target; /* of a waiting path; 0 if there is none */
} path;

typedef struct {
    hf_address_space *space;
    hf_store_tracer *tracer;
    path current;
    path waiting[WAITING_PATHS];
} follower;

static value offset_by(const follower *state, value base, int64_t offset)
{
    base.address += (uintptr_t)offset;
    if (base.kind != MADE)
        return base;
    if (base.origin.kind != HF_ORIGIN_ALLOCATION)
        return (value){0};
    base.origin.offset += (int32_t)offset;
    base.origin.earlier_stores = state->tracer->store_count;
    return base;
}

static value operand_address(const follower *state, const hf_instruction *instruction)
{
    if (instruction->is_relative)
        return (value){STATIC_ADDRESS, instruction->next + (uintptr_t)instruction->displacement};
    return offset_by(state, state->current.registers[instruction->base], instruction->displacement);
}

static value *spill_slot(follower *state, value address)
{
    uintptr_t index = address.address / HF_WORD_BYTES;
    return address.kind == STACK_ADDRESS && index < SPILL_SLOTS ? &state->current.spilled[index] : NULL;
}

static value static_address(uintptr_t address)
{
    return address >= LOWEST_ADDRESS ? (value){STATIC_ADDRESS, address} : (value){0};
}

/* A word that is addressed relative to the code is the linker's note of where a symbol lies. */
static value load(follower *state, const hf_instruction *instruction)
{
    if (instruction->operand != HF_NO_REGISTER)
        return state->current.registers[instruction->operand];
    value base = state->current.registers[instruction->base];
    if (base.kind == MADE && base.origin.kind != HF_ORIGIN_ALLOCATION) {
        base.origin.kind = HF_ORIGIN_FIELD;
        return base;
    }
    value address = operand_address(state, instruction);
    if (instruction->is_relative)
        return static_address(hf_space_word(state->space, address.address));
    const value *slot = spill_slot(state, address);
    return slot ? *slot : (value){0};
}

static void store_at(follower *state, value address, value stored)
{
    value *slot = spill_slot(state, address);
    if (slot)
        *slot = stored;
    if (address.kind == MADE && stored.kind == STATIC_ADDRESS)
        state->tracer->on_reference(state->tracer, stored.address, &address.origin);
    if (address.kind != STATIC_ADDRESS)
        return;
    state->tracer->on_store(state->tracer, address.address, stored.kind == MADE ? &stored.origin : NULL);
    state->tracer->store_count++;
}

static void store(follower *state, const hf_instruction *instruction, value stored)
{
    if (instruction->operand != HF_NO_REGISTER)
        state->current.registers[instruction->operand] = stored;
    else
        store_at(state, operand_address(state, instruction), stored);
}

/* A call without a descriptor is of the runtime's C, and OCaml 5 fills a module's block by such a call. */
static void call(follower *state, const hf_instruction *instruction)
{
    value *registers = state->current.registers;
    hf_origin_kind kind = state->tracer->kind_of_call(state->tracer, instruction->next);
    value made = {MADE, .origin = {kind, instruction->next, 0, state->tracer->store_count}};
    if (kind == HF_ORIGIN_ALLOCATION) {
        registers[HF_R15] = made;
    } else if (kind == HF_ORIGIN_RESULT) {
        registers[HF_RAX] = made;
    } else {
        if (registers[FIRST_ARGUMENT].kind == STATIC_ADDRESS)
            store_at(state, registers[FIRST_ARGUMENT], registers[SECOND_ARGUMENT]);
        registers[HF_RAX] = registers[FIRST_ARGUMENT] = (value){0};
    }
}

/* Outside initialisers, the collector's call lies apart, and an allocation branches to it. */
static void branch_if_below(follower *state, const hf_instruction *instruction)
{
    uintptr_t return_address = instruction->next + (uintptr_t)instruction->immediate + DIRECT_CALL_BYTES;
    if (state->tracer->kind_of_call(state->tracer, return_address) == HF_ORIGIN_ALLOCATION) {
        hf_value_origin origin = {HF_ORIGIN_ALLOCATION, return_address, 0, state->tracer->store_count};
        state->current.registers[HF_R15] = (value){MADE, .origin = origin};
    }
}

static void forget_all(follower *state)
{
    state->current = (path){0};
}

static void jump(follower *state, const hf_instruction *instruction)
{
    uintptr_t target = instruction->next + (uintptr_t)instruction->immediate;
    path *room = NULL;
    for (size_t index = 0; index < WAITING_PATHS; index++) {
        if (state->waiting[index].target < instruction->next)
            room = &state->waiting[index];
    }
    if (room) {
        *room = state->current;
        room->target = target;
    }
    forget_all(state);
}

/* What was made counts most, and the path that jumped more than the one that falls through, which may have raised. */
static void merge_values(value *values, const value *others, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (values[index].kind == UNKNOWN || others[index].kind == MADE)
            values[index] = others[index];
    }
}

static void join_waiting(follower *state, uintptr_t address)
{
    for (const path *other = state->waiting; other < state->waiting + WAITING_PATHS; other++) {
        if (other->target != address)
            continue;
        merge_values(state->current.registers, other->registers, HF_REGISTER_COUNT);
        merge_values(state->current.spilled, other->spilled, SPILL_SLOTS);
    }
}

/* OCaml 5 switches stacks around a call of C, and keeps the stack pointer in a register meanwhile. */
static void anchor_stack(follower *state, const hf_instruction *instruction)
{
    value *stack = &state->current.registers[HF_RSP];
    if (stack->kind == STACK_ADDRESS || instruction->base != HF_RSP || instruction->opcode != 0x89)
        return;
    memset(state->current.spilled, 0, sizeof state->current.spilled);
    *stack = (value){STACK_ADDRESS, SPILL_SLOTS / 4 * HF_WORD_BYTES};
}

static void move_stack(follower *state, int words)
{
    state->current.registers[HF_RSP].address += (uintptr_t)(words * HF_WORD_BYTES);
}

static void add_immediate(follower *state, const hf_instruction *instruction)
{
    enum {
        ADD = 0,
        SUBTRACT = 5,
        COMPARE = 7,
    };
    value *target = &state->current.registers[instruction->operand];
    if (instruction->extension == ADD || instruction->extension == SUBTRACT)
        *target =
            offset_by(state, *target, instruction->extension == ADD ? instruction->immediate : -instruction->immediate);
    else if (instruction->extension != COMPARE)
        *target = (value){0};
}

/* Whichever operand the instruction writes, and what a division or a sign extension writes unasked. */
static void spoil_operands(follower *state, const hf_instruction *instruction)
{
    value *registers = state->current.registers;
    value stack = registers[HF_RSP];
    registers[instruction->reg] = registers[instruction->operand] = (value){0};
    if (instruction->opcode == 0xF7 || instruction->opcode == 0x99 || instruction->opcode < 0x40)
        registers[HF_RDX] = registers[HF_RAX] = (value){0};
    registers[HF_RSP] = stack;
}

static void execute(follower *state, hf_instruction *instruction)
{
    value *registers = state->current.registers;
    switch (instruction->opcode) {
    case 0x8B:
        registers[instruction->reg] = instruction->is_wide ? load(state, instruction) : (value){0};
        break;
    case 0x89:
        anchor_stack(state, instruction);
        store(state, instruction, instruction->is_wide ? registers[instruction->reg] : (value){0});
        break;
    case 0xC7:
        store(state, instruction, static_address((uintptr_t)instruction->immediate));
        break;
    case 0xB8:
        registers[instruction->reg] = static_address((uintptr_t)instruction->immediate);
        break;
    case 0x8D:
        registers[instruction->reg] = operand_address(state, instruction);
        break;
    case 0x05:
        registers[HF_RAX] = offset_by(state, registers[HF_RAX], instruction->immediate);
        break;
    case 0x81:
    case 0x83:
        add_immediate(state, instruction);
        break;
    case 0x50:
        move_stack(state, -1);
        break;
    case 0x58:
    case 0x8F:
        move_stack(state, 1);
        break;
    case 0xE8:
        call(state, instruction);
        break;
    case 0x72:
    case 0x0F82:
        branch_if_below(state, instruction);
        break;
    case 0xE9:
    case 0xEB:
        jump(state, instruction);
        break;
    case 0xC3:
        forget_all(state);
        break;
    case 0xFF:
        if (instruction->extension == 2)
            call(state, instruction);
        else if (instruction->extension == 4)
            forget_all(state);
        else if (instruction->extension == 6)
            move_stack(state, -1);
        else
            registers[instruction->operand] = (value){0};
        break;
    case 0x39: /* comparisons, tests and padding */
    case 0x3B:
    case 0x85:
    case 0xA8:
    case 0xF6:
    case 0x0F1F:
        break;
    default:
        spoil_operands(state, instruction);
    }
    registers[HF_NO_REGISTER] = (value){0};
}

uintptr_t hf_arch_trace_static_stores(hf_address_space *space, uintptr_t start, uintptr_t last_call,
                                      hf_store_tracer *tracer)
{
    follower state = {space, tracer};
    hf_instruction instruction;
    for (uintptr_t address = start;; address = instruction.next) {
        if (!hf_instruction_decode(space, address, &instruction))
            return address;
        if (address >= last_call && instruction.opcode == 0xC3)
            return 0;
        join_waiting(&state, address);
        execute(&state, &instruction);
    }
}

#endif
