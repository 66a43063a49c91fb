/* Sampled events one by one, as lines of text or as one JSON object. docs/memtrace.md describes both. */
#ifndef HF_EXPORT_DUMP_H
#define HF_EXPORT_DUMP_H

#include "analysis/stacks/chosen_events.h"
#include "os/os.h"

hf_error *hf_dump_write(const hf_choice *choice, bool as_json, hf_file *output) HF_MUST_USE;

#endif
