/* A timeline in Chrome's trace event format, for Perfetto and for Tracy's importer.
 *
 * Both draw only slices that nest within a thread. So each task is a slice on a made-up thread that no other task needs
 * meanwhile, with its runs inside it and its spans on the next thread; flow arrows join the slices. */
#ifndef HF_EXPORT_CHROME_H
#define HF_EXPORT_CHROME_H

#include "analysis/select/processes.h"
#include "os/os.h"

/* Reads the source twice. */
hf_error *hf_chrome_write(hf_source *source, const hf_process_set *processes, hf_file *output) HF_MUST_USE;

#endif
