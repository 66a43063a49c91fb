/* The unwind data that x86-64 Windows requires of every C function that has a frame. */
#include "arch/x86_64/unwind.h"
#include "arch/x86_64/unwind_codes.h"

#ifdef HF_ARCH_X86_64

enum {
    ENTRY_BYTES = 12, /* offsets in the image of the function's start, its end and its record */
    RECORD_HEAD_BYTES = 4,
    CODE_BYTES = 2,
    LONGEST_CHAIN = 32,
};

uintptr_t hf_unwind_data_find(hf_address_space *space, const hf_pe_image *image, uintptr_t address)
{
    uintptr_t offset = address - image->base;
    for (uintptr_t low = 0, high = image->function_count; low < high;) {
        uintptr_t middle = (low + high) / 2;
        uintptr_t entry = image->functions + middle * ENTRY_BYTES;
        if (offset < hf_space_u32(space, entry))
            high = middle;
        else if (offset >= hf_space_u32(space, entry + 4))
            low = middle + 1;
        else
            return entry;
    }
    return 0;
}

/* An epilogue has a fixed form: it frees the frame, pops registers, and returns or jumps to another function. */
static bool finish_epilogue(hf_address_space *space, uintptr_t start, uintptr_t end, hf_machine *machine)
{
    hf_machine after = *machine;
    hf_instruction next;
    if (!hf_instruction_decode(space, after.address, &next))
        return false;
    if ((next.opcode == 0x81 || next.opcode == 0x83) && next.extension == 0 && next.operand == HF_RSP) {
        after.registers[HF_RSP] += (uintptr_t)next.immediate;
        hf_instruction_decode(space, next.next, &next);
    } else if (next.opcode == 0x8D && next.reg == HF_RSP && next.base != HF_NO_REGISTER) {
        after.registers[HF_RSP] = after.registers[next.base] + (uintptr_t)(int64_t)next.displacement;
        hf_instruction_decode(space, next.next, &next);
    }
    while (next.opcode == 0x58) {
        after.registers[next.reg] = hf_machine_pop(&after, space);
        hf_instruction_decode(space, next.next, &next);
    }

    uintptr_t target = next.next + (uintptr_t)next.immediate;
    bool jumps_out = (next.opcode == 0xE9 || next.opcode == 0xEB) && (target <= start || target >= end);
    bool is_tail_call = next.opcode == 0xFF && next.extension == 4 && next.is_wide;
    if (next.opcode != 0xC3 && !jumps_out && !is_tail_call)
        return false;
    /* A jump out of the function may also lead to its own cold part. */
    after.address = hf_machine_pop(&after, space);
    if (!hf_arch_follows_call(space, after.address))
        return false;
    *machine = after;
    return true;
}

/* How many places a step takes in the record; 0 for one that is not known. */
static unsigned step_size(unsigned step, unsigned detail)
{
    static const uint8_t sizes[16] = {
        [HF_UNWIND_PUSH] = 1,
        [HF_UNWIND_ALLOCATE_LARGE] = 2,
        [HF_UNWIND_ALLOCATE_SMALL] = 1,
        [HF_UNWIND_SET_FRAME_REGISTER] = 1,
        [HF_UNWIND_SAVE] = 2,
        [HF_UNWIND_SAVE_FAR] = 3,
        [HF_UNWIND_EPILOGUE] = 1,
        [HF_UNWIND_SAVE_VECTOR] = 2,
        [HF_UNWIND_SAVE_VECTOR_FAR] = 3,
    };
    return sizes[step] + (step == HF_UNWIND_ALLOCATE_LARGE && detail != 0);
}

/* Undoes the steps of the prologue that end within its first `done` bytes. */
static bool undo_prologue(hf_address_space *space, uintptr_t record, uintptr_t done, hf_machine *machine)
{
    uintptr_t *registers = machine->registers;
    unsigned frame_byte = hf_space_u8(space, record + 3);
    uintptr_t from_frame_register = registers[frame_byte & 15] - 16 * (uintptr_t)(frame_byte >> 4);
    bool is_past_prologue = done >= hf_space_u8(space, record + 1);
    uintptr_t frame = (frame_byte & 15) && is_past_prologue ? from_frame_register : registers[HF_RSP];

    uintptr_t code = record + RECORD_HEAD_BYTES;
    for (uintptr_t end = code + (uintptr_t)CODE_BYTES * hf_space_u8(space, record + 2); code < end;) {
        unsigned step = hf_space_u8(space, code + 1) & 15;
        unsigned detail = hf_space_u8(space, code + 1) >> 4;
        unsigned size = step_size(step, detail);
        bool was_taken = hf_space_u8(space, code) <= done;
        uintptr_t amount = size == 3 ? hf_space_u32(space, code + 2) : 8 * (uintptr_t)hf_space_u16(space, code + 2);
        code += (uintptr_t)CODE_BYTES * size;
        if (size == 0)
            return false;
        if (!was_taken)
            continue;
        if (step == HF_UNWIND_PUSH)
            registers[detail] = hf_machine_pop(machine, space);
        else if (step == HF_UNWIND_ALLOCATE_LARGE || step == HF_UNWIND_ALLOCATE_SMALL)
            registers[HF_RSP] += step == HF_UNWIND_ALLOCATE_LARGE ? amount : 8 * (uintptr_t)detail + 8;
        else if (step == HF_UNWIND_SET_FRAME_REGISTER)
            registers[HF_RSP] = from_frame_register;
        else if (step == HF_UNWIND_SAVE || step == HF_UNWIND_SAVE_FAR)
            registers[detail] = hf_space_word(space, frame + amount);
    }
    return true;
}

bool hf_unwind_data_apply(hf_address_space *space, const hf_pe_image *image, uintptr_t entry, bool is_stopped,
                          hf_machine *machine)
{
    uintptr_t start = image->base + hf_space_u32(space, entry);
    if (is_stopped && finish_epilogue(space, start, image->base + hf_space_u32(space, entry + 4), machine))
        return true;

    /* A part of a function continues with the entry of the part that it came from, whose prologue is all done. */
    uintptr_t done = machine->address - start;
    for (unsigned link = 0; link < LONGEST_CHAIN; link++, done = UINTPTR_MAX) {
        uintptr_t record = image->base + hf_space_u32(space, entry + 8);
        if (record & 1) {
            entry = record - 1;
            continue;
        }
        if (!undo_prologue(space, record, done, machine))
            return false;
        if (!(hf_space_u8(space, record) & HF_RECORD_IS_CHAINED)) {
            machine->address = hf_machine_pop(machine, space);
            return true;
        }
        entry = record + RECORD_HEAD_BYTES + (uintptr_t)CODE_BYTES * ((hf_space_u8(space, record + 2) + 1U) & ~1U);
    }
    return false;
}

#endif
