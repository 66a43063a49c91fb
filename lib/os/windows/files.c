#include "os/windows/win32.h"

#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"

enum {
    LARGEST_TRANSFER = 1 << 24,
    LARGEST_CONSOLE_WRITE = 8192
};

/* The text for the failure, if `failed`. Puts the program's errors back. */
static const char *outcome(bool failed, hf_program_errors saved)
{
    const char *cause = failed ? hf_windows_cause() : NULL;
    hf_program_errors_restore(saved);
    return cause;
}

static HANDLE handle_of(const hf_handle *handle)
{
    return (HANDLE)handle->number;
}

hf_handle hf_standard_handle(hf_stream stream)
{
    static const DWORD numbers[] = {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE, STD_INPUT_HANDLE};
    return (hf_handle){.number = (intptr_t)GetStdHandle(numbers[stream])};
}

const char *hf_handle_open(const char *path, hf_access access, hf_handle *handle_out)
{
    /* The right to read is what allows an appender to lock. */
    static const DWORD rights[] = {GENERIC_READ, GENERIC_WRITE, GENERIC_READ | FILE_APPEND_DATA,
                                   GENERIC_READ | GENERIC_WRITE | DELETE};
    static const DWORD dispositions[] = {OPEN_EXISTING, OPEN_EXISTING, OPEN_ALWAYS, CREATE_NEW};
    hf_program_errors saved = hf_program_errors_save();
    if (access == HF_ACCESS_APPEND && hf_path_kind_of(path) == HF_PATH_OTHER)
        access = HF_ACCESS_WRITE;
    HANDLE opened = hf_windows_open(path, rights[access], dispositions[access], FILE_ATTRIBUTE_NORMAL);
    if (opened != INVALID_HANDLE_VALUE)
        *handle_out = (hf_handle){.is_ours = true, .number = (intptr_t)opened};
    return outcome(opened == INVALID_HANDLE_VALUE, saved);
}

/* A Windows program has no way to close all handles, as a daemon closes all descriptors. */
bool hf_handle_still_open(const hf_handle *handle)
{
    return handle->is_ours;
}

const char *hf_handle_close(hf_handle *handle)
{
    hf_program_errors saved = hf_program_errors_save();
    bool failed = handle->is_ours && !CloseHandle(handle_of(handle));
    handle->is_ours = false;
    return outcome(failed, saved);
}

static bool read_fully(HANDLE file, char *bytes, size_t length, size_t *read_out)
{
    size_t done = 0;
    for (DWORD count = 1; count > 0 && done < length; done += count) {
        bool succeeded =
            ReadFile(file, bytes + done, (DWORD)HF_MIN(length - done, (size_t)LARGEST_TRANSFER), &count, NULL);
        if (!succeeded && (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF))
            break;
        if (!succeeded && GetLastError() != ERROR_MORE_DATA)
            return false;
    }
    *read_out = done;
    return true;
}

/* Windows has no read that leaves the position alone, so it is put back. */
static bool read_at(HANDLE file, uint64_t offset, char *bytes, size_t length, size_t *read_out)
{
    LARGE_INTEGER here = {.QuadPart = 0};
    LARGE_INTEGER there = {.QuadPart = (LONGLONG)offset};
    return SetFilePointerEx(file, here, &here, FILE_CURRENT) && SetFilePointerEx(file, there, NULL, FILE_BEGIN) &&
           read_fully(file, bytes, length, read_out) && SetFilePointerEx(file, here, NULL, FILE_BEGIN);
}

const char *hf_handle_read(const hf_handle *handle, const uint64_t *offset, void *bytes, size_t length,
                           size_t *read_out)
{
    hf_program_errors saved = hf_program_errors_save();
    bool succeeded = offset ? read_at(handle_of(handle), *offset, bytes, length, read_out)
                            : read_fully(handle_of(handle), bytes, length, read_out);
    return outcome(!succeeded, saved);
}

/* In UTF-16, which leaves the console's code page as the user and the profiled program have it. */
static bool write_console(HANDLE console, const char *text, size_t length)
{
    wchar_t *wide = hf_widen(text, length);
    if (!wide)
        return false;

    bool succeeded = true;
    const wchar_t *next = wide;
    for (size_t left = wcslen(wide); succeeded && left > 0;) {
        DWORD count = (DWORD)HF_MIN(left, (size_t)LARGEST_CONSOLE_WRITE);
        count -= count < left && IS_HIGH_SURROGATE(next[count - 1]);
        succeeded = WriteConsoleW(console, next, count, &count, NULL);
        next += count;
        left -= count;
    }
    hf_free_keeping_error(wide);
    return succeeded;
}

static bool write_all(HANDLE file, const char *bytes, size_t length)
{
    DWORD mode;
    if (GetFileType(file) == FILE_TYPE_CHAR && GetConsoleMode(file, &mode))
        return write_console(file, bytes, length);

    DWORD count;
    for (size_t done = 0; done < length; done += count) {
        if (!WriteFile(file, bytes + done, (DWORD)HF_MIN(length - done, (size_t)LARGEST_TRANSFER), &count, NULL))
            return false;
    }
    return true;
}

const char *hf_handle_write(const hf_handle *handle, const void *bytes, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    bool failed = !write_all(handle_of(handle), bytes, length);

    /* A reader that has seen enough, such as `more`, is no error to report: end as SIGPIPE would have it. */
    DWORD code = GetLastError();
    if (failed && (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED))
        ExitProcess(1);
    return outcome(failed, saved);
}

/* A thread that waits for a file's lock holds up the handle, also for the thread that would unlock it. */
static SRWLOCK threads_turn = SRWLOCK_INIT;

/* An append is whole by itself only on a local NTFS volume, so writers also take turns on a lock. It covers a byte that
 * no file reaches, because Windows bars readers from a locked range. The system frees the lock of a killed process. */
static bool begin_turn(HANDLE handle)
{
    AcquireSRWLockExclusive(&threads_turn);
    OVERLAPPED far_byte = {.OffsetHigh = 1U << 30};
    return GetFileType(handle) == FILE_TYPE_DISK && LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &far_byte);
}

static void end_turn(HANDLE handle, bool locked)
{
    OVERLAPPED far_byte = {.OffsetHigh = 1U << 30};
    if (locked)
        UnlockFileEx(handle, 0, 1, 0, &far_byte);
    ReleaseSRWLockExclusive(&threads_turn);
}

const char *hf_handle_append(const hf_handle *handle, const void *bytes, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    bool locked = begin_turn(handle_of(handle));
    const char *cause = outcome(!write_all(handle_of(handle), bytes, length), saved);
    end_turn(handle_of(handle), locked);
    hf_program_errors_restore(saved);
    return cause;
}

bool hf_handle_size(const hf_handle *handle, uint64_t *size_out)
{
    hf_program_errors saved = hf_program_errors_save();
    LARGE_INTEGER size;
    bool has_size = GetFileType(handle_of(handle)) == FILE_TYPE_DISK && GetFileSizeEx(handle_of(handle), &size);
    if (has_size)
        *size_out = (uint64_t)size.QuadPart;
    hf_program_errors_restore(saved);
    return has_size;
}

static bool differ(HANDLE first, HANDLE second)
{
    BY_HANDLE_FILE_INFORMATION one;
    BY_HANDLE_FILE_INFORMATION other;
    return GetFileInformationByHandle(first, &one) && GetFileInformationByHandle(second, &other) &&
           (one.nFileIndexLow != other.nFileIndexLow || one.nFileIndexHigh != other.nFileIndexHigh);
}

bool hf_handle_is_named(const hf_handle *handle, const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE named = hf_windows_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    bool is_named =
        named == INVALID_HANDLE_VALUE ? GetLastError() != ERROR_FILE_NOT_FOUND : !differ(handle_of(handle), named);
    if (named != INVALID_HANDLE_VALUE)
        CloseHandle(named);
    hf_program_errors_restore(saved);
    return is_named;
}

/* A file that is open cannot be replaced, but it can be deleted. */
const char *hf_handle_rename_if_named(const hf_handle *handle, const char *from, const char *to)
{
    hf_program_errors saved = hf_program_errors_save();
    bool locked = begin_turn(handle_of(handle));
    const char *cause = NULL;
    if (hf_handle_is_named(handle, from)) {
        hf_path_remove(to);
        cause = hf_path_rename(from, to);
    }
    end_turn(handle_of(handle), locked);
    hf_program_errors_restore(saved);
    return cause;
}
