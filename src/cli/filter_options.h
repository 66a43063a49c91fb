/* The flags that hf_filter_parse reads, as groups for any command that counts samples. */
#ifndef HF_CLI_FILTER_OPTIONS_H
#define HF_CLI_FILTER_OPTIONS_H

#include "cli/command.h"

/* --cpu, --at, and the ranges and kinds of blocks. */
extern const hf_option hf_sample_options[];

/* --size alone, for a command that takes no other of those. */
extern const hf_option hf_size_options[];

/* --focus, --ignore and --hide. */
extern const hf_option hf_frame_options[];

/* --process. */
extern const hf_option hf_process_options[];

#endif
