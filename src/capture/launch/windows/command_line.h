/* What CreateProcess needs to run a program with given arguments: Windows passes one text, which each program splits.
 */
#ifndef HF_CAPTURE_LAUNCH_WINDOWS_COMMAND_LINE_H
#define HF_CAPTURE_LAUNCH_WINDOWS_COMMAND_LINE_H

#include "base/buffer.h"

/* For the file at `path`, appends the executable to start, which for a batch file is cmd.exe, and its command line. */
hf_error *hf_command_line_compose(const char *path, char *const *arguments, hf_buffer *executable,
                                  hf_buffer *line) HF_MUST_USE;

#endif
