/* What questions share of an open file. Each is computed at its first use, and belongs to the file. */
#ifndef HF_QUERY_PARTS_H
#define HF_QUERY_PARTS_H

#include "analysis/findings/info.h"
#include "analysis/heap/heap.h"
#include "analysis/process/history.h"
#include "analysis/stacks/samples.h"
#include "query/session.h"

/* In memory if the file is kept, and otherwise streamed. */
hf_error *hf_session_samples(hf_session_file *file, hf_samples **samples_out) HF_MUST_USE;

hf_error *hf_session_process_history(hf_session_file *file, const hf_process_history **history_out) HF_MUST_USE;

/* Adds the processes that the settings choose. */
hf_error *hf_session_add_info(hf_session_file *file, const hf_settings *settings, hf_info *info) HF_MUST_USE;

/* The snapshot that the settings `at` and `process` choose, with at least these hf_graph_parts. It lasts until
 * another is asked for. Its owners follow the setting `demote`. */
hf_error *hf_session_heap(hf_session_file *file, const hf_settings *settings, unsigned parts,
                          hf_heap **heap_out) HF_MUST_USE;

#endif
