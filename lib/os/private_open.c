#include "os/privacy.h"

const char *hf_handle_open_private(const char *path, hf_handle *handle_out)
{
    hf_handle file;
    if (!hf_handle_open(path, HF_ACCESS_CREATE, &file))
        hf_handle_close(&file);

    const char *cause = hf_handle_open(path, HF_ACCESS_APPEND, &file);
    if (cause)
        return cause;
    cause = hf_handle_make_private(&file);
    if (cause)
        hf_handle_close(&file);
    else
        *handle_out = file;
    return cause;
}
