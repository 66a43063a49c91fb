/* A thread of Linux that a signal or a tracer has stopped, or that a core file holds: its registers and its system
 * call. Only a processor with a folder has these. */
#ifndef HF_ARCH_LINUX_THREADS_H
#define HF_ARCH_LINUX_THREADS_H

#include "arch/stopped_thread.h"

/* ---- ELF ---- */

extern const unsigned hf_arch_elf_machine;
extern const unsigned hf_arch_relative_relocation; /* the type of one that adds the load address */

/* ---- In a signal's context ---- */

/* From the start of a context, by the register's number in DWARF. */
size_t hf_arch_signal_register_offset(unsigned number);

/* From the stack pointer with which a handler returns, to its context. */
extern const size_t hf_arch_signal_context_offset;

/* ---- From outside ---- */

/* How much of hf_registers a core's note of a thread's status has. */
extern const size_t hf_arch_status_register_bytes;

/* Takes what is wanted from a later note of that thread, whose owner is "LINUX". */
void hf_arch_read_register_note(unsigned type, const void *contents, size_t length, hf_registers *registers);

/* Of a thread that we trace and have stopped. */
bool hf_arch_read_registers(int thread, hf_registers *registers_out);

typedef struct {
    long number;     /* -1 outside one */
    bool has_failed; /* with EINTR */
    bool will_restart;
} hf_system_call;

/* The system call in which a thread was stopped. `memory` must have the code there. */
hf_system_call hf_arch_stopped_call(hf_address_space *memory, const hf_registers *registers);

/* What a stop would destroy of a thread's last known system call. Zeroed but for the thread, it knows none. */
typedef struct {
    int thread;
    uint64_t words[9];  /* its number, its arguments, the stack pointer and the address */
    uint64_t transfers; /* how many reads and writes had ended before it */
} hf_call_sighting;

/* To be called just before the thread is stopped. */
void hf_arch_sight_call(hf_call_sighting *sighting);

/* Makes the failed call start again, if it is certain what its arguments were. True if it also would after a signal's
 * handler, so that the program misses its EINTR unless the tracer cancels the restart. */
bool hf_arch_restart_call(hf_call_sighting *sighting, hf_registers *registers);
void hf_arch_cancel_restart(int thread, hf_registers *registers);

/* Where the executable's thread-local variables start, given their size and alignment. */
uintptr_t hf_arch_thread_locals(const hf_registers *registers, size_t bytes, size_t alignment);

#endif
