/* What Linux tells of a process through /proc, for the functions of os.h. None changes errno. */
#ifndef HF_OS_MACOS_OWN_PROCESS_H
#define HF_OS_MACOS_OWN_PROCESS_H

#include "os/os.h"

/* An absolute path, or empty if it is unknown. It lasts until the next call. */
const char *hf_macos_executable(void);

hf_system_memory hf_macos_memory(void);
size_t hf_macos_block_bytes(uintptr_t address);

#endif
