/* `export --to pprof --every TIME`: a directory with a profile for each interval of a run, which may still go on. */
#ifndef HF_CLI_INTERVAL_EXPORT_H
#define HF_CLI_INTERVAL_EXPORT_H

#include "cli/command.h"

/* With --follow, it returns only on an error. */
hf_error *hf_export_intervals(hf_invocation *invocation, const char *directory) HF_MUST_USE;

#endif
