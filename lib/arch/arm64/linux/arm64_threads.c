#include "arch/linux/threads.h"

#ifdef HF_ARCH_ARM64

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"

enum {
    CALL_NUMBER_REGISTER = 8,
    THREAD_HEADER_BYTES = 16,
    RECORD_BYTES = 16, /* x29 and the return address, which C saves side by side */
    MAX_C_FRAMES = 1 << 14,
};

const unsigned hf_arch_elf_machine = EM_AARCH64;
const unsigned hf_arch_relative_relocation = R_AARCH64_RELATIVE;
const size_t hf_arch_signal_context_offset = sizeof(siginfo_t);
const size_t hf_arch_status_register_bytes = offsetof(hf_registers, thread_pointer);

/* The stack pointer and the address follow x30, as their numbers do. */
size_t hf_arch_signal_register_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
}

void hf_arch_read_register_note(unsigned type, const void *contents, size_t length, hf_registers *registers)
{
    if (type == NT_ARM_TLS && length >= sizeof registers->thread_pointer)
        memcpy(&registers->thread_pointer, contents, sizeof registers->thread_pointer);
}

static bool read_set(int thread, uintptr_t set, void *bytes, size_t length)
{
    return ptrace(PTRACE_GETREGSET, thread, (void *)set, &(struct iovec){bytes, length}) == 0;
}

static bool write_set(int thread, uintptr_t set, void *bytes, size_t length)
{
    return ptrace(PTRACE_SETREGSET, thread, (void *)set, &(struct iovec){bytes, length}) == 0;
}

bool hf_arch_read_registers(int thread, hf_registers *registers_out)
{
    return read_set(thread, NT_PRSTATUS, registers_out, hf_arch_status_register_bytes) &&
           read_set(thread, NT_ARM_TLS, &registers_out->thread_pointer, sizeof registers_out->thread_pointer);
}

/* Before a thread stops, the kernel forgets its call, and moves it back onto one that is to start again. */
hf_system_call hf_arch_stopped_call(hf_address_space *memory, const hf_registers *registers)
{
    long number = (long)(uint32_t)registers->x[CALL_NUMBER_REGISTER];
    if (hf_arm64_word(memory, registers->address) == SYSTEM_CALL)
        return (hf_system_call){number, .will_restart = true};
    if (hf_arm64_word(memory, registers->address - HF_ARM64_BYTES) == SYSTEM_CALL)
        return (hf_system_call){number, .has_failed = -registers->result == EINTR};
    return (hf_system_call){.number = -1};
}

/* The call's result has replaced its first argument. The kernel still has that, and shows it for a thread that is in a
 * call, so for a moment this one is again. */
static bool recover_first_argument(int thread, int number, uint64_t *argument_out)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/syscall", thread);
    FILE *file = fopen(line, "re");
    if (!file)
        return false;
    bool is_read = write_set(thread, NT_ARM_SYSTEM_CALL, &number, sizeof number) && fgets(line, sizeof line, file);
    write_set(thread, NT_ARM_SYSTEM_CALL, &(int){-1}, sizeof number);
    fclose(file);

    char *rest;
    if (!is_read || strtol(line, &rest, 10) != number || rest == line)
        return false;
    *argument_out = strtoull(rest, NULL, 16);
    return true;
}

bool hf_arch_restart_call(int thread, hf_registers *registers)
{
    if (!recover_first_argument(thread, (int)registers->x[CALL_NUMBER_REGISTER], &registers->result))
        return false;
    registers->address -= HF_ARM64_BYTES;
    return write_set(thread, NT_PRSTATUS, registers, hf_arch_status_register_bytes);
}

void hf_arch_cancel_restart(int thread, hf_registers *registers)
{
    registers->address += HF_ARM64_BYTES;
    registers->result = -(uint64_t)EINTR;
    write_set(thread, NT_PRSTATUS, registers, hf_arch_status_register_bytes);
}

uintptr_t hf_arch_thread_locals(const hf_registers *registers, size_t bytes, size_t alignment)
{
    (void)bytes;
    return registers->thread_pointer + HF_MAX(alignment, (size_t)THREAD_HEADER_BYTES);
}

hf_call_place hf_arch_place_of_return(hf_address_space *memory, const hf_registers *registers)
{
    (void)memory;
    return (hf_call_place){registers->link & HF_CODE_ADDRESS_MASK, registers->stack_pointer};
}

/* A return address may lie anywhere in a frame of C, among stale ones. But each function that makes a call links it
 * into a chain through x29, which is followed here until it leaves C. `x29_out` is what that register held there. */
static hf_c_entry follow_records(const hf_thread_in_c *thread, uintptr_t top, uintptr_t *x29_out)
{
    hf_call_place place = hf_arch_place_of_return(thread->memory, thread->registers);
    *x29_out = thread->registers->frame_pointer;
    for (size_t count = 0; count < MAX_C_FRAMES; count++) {
        uintptr_t record = *x29_out;
        if (hf_code_range_holds(thread->glue, place.return_address))
            return (hf_c_entry){HF_ENTERED_BY_RUNTIME};
        if (hf_code_range_holds(thread->compiled, place.return_address))
            return (hf_c_entry){HF_ENTERED_DIRECTLY, place};
        if (record < place.stack_pointer || record >= top)
            break;
        place = (hf_call_place){hf_saved_code_address(thread->memory, record + HF_WORD_BYTES), record + RECORD_BYTES};
        *x29_out = hf_space_word(thread->memory, record);
    }
    return (hf_c_entry){HF_ENTRY_IS_LOST};
}

/* The handler is kept in a register here, and the domain's state learns of it only with the rest. */
hf_c_entry hf_arch_entry_on_shared_stack(const hf_thread_in_c *thread, hf_call_place saved, uintptr_t handler)
{
    (void)handler;
    uintptr_t x29;
    hf_c_entry entry = follow_records(thread, UINTPTR_MAX, &x29);
    if (entry.kind != HF_ENTERED_DIRECTLY && saved.stack_pointer < thread->registers->stack_pointer)
        entry.kind = HF_NOT_FROM_OCAML;
    return entry;
}

/* OCaml 5.3 keeps its stack pointer in x29, which it has first pushed; later versions use x19. */
hf_c_entry hf_arch_entry_on_c_stack(const hf_thread_in_c *thread, uintptr_t top)
{
    uintptr_t x29;
    hf_c_entry entry = follow_records(thread, top, &x29);
    if (entry.kind == HF_ENTERED_DIRECTLY) {
        bool uses_x29 = hf_arm64_word(thread->memory, entry.place.return_address) == STACK_FROM_X29;
        entry.place.stack_pointer = uses_x29 ? x29 + RECORD_BYTES : thread->registers->x[HF_X_FIRST_KEPT];
    }
    return entry;
}

#endif
