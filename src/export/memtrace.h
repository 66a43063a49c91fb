/* Sampled allocations as a memtrace trace in format 2. */
#ifndef HF_EXPORT_MEMTRACE_H
#define HF_EXPORT_MEMTRACE_H

#include "analysis/stacks/chosen_events.h"
#include "os/os.h"

typedef struct {
    uint64_t subsample; /* one sample in this many is kept; at least 1 */
    bool strips_names;
} hf_memtrace_options;

hf_error *hf_memtrace_export(const hf_choice *choice, hf_memtrace_options options, hf_file *output) HF_MUST_USE;

#endif
