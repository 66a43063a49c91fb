/* File descriptors and errno, for the POSIX files of any folder. */
#ifndef HF_OS_POSIX_DESCRIPTOR_H
#define HF_OS_POSIX_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* "NAME: ACTION: " and errno's text. */
hf_error *hf_errno_error(const char *name, const char *action) HF_MUST_USE;

/* After a failed read or write: whether to try again. Waits for a descriptor that was left non-blocking. */
bool hf_descriptor_retry(int descriptor, bool writing);

hf_error *hf_descriptor_write(int descriptor, const char *name, const void *bytes, size_t length) HF_MUST_USE;

#endif
