/* What Linux tells of a process through /proc, for the functions of os.h. None changes errno. */
#ifndef HF_OS_MACOS_OWN_PROCESS_H
#define HF_OS_MACOS_OWN_PROCESS_H

#include "os/os.h"

/* Each text is empty if unknown, and lasts until its function is next called. The path is absolute. */
const char *hf_macos_executable(void);
const char *hf_macos_command_line(void);

hf_system_memory hf_macos_memory(void);
size_t hf_macos_block_bytes(uintptr_t address);

#endif
