/* All that holdfast uses of macOS beyond POSIX. It is declared here, so that its users compile and can be tested
 * without Apple's headers. Each declaration names the header that has the original. */
#ifndef HF_OS_MACOS_LIBSYSTEM_H
#define HF_OS_MACOS_LIBSYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* <mach-o/dyld.h>. The header is NULL for an image that another thread has just unloaded. */
uint32_t _dyld_image_count(void);
const struct mach_header *_dyld_get_image_header(uint32_t index);

/* <libproc.h>. The length of the path, or 0. The room must be from 1024 to 4096 bytes. */
int proc_pidpath(int pid, void *path, uint32_t room);

/* <malloc/malloc.h> */
size_t malloc_size(const void *block);

/* <libkern/OSCacheControl.h> */
void sys_icache_invalidate(void *code, size_t length);

/* <mach/mach.h>. The count is of ints, and 0 is success. */
extern unsigned mach_task_self_;
int task_info(unsigned task, unsigned flavour, int *information, unsigned *count);

enum {
    HF_TASK_VM_INFO = 22
};

/* The first version of struct task_vm_info, which later ones only lengthen. Sizes are in bytes. */
typedef struct {
    uint64_t address_space;
    int32_t region_count;
    int32_t page_bytes;
    uint64_t resident;
    uint64_t peak_resident;
    uint64_t of_devices[2];
    uint64_t anonymous[2];
    uint64_t of_files;
    uint64_t others[9];
} hf_task_vm_info;

#endif
