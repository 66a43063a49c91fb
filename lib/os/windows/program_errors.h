/* The program's errno and GetLastError, which the recorder puts back as it found them. */
#ifndef HF_OS_WINDOWS_PROGRAM_ERRORS_H
#define HF_OS_WINDOWS_PROGRAM_ERRORS_H

#include <errno.h>
#include <windows.h>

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

#endif
