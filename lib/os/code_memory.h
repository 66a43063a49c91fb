/* Memory for machine code that is written while the program runs; posix/ and windows/ implement it. */
#ifndef HF_OS_CODE_MEMORY_H
#define HF_OS_CODE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writable memory, or NULL. The system may put it elsewhere than at `wish`, or refuse if that place is taken. */
void *hf_code_memory_map(uintptr_t wish, size_t bytes);
void hf_code_memory_unmap(void *memory, size_t bytes);

/* Makes it executable, and no longer writable. False if the system forbids it. */
bool hf_code_memory_seal(void *memory, size_t bytes);

#endif
