#include "object/linux/unwind_rules.h"

#include "object/dwarf_lines.h"

enum {
    ENCODING_UDATA4 = 0x03,
    ENCODING_RELATIVE_SDATA4 = 0x1b,
    ENCODING_TABLE_SDATA4 = 0x3b,
    MAX_REMEMBERED = 4,
};

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_TOGGLE_SIGNATURE = 0x2d, /* of the return address, which is never looked at */
    CFA_GNU_ARGS_SIZE = 0x2e,

    /* These carry an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

/* A register that is somewhere, but not in a slot of the frame. */
enum {
    ELSEWHERE = -HF_RULE_UNKNOWN - 1
};

const uint8_t hf_kept_registers[HF_KEPT_REGISTER_COUNT] = {HF_KEPT_REGISTERS};

typedef struct {
    uintptr_t location;
    uintptr_t target;
    uint64_t code_alignment;
    int64_t data_alignment;
    hf_unwind_rule rule;
    hf_unwind_rule initial;
    hf_unwind_rule remembered[MAX_REMEMBERED];
    unsigned remembered_count;
} interpreter;

static int32_t load_i32(const uint8_t *bytes)
{
    return (int32_t)hf_load_u32(bytes);
}

/* The entry that starts last at or before the address, or NULL. */
static const uint8_t *search_index(const uint8_t *index, uintptr_t address)
{
    if (index[0] != 1 || index[1] != ENCODING_RELATIVE_SDATA4 || index[2] != ENCODING_UDATA4 ||
        index[3] != ENCODING_TABLE_SDATA4)
        return NULL;

    const uint8_t *table = index + 12;
    size_t low = 0;
    for (size_t high = hf_load_u32(index + 8); low < high;) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)(index + load_i32(table + middle * 8)) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + load_i32(table + low * 8 - 4) : NULL;
}

static hf_cursor entry_body(const uint8_t *entry)
{
    return hf_cursor_over(entry + 4, (size_t)HF_MAX(load_i32(entry), 0), 0);
}

static void set_saved(interpreter *state, uint64_t number, int slot)
{
    for (size_t index = 0; index < HF_KEPT_REGISTER_COUNT; index++) {
        if (hf_kept_registers[index] == number)
            state->rule.saved[index] = (hf_saved_slot)slot;
    }
}

static void set_offset(interpreter *state, uint64_t number, int64_t factored)
{
    int64_t bytes = factored * state->data_alignment;
    bool fits = bytes % 8 == 0 && bytes != 0 && bytes / 8 > ELSEWHERE && bytes / 8 < HF_RULE_UNKNOWN;
    set_saved(state, number, fits ? (int)(bytes / 8) : ELSEWHERE);
}

static void set_register(interpreter *state, uint64_t number, uint64_t holder)
{
    bool is_followed = false;
    for (size_t index = 0; index < HF_KEPT_REGISTER_COUNT; index++)
        is_followed |= number == HF_DWARF_RETURN_ADDRESS && hf_kept_registers[index] == holder;
    set_saved(state, number, is_followed ? HF_RULE_UNCHANGED : ELSEWHERE);
    if (is_followed)
        state->rule.return_register = (uint8_t)holder;
}

static void restore(interpreter *state, uint64_t number)
{
    if (number == HF_DWARF_RETURN_ADDRESS)
        state->rule.return_register = state->initial.return_register;
    for (size_t index = 0; index < HF_KEPT_REGISTER_COUNT; index++) {
        if (hf_kept_registers[index] == number)
            state->rule.saved[index] = state->initial.saved[index];
    }
}

static void set_base(interpreter *state, hf_cursor *program)
{
    state->rule.base = (uint8_t)hf_cursor_varint_below(program, HF_DWARF_REGISTER_COUNT);
    state->rule.expression = NULL;
}

/* The operations that start with a register's number. */
static void run_on_register(interpreter *state, uint8_t opcode, hf_cursor *program)
{
    uint64_t number = hf_cursor_varint(program);
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
        set_offset(state, number, (int64_t)hf_cursor_varint_below(program, INT32_MAX));
        break;
    case CFA_OFFSET_EXTENDED_SF:
        set_offset(state, number, hf_cursor_sleb128(program));
        break;
    case CFA_RESTORE_EXTENDED:
        restore(state, number);
        break;
    case CFA_UNDEFINED:
        set_saved(state, number, HF_RULE_UNKNOWN);
        break;
    case CFA_SAME_VALUE:
        set_saved(state, number, HF_RULE_UNCHANGED);
        break;
    case CFA_REGISTER:
        set_register(state, number, hf_cursor_varint(program));
        break;
    case CFA_EXPRESSION:
        hf_cursor_string(program);
        set_saved(state, number, ELSEWHERE);
        break;
    default:
        hf_cursor_fail(program, "an unknown operation");
    }
}

static void run_extended(interpreter *state, uint8_t opcode, hf_cursor *program)
{
    switch (opcode) {
    case CFA_NOP:
    case CFA_TOGGLE_SIGNATURE:
        break;
    case CFA_ADVANCE_LOC1:
        state->location += hf_cursor_u8(program) * state->code_alignment;
        break;
    case CFA_ADVANCE_LOC2:
        state->location += hf_cursor_u16(program) * state->code_alignment;
        break;
    case CFA_ADVANCE_LOC4:
        state->location += hf_cursor_u32(program) * state->code_alignment;
        break;
    case CFA_REMEMBER_STATE:
        state->remembered[state->remembered_count++ % MAX_REMEMBERED] = state->rule;
        break;
    case CFA_RESTORE_STATE:
        state->rule = state->remembered[--state->remembered_count % MAX_REMEMBERED];
        break;
    case CFA_DEF_CFA:
        set_base(state, program);
        state->rule.offset = (int32_t)hf_cursor_varint(program);
        break;
    case CFA_DEF_CFA_REGISTER:
        set_base(state, program);
        break;
    case CFA_DEF_CFA_OFFSET:
        state->rule.offset = (int32_t)hf_cursor_varint(program);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        state->rule.offset = (int32_t)(hf_cursor_sleb128(program) * state->data_alignment);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        state->rule.expression = program->next;
        hf_cursor_bytes(program, hf_cursor_varint_below(program, 0x80));
        break;
    case CFA_GNU_ARGS_SIZE:
        hf_cursor_varint(program);
        break;
    default:
        run_on_register(state, opcode, program);
    }
}

static bool run(interpreter *state, hf_cursor program)
{
    while (hf_cursor_remaining(&program) && state->location <= state->target) {
        uint8_t opcode = hf_cursor_u8(&program);
        unsigned operand = opcode & 0x3f;
        if (opcode >= CFA_RESTORE)
            restore(state, operand);
        else if (opcode >= CFA_OFFSET)
            set_offset(state, operand, (int64_t)hf_cursor_varint_below(&program, INT32_MAX));
        else if (opcode >= CFA_ADVANCE_LOC)
            state->location += operand * state->code_alignment;
        else
            run_extended(state, opcode, &program);
    }
    return !program.problem;
}

/* Runs the common entry's operations. Linkers write addresses in one encoding, and no other is understood. */
static bool run_common_entry(interpreter *state, hf_cursor entry)
{
    hf_cursor_u32(&entry);
    hf_cursor_u8(&entry);
    hf_slice augmentation = hf_cursor_c_string(&entry);
    state->code_alignment = hf_cursor_varint(&entry);
    state->data_alignment = hf_cursor_sleb128(&entry);
    if (hf_cursor_varint(&entry) != HF_DWARF_RETURN_ADDRESS || !hf_slice_starts_with(augmentation, "z"))
        return false;

    /* The encoding is the last of the data, as its letter is the last that has any. */
    hf_slice data = hf_cursor_string(&entry);
    if (data.length == 0 || data.text[data.length - 1] != ENCODING_RELATIVE_SDATA4 || !run(state, entry))
        return false;
    state->initial = state->rule;
    return true;
}

bool hf_unwind_rule_find(const uint8_t *index, uintptr_t address, hf_unwind_rule *rule_out)
{
    const uint8_t *entry = index ? search_index(index, address) : NULL;
    if (!entry)
        return false;

    interpreter state = {.target = address, .rule.return_register = HF_DWARF_RETURN_ADDRESS};
    hf_cursor body = entry_body(entry);
    if (!run_common_entry(&state, entry_body(entry + 4 - hf_cursor_u32(&body))))
        return false;
    state.location = (uintptr_t)(entry + 8 + (int32_t)hf_cursor_u32(&body));
    if (address - state.location >= hf_cursor_u32(&body))
        return false;
    hf_cursor_string(&body);
    if (!run(&state, body))
        return false;

    hf_saved_slot *saved = state.rule.saved;
    if (saved[HF_RULE_RETURN] == ELSEWHERE || (saved[HF_RULE_RETURN] == HF_RULE_UNCHANGED && !HF_HAS_LINK_REGISTER))
        return false;
    for (size_t kept = 0; kept < HF_KEPT_REGISTER_COUNT; kept++) {
        if (saved[kept] == ELSEWHERE)
            saved[kept] = HF_RULE_UNKNOWN;
    }
    *rule_out = state.rule;
    return true;
}

uintptr_t hf_unwind_function_start(const uint8_t *index, uintptr_t address)
{
    const uint8_t *entry = search_index(index, address);
    if (!entry)
        return 0;
    uintptr_t start = (uintptr_t)(entry + 8 + load_i32(entry + 8));
    return address - start < hf_load_u32(entry + 12) ? start : 0;
}
