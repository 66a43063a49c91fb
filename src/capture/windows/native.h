/* What the sampler and snapshots from outside need to know of another process. Some comes from ntdll, because
 * Win32 offers it only slowly or not at all. */
#ifndef HF_CAPTURE_WINDOWS_NATIVE_H
#define HF_CAPTURE_WINDOWS_NATIVE_H

#include "arch/x86_64/unwind.h"
#include "os/windows/win32.h"

typedef struct {
    uintptr_t base; /* of the executable */
    uint64_t parent_pid;
    hf_buffer command_line; /* the caller frees it; empty if it cannot be read */
} hf_native_process;

/* Works also before the process has begun to run. */
bool hf_native_describe(HANDLE process, hf_native_process *zeroed_description);

/* Appends the path of the executable, or of the DLL at `module` unless that is 0. */
void hf_native_module_path(HANDLE process, uintptr_t module, hf_buffer *path);

/* From the headers of the executable or the DLL at `base`. False unless it is for x86-64. */
bool hf_native_read_image(HANDLE process, uintptr_t base, hf_pe_image *image_out, size_t *bytes_out);

hf_machine hf_native_machine(const CONTEXT *context);

/* A new handle to the thread after `previous`, or to the first one after NULL; NULL at the end. */
HANDLE hf_native_next_thread(HANDLE process, HANDLE previous);

typedef enum {
    HF_NATIVE_RUNNING,
    HF_NATIVE_WAITING,
    HF_NATIVE_TRANSFERRING, /* in input or output, which may work or wait */
} hf_native_activity;

/* What a thread that was stopped at `address` is doing. */
hf_native_activity hf_native_activity_at(uintptr_t address);

#endif
