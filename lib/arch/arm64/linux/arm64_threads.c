#include "arch/linux/threads.h"

#ifdef HF_ARCH_ARM64

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "arch/arm64/encodings.h"
#include "arch/arm64/instruction.h"

enum {
    CALL_NUMBER_REGISTER = 8,
    THREAD_HEADER_BYTES = 16,
    RECORD_BYTES = 16, /* x29 and the return address, which C saves side by side */
    MAX_C_FRAMES = 1 << 14,
    ENTRY_BYTES = 512,

    /* Older headers lack these system calls. */
    IO_URING_ENTER = 426,
    EPOLL_PWAIT2 = 441,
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

static bool write_status(int thread, hf_registers *registers)
{
    struct iovec status = {registers, hf_arch_status_register_bytes};
    return ptrace(PTRACE_SETREGSET, thread, (void *)NT_PRSTATUS, &status) == 0;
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

static bool read_entry(int thread, const char *name, char *text, size_t room)
{
    snprintf(text, room, "/proc/%d/task/%d/%s", thread, thread, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    text[fread(text, 1, room - 1, file)] = '\0';
    fclose(file);
    return true;
}

/* 0 if the kernel does not count them. */
static uint64_t count_transfers(int thread)
{
    char text[ENTRY_BYTES];
    const char *reads = read_entry(thread, "io", text, sizeof text) ? strstr(text, "syscr:") : NULL;
    const char *writes = reads ? strstr(text, "syscw:") : NULL;
    return writes ? strtoull(reads + strlen("syscr:"), NULL, 10) + strtoull(writes + strlen("syscw:"), NULL, 10) : 0;
}

/* A call's result replaces its first argument, which the kernel shows only while the thread waits in the call. */
void hf_arch_sight_call(hf_call_sighting *sighting)
{
    char text[ENTRY_BYTES];
    uint64_t transfers = count_transfers(sighting->thread);
    if (!read_entry(sighting->thread, "syscall", text, sizeof text) || text[0] < '0' || text[0] > '9')
        return;
    char *rest = text;
    for (size_t index = 0; index < HF_COUNT(sighting->words); index++)
        sighting->words[index] = strtoull(rest, &rest, 0);
    sighting->transfers = transfers;
}

/* The thread may have gone on to a like call of another descriptor. A thread waits for events in one place for one
 * descriptor, and reads and writes are counted. Of the other calls on sockets nothing tells, so they fail. */
static bool is_sighted_call(const hf_call_sighting *sighting, const hf_registers *registers)
{
    const uint64_t *x = registers->x;
    const uint64_t words[] = {x[CALL_NUMBER_REGISTER],  sighting->words[1], x[1], x[2], x[3], x[4], x[5],
                              registers->stack_pointer, registers->address};
    if (memcmp(words, sighting->words, sizeof words) != 0)
        return false;
    if (words[0] >= SYS_read && words[0] <= SYS_writev)
        return count_transfers(sighting->thread) == sighting->transfers + 1;
    return words[0] == SYS_epoll_pwait || words[0] == SYS_rt_sigtimedwait || words[0] == SYS_io_getevents ||
           words[0] == IO_URING_ENTER || words[0] == EPOLL_PWAIT2;
}

bool hf_arch_restart_call(hf_call_sighting *sighting, hf_registers *registers)
{
    if (!is_sighted_call(sighting, registers))
        return false;
    sighting->transfers++;
    registers->result = sighting->words[1];
    registers->address -= HF_ARM64_BYTES;
    return write_status(sighting->thread, registers);
}

void hf_arch_cancel_restart(int thread, hf_registers *registers)
{
    registers->address += HF_ARM64_BYTES;
    registers->result = -(uint64_t)EINTR;
    write_status(thread, registers);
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
