/* Applies a table of names to a loaded snapshot. */
#ifndef HF_FORMATS_RECORDING_NAMING_H
#define HF_FORMATS_RECORDING_NAMING_H

#include "model/names_table.h"
#include "model/source.h"

/* Names its globals and types its blocks. The graph must have its fields and its samples. */
hf_error *hf_name_snapshot(hf_source *source, const hf_names_table *table, hf_heap_graph *graph) HF_MUST_USE;

#endif
