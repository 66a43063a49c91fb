/* Rules for the runtime's assembly, which passes between OCaml and C, and from one stack to another.
 *
 * Each routine is run on symbols instead of numbers: a value is what a register first held, or what an instruction
 * gave, plus a constant. Stores are remembered. Wherever the first stack pointer can then be had from a register,
 * through at most two loads, there is a rule. So no version's routines or structures are described here. */
#include "export/pdb/frame_rules.h"

enum {
    WORD_BYTES = 8,
    MOST_FACTS = 48,
    LONGEST_ROUTINE = 1 << 10,
    MOST_VISITS = 1 << 16,
    LARGEST_OFFSET = 1 << 18,
    LOWEST_DEPTH = -64,
};

/* Symbols. */
enum {
    UNKNOWN,
    FIRST_VALUE, /* plus a register's number */
    ENTRY = FIRST_VALUE + HF_RSP,
    CODE = FIRST_VALUE + HF_REGISTER_COUNT,
    RESULT, /* plus the instruction's offset */
};

typedef struct {
    uint32_t symbol;
    int32_t offset;
} value;

typedef struct {
    value at;
    value holds;
} fact;

typedef struct {
    value registers[HF_REGISTER_COUNT + 1]; /* the last stands for none */
    fact facts[MOST_FACTS];
    size_t fact_count;
    bool has_lost_return; /* a call has overwritten it */
} machine;

typedef struct {
    hf_address_space space;
    hf_address_range code;
    uint32_t *numbers; /* of the machine before each byte's instruction, from 1 */
    hf_vector(machine) machines;
    hf_u32_vector pending;
    hf_map handlers; /* their offsets are the keys */
    bool is_contradicted;
} analysis;

static bool same(value one, value other)
{
    return one.symbol == other.symbol && one.offset == other.offset;
}

static value plus(value base, int64_t bytes)
{
    int64_t offset = base.offset + bytes;
    bool is_known = base.symbol != UNKNOWN && offset > -LARGEST_OFFSET && offset < LARGEST_OFFSET;
    return is_known ? (value){base.symbol, (int32_t)offset} : (value){0};
}

static bool is_kept_by_c(unsigned which)
{
    return which == HF_RBX || (which >= HF_RSP && which <= HF_RDI) || which >= HF_R12;
}

static void enter(machine *state)
{
    *state = (machine){0};
    for (uint32_t which = 0; which < HF_REGISTER_COUNT; which++)
        state->registers[which].symbol = FIRST_VALUE + which;
}

static value load(const machine *state, value at)
{
    for (size_t index = 0; index < state->fact_count; index++) {
        if (same(state->facts[index].at, at))
            return state->facts[index].holds;
    }
    return (value){0};
}

static void store(machine *state, value at, value stored)
{
    for (size_t index = 0; index < state->fact_count; index++) {
        if (same(state->facts[index].at, at))
            state->facts[index] = state->facts[--state->fact_count];
    }
    if (at.symbol != UNKNOWN && stored.symbol != UNKNOWN && state->fact_count < MOST_FACTS)
        state->facts[state->fact_count++] = (fact){at, stored};
}

/* ---- Rules ---- */

static bool find_path(const machine *state, value from, unsigned loads_left, hf_return_rule *rule)
{
    if (loads_left == 0) {
        rule->depth = -from.offset;
        return from.symbol == ENTRY && rule->depth % WORD_BYTES == 0 &&
               rule->depth >= (rule->load_count ? 0 : LOWEST_DEPTH);
    }
    for (size_t index = 0; index < state->fact_count; index++) {
        const fact *known = &state->facts[index];
        int32_t offset = known->at.offset - from.offset;
        rule->loads[rule->load_count - loads_left] = offset;
        if (known->at.symbol == from.symbol && offset >= 0 && offset % WORD_BYTES == 0 &&
            find_path(state, known->holds, loads_left - 1, rule))
            return true;
    }
    return false;
}

static bool find_rule_among(const machine *state, unsigned registers, hf_return_rule *rule)
{
    for (unsigned loads = 0; loads <= HF_MOST_RULE_LOADS; loads++) {
        /* Unwind data cannot name rax as a base. */
        for (unsigned which = HF_RCX; which < HF_REGISTER_COUNT; which++) {
            *rule = (hf_return_rule){.base = (uint8_t)which, .load_count = (uint8_t)loads};
            if (registers >> which & 1 && find_path(state, state->registers[which], loads, rule))
                return true;
        }
    }
    return false;
}

/* The domain's state, at r14, is right only for the innermost frame, so it is of no use during a call. */
static bool find_rule(const machine *state, bool is_calling, hf_return_rule *rule)
{
    if (state->has_lost_return ||
        !(find_rule_among(state, 1U << HF_RSP, rule) || find_rule_among(state, ~(1U << HF_R14), rule) ||
          (!is_calling && find_rule_among(state, 1U << HF_R14, rule))))
        return false;

    for (int32_t below = WORD_BYTES; below <= rule->depth && rule->saved_count < HF_MOST_SAVED_REGISTERS;
         below += WORD_BYTES) {
        value saved = load(state, (value){ENTRY, -below});
        unsigned which = saved.symbol - FIRST_VALUE;
        if (which >= HF_REGISTER_COUNT || which == HF_RSP || saved.offset != 0 || !is_kept_by_c(which))
            break;
        rule->saved[rule->saved_count++] = (uint8_t)which;
    }
    return true;
}

/* A new fiber's stack starts at the record of its handlers, which the code has reached by another way to note the
 * parent in it. That they are the same shows when the routine returns through the record. */
static void assume_new_fiber(machine *state)
{
    for (size_t index = 0; index < state->fact_count; index++) {
        fact parent = state->facts[index];
        if (parent.at.symbol >= RESULT && same(load(state, parent.holds), (value){ENTRY, 0})) {
            store(state, (value){state->registers[HF_RSP].symbol, parent.at.offset}, parent.holds);
            return;
        }
    }
}

static bool is_call(const hf_instruction *instruction)
{
    return instruction->opcode == 0xE8 || (instruction->opcode == 0xFF && instruction->extension == 2);
}

static void begin_call(machine *state)
{
    for (unsigned which = 0; which < HF_REGISTER_COUNT; which++)
        state->registers[which] = is_kept_by_c(which) ? state->registers[which] : (value){0};
    state->has_lost_return |= state->registers[HF_RSP].symbol == ENTRY && state->registers[HF_RSP].offset > 0;
    hf_return_rule rule;
    if (!find_rule(state, true, &rule))
        assume_new_fiber(state);
}

/* ---- Instructions ---- */

static value pop(machine *state)
{
    value popped = load(state, state->registers[HF_RSP]);
    state->registers[HF_RSP] = plus(state->registers[HF_RSP], WORD_BYTES);
    return popped;
}

static void push(machine *state, value pushed)
{
    state->registers[HF_RSP] = plus(state->registers[HF_RSP], -WORD_BYTES);
    store(state, state->registers[HF_RSP], pushed);
}

static void move_to_register(machine *state, const hf_instruction *instruction, value memory, value result)
{
    value moved = instruction->operand != HF_NO_REGISTER ? state->registers[instruction->operand] : load(state, memory);
    bool is_new = moved.symbol == UNKNOWN;
    if (is_new && instruction->reg == HF_RSP && instruction->base != HF_NO_REGISTER && instruction->displacement == 0) {
        /* A fiber's first word is its stack pointer, which points at a return address. */
        enter(state);
        return;
    }
    if (is_new)
        store(state, memory, result);
    state->registers[instruction->reg] = is_new ? result : moved;
}

static bool changes_no_register(const hf_instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    bool compares = (opcode >= 0x38 && opcode <= 0x3D) || opcode == 0x84 || opcode == 0x85 ||
                    (opcode >= 0x80 && opcode <= 0x83 && instruction->extension == 7) ||
                    (opcode >> 1 == 0xF6 >> 1 && instruction->extension == 0);
    bool moves_floats = opcode >> 1 == 0x0F10 >> 1 || opcode >> 1 == 0x0F28 >> 1;
    return compares || moves_floats || hf_instruction_is_padding(instruction);
}

static void compute(const analysis *state, machine *now, const hf_instruction *instruction, value result)
{
    unsigned opcode = instruction->opcode;
    value *registers = now->registers;
    value memory = plus(registers[instruction->base], instruction->displacement);
    bool has_constant = (opcode == 0x81 || opcode == 0x83) && instruction->is_wide;
    uintptr_t relative = instruction->next + (uintptr_t)(intptr_t)instruction->displacement;

    if (opcode == 0x50 || opcode == 0x68 || opcode == 0x6A) {
        push(now, registers[instruction->reg]);
    } else if (opcode == 0xFF && instruction->extension == 6) {
        push(now, load(now, memory));
    } else if (opcode == 0x58) {
        value popped = pop(now);
        registers[instruction->reg] = popped;
    } else if (opcode == 0x8F) {
        store(now, memory, pop(now));
    } else if (opcode == 0x8B && instruction->is_wide) {
        move_to_register(now, instruction, memory, result);
    } else if (opcode == 0x89 && instruction->is_wide) {
        store(now, memory, registers[instruction->reg]);
        registers[instruction->operand] = registers[instruction->reg];
    } else if (opcode == 0x8D && instruction->is_relative && hf_range_holds(state->code, relative)) {
        registers[instruction->reg] = (value){CODE, (int32_t)(relative - state->code.start)};
    } else if (opcode == 0x8D) {
        registers[instruction->reg] = memory.symbol == UNKNOWN ? result : memory;
    } else if (has_constant && (instruction->extension == 0 || instruction->extension == 5)) {
        int64_t added = instruction->extension == 0 ? instruction->immediate : -instruction->immediate;
        registers[instruction->operand] = plus(registers[instruction->operand], added);
        store(now, memory, (value){0});
    } else if (!changes_no_register(instruction)) {
        bool has_extension = has_constant || opcode == 0xC7;
        registers[has_extension ? HF_NO_REGISTER : instruction->reg] = (value){0};
        registers[instruction->operand] = has_extension ? result : (value){0};
        store(now, memory, (value){0});
    }
    registers[HF_NO_REGISTER] = (value){0};
}

/* ---- Flow ---- */

/* Keeps what both know, and tells whether that is less. */
static bool merge(machine *known, const machine *other)
{
    bool has_changed = other->has_lost_return && !known->has_lost_return;
    known->has_lost_return |= other->has_lost_return;
    for (unsigned which = 0; which < HF_REGISTER_COUNT; which++) {
        if (known->registers[which].symbol != UNKNOWN && !same(known->registers[which], other->registers[which])) {
            known->registers[which] = (value){0};
            has_changed = true;
        }
    }
    for (size_t index = known->fact_count; index-- > 0;) {
        if (!same(load(other, known->facts[index].at), known->facts[index].holds)) {
            known->facts[index] = known->facts[--known->fact_count];
            has_changed = true;
        }
    }
    return has_changed;
}

static hf_error *reach(analysis *state, uintptr_t address, const machine *now)
{
    if (!hf_range_holds(state->code, address)) {
        state->is_contradicted = true;
        return NULL;
    }
    uint32_t offset = (uint32_t)(address - state->code.start);
    if (state->numbers[offset] == 0) {
        HF_TRY(hf_vector_push(&state->machines, *now));
        state->numbers[offset] = (uint32_t)state->machines.count;
    } else if (!merge(&state->machines.items[state->numbers[offset] - 1], now)) {
        return NULL;
    }
    return hf_vector_push(&state->pending, offset);
}

static bool has_no_frame(const machine *now)
{
    return same(now->registers[HF_RSP], (value){ENTRY, 0});
}

/* Without a frame, a jump is as good as a call. One routine also drops its caller's frame, and then raises. */
static hf_error *jump(analysis *state, uintptr_t target, const machine *now)
{
    if (now->registers[HF_RSP].symbol == ENTRY && now->registers[HF_RSP].offset > 0)
        return NULL;
    if (!has_no_frame(now))
        return reach(state, target, now);
    machine entered;
    enter(&entered);
    return hf_range_holds(state->code, target) ? reach(state, target, &entered) : NULL;
}

/* Any address of code on the stack is a handler's, which goes on just above it. */
static hf_error *reach_handlers(analysis *state, const machine *now)
{
    machine raised = *now;
    memset(raised.registers, 0, sizeof raised.registers);
    raised.registers[HF_R14] = now->registers[HF_R14];
    for (size_t index = 0; index < now->fact_count; index++) {
        const fact *known = &now->facts[index];
        raised.registers[HF_RSP] = plus(known->at, WORD_BYTES);
        if (known->holds.symbol != CODE || known->at.symbol != now->registers[HF_RSP].symbol)
            continue;
        HF_TRY(hf_map_put(&state->handlers, (uint64_t)known->holds.offset, 0));
        HF_TRY(reach(state, state->code.start + (uintptr_t)known->holds.offset, &raised));
    }
    return NULL;
}

static hf_error *visit(analysis *state, uint32_t offset)
{
    machine now = state->machines.items[state->numbers[offset] - 1];
    hf_instruction instruction;
    if (!hf_instruction_decode(&state->space, state->code.start + offset, &instruction)) {
        state->is_contradicted = true;
        return NULL;
    }
    unsigned opcode = instruction.opcode;
    uintptr_t target = instruction.next + (uintptr_t)instruction.immediate;
    if (opcode == 0xC3 || (opcode == 0xFF && instruction.extension == 4)) {
        state->is_contradicted |= !has_no_frame(&now);
        return NULL;
    }
    if (opcode == 0xE9 || opcode == 0xEB)
        return jump(state, target, &now);

    if (opcode >> 4 == 0x7 || opcode >> 4 == 0x0F8) {
        HF_TRY(jump(state, target, &now));
    } else if (is_call(&instruction)) {
        begin_call(&now);
        HF_TRY(reach_handlers(state, &now));
    } else if (hf_instruction_cuts_stack(&state->space, &instruction)) {
        enter(&now);
        now.registers[HF_RSP].offset = -WORD_BYTES;
    } else {
        compute(state, &now, &instruction, (value){RESULT + offset, 0});
    }
    return reach(state, instruction.next, &now);
}

/* A routine starts at each instruction that no earlier one leads to. */
static hf_error *run_routines(analysis *state, uintptr_t last_start)
{
    machine entered;
    enter(&entered);
    size_t visits = 0;
    hf_instruction instruction;
    for (uintptr_t address = state->code.start; address < last_start && !state->is_contradicted;
         address = instruction.next) {
        state->is_contradicted = !hf_instruction_decode(&state->space, address, &instruction);
        if (state->numbers[address - state->code.start] == 0 && !hf_instruction_is_padding(&instruction))
            HF_TRY(reach(state, address, &entered));
        while (state->pending.count > 0 && !state->is_contradicted) {
            HF_TRY(visit(state, state->pending.items[--state->pending.count]));
            state->is_contradicted |= ++visits > MOST_VISITS;
        }
    }
    return NULL;
}

static hf_error *add_spans(analysis *state, hf_frame_spans *spans, const char **doubt)
{
    hf_instruction instruction;
    for (uintptr_t address = state->code.start; address < state->code.end; address = instruction.next) {
        uint32_t number = state->numbers[address - state->code.start];
        instruction.next = address + 1;
        if (number == 0 || !hf_instruction_decode(&state->space, address, &instruction))
            continue;
        machine *now = &state->machines.items[number - 1];
        if (is_call(&instruction))
            begin_call(now);
        hf_frame_span span = {{address, instruction.next}};
        if (!find_rule(now, is_call(&instruction), &span.rule)) {
            *doubt = "in places it keeps its return address where unwind data cannot point";
            continue;
        }
        if (hf_map_find(&state->handlers, address - state->code.start))
            hf_frame_spans_cede_byte(spans, &span);
        HF_TRY(hf_frame_spans_add(spans, span));
    }
    return NULL;
}

hf_error *hf_assembly_frames(const hf_address_space *space, hf_address_range assembly, hf_frame_spans *spans,
                             const char **doubt_out)
{
    analysis state = {*space, {assembly.start, assembly.end + LONGEST_ROUTINE}};
    state.numbers = hf_array_new(uint32_t, state.code.end - state.code.start);
    hf_error *error = state.numbers ? run_routines(&state, assembly.end) : &hf_out_of_memory;
    *doubt_out = state.is_contradicted ? "it is not understood" : NULL;
    if (!error && !state.is_contradicted)
        error = add_spans(&state, spans, doubt_out);
    hf_free(state.numbers);
    hf_vector_deinit(&state.machines);
    hf_vector_deinit(&state.pending);
    hf_map_deinit(&state.handlers);
    return error;
}
