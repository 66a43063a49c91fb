#include "os/windows/win32.h"

#include "os/privacy.h"
#include "os/windows/users.h"

static const char *restrict_file(HANDLE file)
{
    hf_private_access access;
    if (!hf_private_access_init(&access))
        return hf_windows_cause();
    HANDLE changeable =
        ReOpenFile(file, READ_CONTROL | WRITE_DAC, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    if (changeable == INVALID_HANDLE_VALUE)
        return hf_windows_cause();
    const char *cause =
        SetKernelObjectSecurity(changeable, DACL_SECURITY_INFORMATION, &access.descriptor) ? NULL : hf_windows_cause();
    CloseHandle(changeable);
    return cause;
}

const char *hf_handle_make_private(const hf_handle *handle)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE file = (HANDLE)handle->number;
    const char *cause = GetFileType(file) == FILE_TYPE_DISK ? restrict_file(file) : NULL;
    hf_program_errors_restore(saved);
    return cause;
}
