/* Runs one of holdfast's own helper programs; posix/ and windows/ implement it. */
#ifndef HF_CAPTURE_TOOL_H
#define HF_CAPTURE_TOOL_H

#include "base/buffer.h"

/* `arguments` ends in NULL, and its first is looked up on PATH: HF_ERROR_ABSENT means that it is not there. The program
 * is not recorded. Its standard output is appended to `output`, and its standard error is ours. */
hf_error *hf_tool_run(char *const *arguments, hf_buffer *output) HF_MUST_USE;

#endif
