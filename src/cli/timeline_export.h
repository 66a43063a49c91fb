/* What the exporters of timelines share. */
#ifndef HF_CLI_TIMELINE_EXPORT_H
#define HF_CLI_TIMELINE_EXPORT_H

#include "analysis/select/processes.h"
#include "cli/command.h"

typedef hf_error *hf_timeline_writer(hf_source *source, const hf_process_set *processes, hf_file *output);

/* Calls `write` for the processes that the flags pick. A source without a timeline is an error. */
hf_error *hf_export_timeline(hf_invocation *invocation, hf_source *source, hf_timeline_writer *write,
                             hf_file *output) HF_MUST_USE;

#endif
