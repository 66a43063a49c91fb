/* Gets the recorder into programs that don't link it. */
#ifndef HF_CAPTURE_LAUNCH_POSIX_PRELOAD_H
#define HF_CAPTURE_LAUNCH_POSIX_PRELOAD_H

#include "capture/launch/launch.h"

/* Adds our libraries to this process's environment, for its children, if the system has them. */
hf_error *hf_preload_export(const hf_launch *launch) HF_MUST_USE;

#endif
