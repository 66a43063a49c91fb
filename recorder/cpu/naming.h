/* Names the keys of this process's stacks. Its tables are built at the first use, and again after a library came or
 * went. One thread at a time. */
#ifndef HF_RECORDER_CPU_NAMING_H
#define HF_RECORDER_CPU_NAMING_H

#include "recording/code_writer.h"

/* Before other threads run. */
void hf_naming_init(void);

/* An hf_code_resolver's function. */
size_t hf_naming_resolve(void *context, uintptr_t key, hf_source_frame *source);

/* Whether the key lies in the recorder, or in a part of the runtime that works only for it. */
bool hf_naming_is_overhead(uintptr_t key);

/* The bytes in its tables. */
uint64_t hf_naming_memory(void);

/* What a thread that was started with this function is for. */
const char *hf_naming_thread(uintptr_t function);

#endif
