/* Gets the recorder into programs that don't link it. */
#ifndef HF_CAPTURE_POSIX_PRELOAD_H
#define HF_CAPTURE_POSIX_PRELOAD_H

#include "base/error.h"

/* Adds the preload library to this process's environment, for its children, if the system has one. */
hf_error *hf_preload_export(const char *scratch) HF_MUST_USE;

#endif
