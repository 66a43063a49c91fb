#include "capture/tool.h"

hf_error *hf_tool_run(char *const *arguments, hf_buffer *output)
{
    (void)output;
    return hf_error_create(HF_ERROR_ABSENT, "%s is not available on Windows", arguments[0]);
}
