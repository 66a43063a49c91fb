#include "os/presence.h"

#include "os/windows/win32.h"

/* These bytes lie beyond the one on which writers take turns. */
static OVERLAPPED byte_of(DWORD pid)
{
    return (OVERLAPPED){.Offset = pid, .OffsetHigh = (1U << 30) + 1};
}

void hf_presence_show(const hf_handle *file)
{
    hf_program_errors saved = hf_program_errors_save();
    OVERLAPPED byte = byte_of(GetCurrentProcessId());
    if (GetFileType((HANDLE)file->number) == FILE_TYPE_DISK)
        LockFileEx((HANDLE)file->number, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &byte);
    hf_program_errors_restore(saved);
}

/* Windows tells of a lock only by refusing another. */
bool hf_presence_find(const hf_handle *file, uint64_t pid, uint64_t *local_pid_out)
{
    *local_pid_out = 0;
    if (pid > MAXDWORD)
        return false;

    hf_program_errors saved = hf_program_errors_save();
    OVERLAPPED first = byte_of((DWORD)pid);
    DWORD count = pid == HF_ANY_WRITER ? MAXDWORD : 1;
    bool is_free = LockFileEx((HANDLE)file->number, LOCKFILE_FAIL_IMMEDIATELY, 0, count, 0, &first);
    bool is_there = !is_free && GetLastError() == ERROR_LOCK_VIOLATION;
    if (is_free)
        UnlockFileEx((HANDLE)file->number, 0, count, 0, &first);
    if (is_there)
        *local_pid_out = pid;
    hf_program_errors_restore(saved);
    return is_there;
}
