/* What the Windows files of the command and of the recorder share. */
#ifndef HF_OS_WINDOWS_WIN32_H
#define HF_OS_WINDOWS_WIN32_H

#include <errno.h>
#include <windows.h>

#include "os/os.h"

/* The program's errno and GetLastError, which the system layer puts back as it found them. */
typedef struct {
    DWORD of_system;
    int of_library;
} hf_program_errors;

static inline hf_program_errors hf_program_errors_save(void)
{
    DWORD of_system = GetLastError();
    return (hf_program_errors){of_system, errno};
}

static inline void hf_program_errors_restore(hf_program_errors saved)
{
    errno = saved.of_library;
    SetLastError(saved.of_system);
}

/* GetLastError's text, which lasts until the next call. */
const char *hf_windows_cause(void);

#define hf_windows_error(name, action) hf_system_error(name, action, hf_windows_cause())

/* CreateFileW for a path of any length. Others may read, write and delete the file meanwhile. */
HANDLE hf_windows_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* Appends the file that a module of this process was loaded from; with NULL, the executable. */
bool hf_module_path(HMODULE module, hf_buffer *path);

#endif
