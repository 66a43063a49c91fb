#include "os/windows/win32.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"

enum {
    LONGEST_TEXT = 32768,
    LARGEST_WRITE = 1 << 24,
    LARGEST_CONSOLE_WRITE = 8192
};

/* The common failures read as on other systems, whatever the language of this one. */
static const char *portable_text(DWORD code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return "No such file or directory";
    case ERROR_ACCESS_DENIED:
        return "Permission denied";
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return "No space left on device";
    default:
        return NULL;
    }
}

void hf_windows_error_text(DWORD code, hf_buffer *text)
{
    if (portable_text(code)) {
        hf_buffer_append_text(text, portable_text(code));
        return;
    }
    wchar_t message[512];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, code, 0, message, HF_COUNT(message), NULL);
    while (length > 0 && wcschr(L" .\r\n", message[length - 1]))
        length--;
    hf_buffer_append_wide(text, message, length);
    hf_buffer_printf(text, "%s(Windows error %lu)", length ? " " : "", code);
}

hf_error *hf_windows_error(const char *name, const char *action)
{
    DWORD code = GetLastError();
    if (code == ERROR_NOT_ENOUGH_MEMORY)
        return &hf_out_of_memory;

    hf_buffer text = {0};
    hf_windows_error_text(code, &text);
    const char *cause = hf_buffer_text(&text);
    hf_error *error =
        text.failed ? &hf_out_of_memory : hf_error_create(HF_ERROR_SYSTEM, "%s: %s: %s", name, action, cause);
    hf_buffer_deinit(&text);
    return error;
}

HANDLE hf_handle_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t *wide = hf_widen_path(path);
    if (!wide)
        return INVALID_HANDLE_VALUE;
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE handle = CreateFileW(wide, access, sharing, NULL, disposition, flags, NULL);
    hf_free_keeping_error(wide);
    return handle;
}

bool hf_path_attributes(const char *path, WIN32_FILE_ATTRIBUTE_DATA *attributes_out)
{
    wchar_t *wide = hf_widen_path(path);
    if (!wide)
        return false;
    /* Asking about a named pipe would connect to it. */
    *attributes_out = (WIN32_FILE_ATTRIBUTE_DATA){.dwFileAttributes = FILE_ATTRIBUTE_DEVICE};
    bool exists = wide[2] == L'.' || GetFileAttributesExW(wide, GetFileExInfoStandard, attributes_out);
    hf_free_keeping_error(wide);
    return exists;
}

const void *hf_path_map(const char *path, size_t *length_out)
{
    HANDLE file = hf_handle_open(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    LARGE_INTEGER size = {.QuadPart = 0};
    HANDLE mapping = GetFileSizeEx(file, &size) ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    CloseHandle(file);
    if (!mapping)
        return NULL;
    const void *memory = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    CloseHandle(mapping);
    *length_out = (size_t)size.QuadPart;
    return memory;
}

/* Wine's MoveFileEx refuses a file that is open, even if all its handles allow it. */
static bool move_by_handle(const char *from, const wchar_t *to)
{
    size_t name_bytes = wcslen(to) * sizeof *to;
    FILE_RENAME_INFO *request = hf_allocate(1, sizeof *request + name_bytes);
    HANDLE handle = request ? hf_handle_open(from, DELETE, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL) : INVALID_HANDLE_VALUE;
    bool moved = false;
    if (handle != INVALID_HANDLE_VALUE) {
        request->ReplaceIfExists = TRUE;
        request->FileNameLength = (DWORD)name_bytes;
        memcpy(request->FileName, to, name_bytes);
        moved = SetFileInformationByHandle(handle, FileRenameInfo, request, (DWORD)(sizeof *request + name_bytes));
        DWORD error = GetLastError();
        CloseHandle(handle);
        SetLastError(error);
    }
    hf_free_keeping_error(request);
    return moved;
}

bool hf_path_move(const char *from, const char *to)
{
    wchar_t *wide_from = hf_widen_path(from);
    wchar_t *wide_to = wide_from ? hf_widen_path(to) : NULL;
    bool moved = wide_to && MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING);
    if (!moved && wide_to && GetLastError() == ERROR_SHARING_VIOLATION)
        moved = move_by_handle(from, wide_to);
    hf_free_keeping_error(wide_from);
    hf_free_keeping_error(wide_to);
    return moved;
}

void hf_path_delete(const char *path)
{
    wchar_t *wide = hf_widen_path(path);
    if (wide)
        DeleteFileW(wide);
    hf_free(wide);
}

void hf_temporary_directory(hf_buffer *path)
{
    wchar_t wide[MAX_PATH + 2];
    DWORD length = GetTempPathW(HF_COUNT(wide), wide);
    if (length > 0 && length < HF_COUNT(wide))
        hf_buffer_append_wide(path, wide, length);
    else
        hf_buffer_append_text(path, ".\\");
}

uint64_t hf_performance_counter_ns(void)
{
    LARGE_INTEGER now;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)now.QuadPart;
    uint64_t per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * 1000000000 + ticks % per_second * 1000000000 / per_second;
}

bool hf_module_path(HMODULE module, hf_buffer *path)
{
    wchar_t *wide = hf_array_new(wchar_t, LONGEST_TEXT);
    bool found = wide && GetModuleFileNameW(module, wide, LONGEST_TEXT) != 0;
    if (found)
        hf_buffer_append_wide_path(path, wide);
    if (!wide || path->failed)
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    hf_free_keeping_error(wide);
    return found && !path->failed;
}

char *hf_variable_copy(const char *name)
{
    wchar_t *wide_name = hf_widen(name, strlen(name));
    DWORD capacity = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *value = capacity ? hf_array_new(wchar_t, capacity) : NULL;
    char *copy = value && GetEnvironmentVariableW(wide_name, value, capacity) < capacity ? hf_narrow(value) : NULL;
    hf_free(value);
    hf_free(wide_name);
    return copy;
}

bool hf_variable_set(const char *name, const char *value)
{
    wchar_t *wide_name = hf_widen(name, strlen(name));
    wchar_t *wide_value = hf_widen(value, strlen(value));
    bool succeeded = wide_name && wide_value && _wputenv_s(wide_name, wide_value) == 0;
    hf_free(wide_name);
    hf_free(wide_value);
    return succeeded;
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

static bool write_bytes(HANDLE handle, const char *bytes, size_t length)
{
    DWORD count;
    for (size_t done = 0; done < length; done += count) {
        if (!WriteFile(handle, bytes + done, (DWORD)HF_MIN(length - done, (size_t)LARGEST_WRITE), &count, NULL))
            return false;
    }
    return true;
}

bool hf_handle_try_write(HANDLE handle, const void *bytes, size_t length)
{
    DWORD mode;
    bool is_console = GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode);
    return is_console ? write_console(handle, bytes, length) : write_bytes(handle, bytes, length);
}

hf_error *hf_handle_write(HANDLE handle, const char *name, const void *bytes, size_t length)
{
    if (hf_handle_try_write(handle, bytes, length))
        return NULL;

    /* A reader that has seen enough, such as `more`, is no error to report: end as SIGPIPE would have it. */
    DWORD code = GetLastError();
    if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED)
        ExitProcess(1);
    return hf_windows_error(name, "cannot write to it");
}
