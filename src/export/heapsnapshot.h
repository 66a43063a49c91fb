/* A snapshot as V8's .heapsnapshot. */
#ifndef HF_EXPORT_HEAPSNAPSHOT_H
#define HF_EXPORT_HEAPSNAPSHOT_H

#include "analysis/heap/heap.h"
#include "os/os.h"

/* The heap needs its fields. Its weak edges are put in order. */
hf_error *hf_heapsnapshot_write(hf_heap *heap, hf_file *output) HF_MUST_USE;

#endif
