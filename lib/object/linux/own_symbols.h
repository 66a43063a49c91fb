/* For finding the runtime in an executable that does not export its symbols, or in another process. */
#ifndef HF_OBJECT_LINUX_OWN_SYMBOLS_H
#define HF_OBJECT_LINUX_OWN_SYMBOLS_H

#include "object/linux/elf_file.h"
#include "object/symbols.h"

/* As hf_symbols_load_own, but without the libraries and with thread-local variables, at their addresses in the calling
 * thread. It takes the dynamic linker's lock. */
hf_error *hf_symbols_load_executable(hf_symbols *symbols) HF_MUST_USE;

/* Adds the symbols of a file that some process has loaded at `bias`: all, or the exported ones if it is stripped. */
hf_error *hf_symbols_add_stored(hf_symbols *symbols, hf_elf_file stored, uintptr_t bias) HF_MUST_USE;

#endif
