#include "os/platform.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "os/windows/program_errors.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"

/* The text for the failure, if `failed`; it lasts until the next one. Puts the program's errors back. */
static const char *outcome(bool failed, hf_program_errors saved)
{
    static char cause[256];
    if (failed) {
        hf_buffer text = {0};
        hf_windows_error_text(GetLastError(), &text);
        snprintf(cause, sizeof cause, "%s", text.failed ? "out of memory" : hf_buffer_text(&text));
        hf_buffer_deinit(&text);
    }
    hf_program_errors_restore(saved);
    return failed ? cause : NULL;
}

static HANDLE handle_of(const hf_platform_file *file)
{
    return (HANDLE)file->handle;
}

static HANDLE open_handle(const char *path, hf_platform_access access)
{
    if (access == HF_PLATFORM_READ)
        return hf_handle_open(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (hf_platform_inspect(path) == HF_PLATFORM_NOT_A_FILE)
        return hf_handle_open(path, GENERIC_WRITE, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    /* The right to read is what allows locking. */
    return hf_handle_open(path, GENERIC_READ | FILE_APPEND_DATA, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL);
}

const char *hf_platform_open(const char *path, hf_platform_access access, hf_platform_file *file_out)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE handle = open_handle(path, access);
    if (handle != INVALID_HANDLE_VALUE)
        *file_out = (hf_platform_file){.is_open = true, .handle = (intptr_t)handle};
    return outcome(handle == INVALID_HANDLE_VALUE, saved);
}

/* A Windows program has no way to close all handles, as a daemon closes all descriptors. */
bool hf_platform_still_open(const hf_platform_file *file)
{
    return file->is_open;
}

void hf_platform_close(hf_platform_file *file)
{
    hf_program_errors saved = hf_program_errors_save();
    if (file->is_open)
        CloseHandle(handle_of(file));
    file->is_open = false;
    hf_program_errors_restore(saved);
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

const char *hf_platform_append(const hf_platform_file *file, const void *bytes, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    bool locked = begin_turn(handle_of(file));
    const char *cause = outcome(!hf_handle_try_write(handle_of(file), bytes, length), saved);
    end_turn(handle_of(file), locked);
    hf_program_errors_restore(saved);
    return cause;
}

uint64_t hf_platform_size(const hf_platform_file *file)
{
    hf_program_errors saved = hf_program_errors_save();
    LARGE_INTEGER size;
    bool is_known = GetFileSizeEx(handle_of(file), &size);
    hf_program_errors_restore(saved);
    return is_known ? (uint64_t)size.QuadPart : 0;
}

static bool differ(HANDLE first, HANDLE second)
{
    BY_HANDLE_FILE_INFORMATION one;
    BY_HANDLE_FILE_INFORMATION other;
    return GetFileInformationByHandle(first, &one) && GetFileInformationByHandle(second, &other) &&
           (one.nFileIndexLow != other.nFileIndexLow || one.nFileIndexHigh != other.nFileIndexHigh);
}

bool hf_platform_is_named(const hf_platform_file *file, const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE named = hf_handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    bool is_named =
        named == INVALID_HANDLE_VALUE ? GetLastError() != ERROR_FILE_NOT_FOUND : !differ(handle_of(file), named);
    if (named != INVALID_HANDLE_VALUE)
        CloseHandle(named);
    hf_program_errors_restore(saved);
    return is_named;
}

/* A file that is open cannot be replaced, but it can be deleted. */
const char *hf_platform_rename_if_named(const hf_platform_file *file, const char *from, const char *to)
{
    hf_program_errors saved = hf_program_errors_save();
    bool locked = begin_turn(handle_of(file));
    const char *cause = NULL;
    if (hf_platform_is_named(file, from)) {
        hf_platform_remove(to);
        cause = hf_platform_rename(from, to);
    }
    end_turn(handle_of(file), locked);
    hf_program_errors_restore(saved);
    return cause;
}

void hf_platform_write_stderr(const char *text, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    hf_handle_try_write(GetStdHandle(STD_ERROR_HANDLE), text, length);
    hf_program_errors_restore(saved);
}

bool hf_platform_read_at(const hf_platform_file *file, uint64_t offset, void *bytes, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    OVERLAPPED position = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD count = 0;
    bool succeeded = ReadFile(handle_of(file), bytes, (DWORD)length, &count, &position);
    hf_program_errors_restore(saved);
    return succeeded && count == length;
}

const void *hf_platform_map(const char *path, size_t *length_out)
{
    hf_program_errors saved = hf_program_errors_save();
    const void *memory = hf_path_map(path, length_out);
    hf_program_errors_restore(saved);
    return memory;
}

void hf_platform_unmap(const void *memory, size_t length)
{
    (void)length;
    hf_program_errors saved = hf_program_errors_save();
    UnmapViewOfFile(memory);
    hf_program_errors_restore(saved);
}

hf_platform_path_state hf_platform_inspect(const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    WIN32_FILE_ATTRIBUTE_DATA attributes;
    bool exists = hf_path_attributes(path, &attributes);
    hf_program_errors_restore(saved);
    if (!exists)
        return HF_PLATFORM_ABSENT;
    if (attributes.dwFileAttributes & (FILE_ATTRIBUTE_DEVICE | FILE_ATTRIBUTE_DIRECTORY))
        return HF_PLATFORM_NOT_A_FILE;
    /* The size is a link's own, and what it leads to must not be taken for empty. */
    bool is_link = attributes.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT;
    return is_link || attributes.nFileSizeHigh || attributes.nFileSizeLow ? HF_PLATFORM_FILLED_FILE
                                                                          : HF_PLATFORM_EMPTY_FILE;
}

void hf_platform_absolute_path(const char *path, hf_buffer *absolute)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide = hf_widen_path(path);
    if (wide)
        hf_buffer_append_wide_path(absolute, wide);
    else
        hf_buffer_append_text(absolute, path);
    hf_free(wide);
    hf_program_errors_restore(saved);
}

bool hf_platform_claim(const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE handle = hf_handle_open(path, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
    bool existed = handle == INVALID_HANDLE_VALUE && hf_platform_inspect(path) != HF_PLATFORM_ABSENT;
    if (handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
    hf_program_errors_restore(saved);
    return !existed;
}

const char *hf_platform_rename(const char *from, const char *to)
{
    hf_program_errors saved = hf_program_errors_save();
    return outcome(!hf_path_move(from, to), saved);
}

void hf_platform_remove(const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    hf_path_delete(path);
    hf_program_errors_restore(saved);
}
