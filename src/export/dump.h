/* Sampled events one by one, as lines of text or as one JSON object. docs/memtrace.md and api.md describe them. */
#ifndef HF_EXPORT_DUMP_H
#define HF_EXPORT_DUMP_H

#include "analysis/stacks/selection.h"
#include "os/os.h"

hf_error *hf_dump_write(hf_selection *selection, bool as_json, hf_file *output) HF_MUST_USE;

#endif
