#include "arch/linux/threads.h"

#ifdef HF_ARCH_X86_64

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* The kernel's own results for a system call that is to start again. */
enum {
    FIRST_RESTART_CODE = 512,
    RESTART_UNLESS_HANDLED = 514,
    LAST_RESTART_CODE = 516,
};

const unsigned hf_arch_elf_machine = EM_X86_64;
const unsigned hf_arch_relative_relocation = R_X86_64_RELATIVE;
const size_t hf_arch_signal_context_offset = 0;
const size_t hf_arch_status_register_bytes = sizeof(hf_registers);

size_t hf_arch_signal_register_offset(unsigned number)
{
    static const uint8_t places[HF_DWARF_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    return offsetof(ucontext_t, uc_mcontext.gregs) + places[number] * sizeof(uint64_t);
}

/* The status has them all. */
void hf_arch_read_register_note(unsigned type, const void *contents, size_t length, hf_registers *registers)
{
    (void)type;
    (void)contents;
    (void)length;
    (void)registers;
}

bool hf_arch_read_registers(int thread, hf_registers *registers_out)
{
    struct iovec all = {registers_out, sizeof *registers_out};
    return ptrace(PTRACE_GETREGSET, thread, (void *)NT_PRSTATUS, &all) == 0;
}

hf_system_call hf_arch_stopped_call(hf_address_space *memory, const hf_registers *registers)
{
    (void)memory;
    uint64_t code = -registers->result;
    if ((long)registers->system_call < 0)
        return (hf_system_call){.number = -1};
    return (hf_system_call){(long)registers->system_call, code == EINTR,
                            code >= FIRST_RESTART_CODE && code <= LAST_RESTART_CODE};
}

static void set_error(int thread, hf_registers *registers, uint64_t code)
{
    struct iovec all = {registers, sizeof *registers};
    registers->result = -code;
    ptrace(PTRACE_SETREGSET, thread, (void *)NT_PRSTATUS, &all);
}

/* The registers keep all of it. */
void hf_arch_sight_call(hf_call_sighting *sighting)
{
    (void)sighting;
}

/* The kernel looks at the result after the stop. */
bool hf_arch_restart_call(hf_call_sighting *sighting, hf_registers *registers)
{
    set_error(sighting->thread, registers, RESTART_UNLESS_HANDLED);
    return false;
}

void hf_arch_cancel_restart(int thread, hf_registers *registers)
{
    set_error(thread, registers, EINTR);
}

uintptr_t hf_arch_thread_locals(const hf_registers *registers, size_t bytes, size_t alignment)
{
    return registers->thread_pointer - (bytes + alignment - 1) / alignment * alignment;
}

#endif
