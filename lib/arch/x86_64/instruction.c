#include "arch/x86_64/instruction.h"

#include "base/cursor.h"

enum {
    LONGEST_INSTRUCTION = 15,
    REX_WIDE = 8,
    REX_REG = 4,
    REX_INDEX = 2,
    REX_BASE = 1,
    ESCAPE = 0x0F,
};

/* What follows each opcode of one byte.
 *   .  nothing          r  nothing, and the opcode holds a register    x  not known here
 *   b  8 bits           z  16 or 32 bits          w  16 bits           v  as r, then a value of any width
 *   m  an operand byte  M  that, then b           Z  that, then z      t  that, then a value if it is a test */
static const char shapes[] = "mmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxx"
                             "mmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxx"
                             "xxxxxxxxxxxxxxxxrrrrrrrrrrrrrrrr"
                             "xxxmxxxxzZbMxxxxbbbbbbbbbbbbbbbb"
                             "MZxMmmmmmmmmmmmmrrrrrrrr..x.xx.."
                             "xxxx....bz......vvvvvvvvvvvvvvvv"
                             "MMw.xxMZx.xx.bxxmmmmxxx.mmmmmmmm"
                             "bbbbxxxxzzxbxxxxxxxx..tt......mm";

static char escaped_shape(unsigned second)
{
    if (second >= 0x80 && second <= 0x8F)
        return 'z';
    if (second >= 0xC8 && second <= 0xCF)
        return 'r';
    if (second && strchr("\x05\x0B\x31\x77\xA2", (int)second))
        return '.';
    return second && strchr("\x3A\x70\x71\x72\x73\xA4\xAC\xBA\xC2\xC4\xC5\xC6", (int)second) ? 'M' : 'm';
}

static hf_register extended(unsigned bits, unsigned rex_bit)
{
    return (hf_register)((bits & 7) | (rex_bit ? 8 : 0));
}

static int64_t read_signed(hf_cursor *code, unsigned bytes)
{
    if (bytes == 1)
        return (int8_t)hf_cursor_u8(code);
    if (bytes == 2)
        return (int16_t)hf_cursor_u16(code);
    if (bytes == 4)
        return (int32_t)hf_cursor_u32(code);
    return bytes ? (int64_t)hf_cursor_u64(code) : 0;
}

static void read_operands(hf_cursor *code, unsigned rex, hf_instruction *instruction)
{
    unsigned byte = hf_cursor_u8(code);
    unsigned mode = byte >> 6;
    instruction->extension = byte >> 3 & 7;
    instruction->reg = extended(byte >> 3, rex & REX_REG);
    if (mode == 3) {
        instruction->operand = extended(byte, rex & REX_BASE);
        return;
    }
    bool has_index = false;
    instruction->is_relative = mode == 0 && (byte & 7) == HF_RBP;
    if ((byte & 7) == HF_RSP) {
        byte = hf_cursor_u8(code);
        has_index = extended(byte >> 3, rex & REX_INDEX) != HF_RSP;
    }
    bool has_base = mode != 0 || (byte & 7) != HF_RBP;
    instruction->displacement = (int32_t)read_signed(code, mode == 2 || !has_base ? 4 : mode);
    if (has_base && !has_index)
        instruction->base = extended(byte, rex & REX_BASE);
}

static unsigned immediate_bytes(char shape, const hf_instruction *instruction, bool is_16_bits)
{
    unsigned usual = is_16_bits && !instruction->is_wide ? 2 : 4;
    if (shape == 't' && instruction->extension <= 1)
        return instruction->opcode == 0xF6 ? 1 : usual;
    if (shape == 'v' && instruction->opcode == 0xB0)
        return 1;
    if (shape == 'v')
        return instruction->is_wide ? 8 : usual;
    if (shape == 'z' || shape == 'Z')
        return usual;
    if (shape == 'w')
        return 2;
    return shape == 'b' || shape == 'M';
}

static bool decode(hf_cursor *code, hf_instruction *instruction)
{
    bool is_16_bits = false;
    unsigned byte = hf_cursor_u8(code);
    for (; byte && strchr("\x26\x2E\x36\x3E\x64\x65\x66\x67\xF0\xF2\xF3", (int)byte); byte = hf_cursor_u8(code)) {
        is_16_bits |= byte == 0x66;
        instruction->has_f3_prefix |= byte == 0xF3;
    }
    unsigned rex = (byte & 0xF0) == 0x40 ? byte : 0;
    instruction->is_wide = rex & REX_WIDE;
    instruction->opcode = rex ? hf_cursor_u8(code) : byte;

    char shape = shapes[instruction->opcode];
    if (instruction->opcode == ESCAPE) {
        byte = hf_cursor_u8(code);
        shape = escaped_shape(byte);
        instruction->opcode = ESCAPE << 8 | byte;
        if (byte == 0x38 || byte == 0x3A)
            instruction->opcode = instruction->opcode << 8 | hf_cursor_u8(code);
    }
    if (shape == 'r' || shape == 'v') {
        instruction->reg = extended(instruction->opcode, rex & REX_BASE);
        instruction->opcode &= ~7U;
    }
    if (strchr("mMZt", shape))
        read_operands(code, rex, instruction);
    instruction->immediate = read_signed(code, immediate_bytes(shape, instruction, is_16_bits));
    return shape != 'x' && !code->problem;
}

bool hf_instruction_decode(hf_address_space *space, uintptr_t address, hf_instruction *instruction_out)
{
    const void *bytes = hf_space_bytes(space, address, LONGEST_INSTRUCTION);
    hf_cursor code = hf_cursor_over(bytes, bytes ? LONGEST_INSTRUCTION : 0, address);
    *instruction_out = (hf_instruction){.reg = HF_NO_REGISTER, .operand = HF_NO_REGISTER, .base = HF_NO_REGISTER};
    bool known = decode(&code, instruction_out);
    instruction_out->next = (uintptr_t)hf_cursor_offset(&code);
    return known;
}
