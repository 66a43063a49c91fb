#include "os/macos/own_process.h"

#include <errno.h>

#include "os/macos/libsystem.h"

enum {
    PATH_BYTES = 4096,
};

const char *hf_macos_executable(void)
{
    static char path[PATH_BYTES];
    int saved_errno = errno;
    if (proc_pidpath((int)hf_process_id(), path, sizeof path) <= 0)
        path[0] = '\0';
    errno = saved_errno;
    return path;
}

/* Pages that the system has compressed are not resident. */
hf_system_memory hf_macos_memory(void)
{
    hf_task_vm_info task = {0};
    unsigned count = sizeof task / sizeof(int);
    if (task_info(mach_task_self_, HF_TASK_VM_INFO, (int *)&task, &count) != 0)
        return (hf_system_memory){0};
    return (hf_system_memory){
        .resident = task.resident,
        .peak_resident = task.peak_resident,
        .mapped_files = HF_MIN(task.of_files, task.resident),
    };
}

size_t hf_macos_block_bytes(uintptr_t address)
{
    return malloc_size((const void *)address);
}
