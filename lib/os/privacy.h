/* Files that only their owner may read. These are as os.h's functions for the recorder. */
#ifndef HF_OS_PRIVACY_H
#define HF_OS_PRIVACY_H

#include "os/os.h"

/* Takes the file away from everybody else. A pipe or a device is left as it is. */
const char *hf_handle_make_private(const hf_handle *handle);

/* Opens a file to append to, and makes it private. Where files have modes, a new one is so from the start. */
const char *hf_handle_open_private(const char *path, hf_handle *handle_out);

/* For the command alone: hf_file_create, for a file that is private once it is committed, and before. */
hf_error *hf_file_create_private(const char *path, hf_file **file_out) HF_MUST_USE;

#endif
