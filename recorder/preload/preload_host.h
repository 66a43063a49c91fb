/* The runtime of an unmodified executable, found by its symbols. */
#ifndef HF_RECORDER_PRELOAD_HOST_H
#define HF_RECORDER_PRELOAD_HOST_H

#include "base/error.h"

/* Fills in hf_host, for a native runtime whose collector is set up. An error says why it cannot be recorded. */
hf_error *hf_preload_host_init(void) HF_MUST_USE;

#endif
