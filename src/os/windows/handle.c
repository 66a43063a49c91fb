#include "os/windows/handle.h"

#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"

enum {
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

hf_error *hf_handle_write(HANDLE handle, const char *name, const void *bytes, size_t length)
{
    DWORD mode;
    bool is_console = GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode);
    if (is_console ? write_console(handle, bytes, length) : write_bytes(handle, bytes, length))
        return NULL;

    /* A reader that has seen enough, such as `more`, is no error to report: end as SIGPIPE would have it. */
    DWORD code = GetLastError();
    if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED)
        ExitProcess(1);
    return hf_windows_error(name, "cannot write to it");
}
