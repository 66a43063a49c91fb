#include "os/windows/win32.h"

#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"

/* The common failures read as on other systems, whatever the language of this one. */
const char *hf_windows_cause(void)
{
    static hf_buffer text;
    DWORD code = GetLastError();
    if (code == ERROR_NOT_ENOUGH_MEMORY)
        return hf_out_of_memory.message;
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND)
        return "No such file or directory";
    if (code == ERROR_ACCESS_DENIED)
        return "Permission denied";
    if (code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL)
        return "No space left on device";

    wchar_t message[512];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, code, 0, message, HF_COUNT(message), NULL);
    while (length > 0 && wcschr(L" .\r\n", message[length - 1]))
        length--;
    text.length = 0;
    hf_buffer_append_wide(&text, message, length);
    hf_buffer_printf(&text, "%s(Windows error %lu)", length ? " " : "", code);
    return text.failed ? hf_out_of_memory.message : hf_buffer_text(&text);
}

HANDLE hf_windows_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t *wide = hf_widen_path(path);
    if (!wide)
        return INVALID_HANDLE_VALUE;
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE handle = CreateFileW(wide, access, sharing, NULL, disposition, flags, NULL);
    hf_free_keeping_error(wide);
    return handle;
}

hf_path_status hf_path_status_of(const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide = hf_widen_path(path);
    /* Asking about a device, such as a named pipe, would connect to it. */
    WIN32_FILE_ATTRIBUTE_DATA data = {.dwFileAttributes = FILE_ATTRIBUTE_DEVICE};
    bool exists = wide && (wide[2] == L'.' || GetFileAttributesExW(wide, GetFileExInfoStandard, &data));
    hf_free(wide);
    hf_program_errors_restore(saved);
    if (!exists)
        return (hf_path_status){HF_PATH_ABSENT};
    if (data.dwFileAttributes & FILE_ATTRIBUTE_DEVICE)
        return (hf_path_status){HF_PATH_OTHER};
    if (data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return (hf_path_status){HF_PATH_DIRECTORY};

    /* The size is a link's own, and what it leads to must not be taken for empty. */
    bool is_link = data.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT;
    const uint64_t seconds_from_1601_to_1970 = 11644473600;
    uint64_t seconds =
        ((uint64_t)data.ftLastWriteTime.dwHighDateTime << 32 | data.ftLastWriteTime.dwLowDateTime) / 10000000;
    return (hf_path_status){HF_PATH_FILE, !is_link && !data.nFileSizeHigh && !data.nFileSizeLow,
                            seconds - HF_MIN(seconds, seconds_from_1601_to_1970),
                            (uint64_t)data.nFileSizeHigh << 32 | data.nFileSizeLow};
}

void hf_path_absolute(const char *path, hf_buffer *absolute)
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

bool hf_path_claim(const char *path)
{
    hf_handle file = {0};
    bool existed = hf_handle_open(path, HF_ACCESS_CREATE, &file) && hf_path_kind_of(path) != HF_PATH_ABSENT;
    hf_handle_close(&file);
    return !existed;
}

/* Wine's MoveFileEx refuses a file that is open, even if all its handles allow it. */
static bool move_by_handle(const char *from, const wchar_t *to)
{
    size_t name_bytes = wcslen(to) * sizeof *to;
    FILE_RENAME_INFO *request = hf_allocate(1, sizeof *request + name_bytes);
    HANDLE handle =
        request ? hf_windows_open(from, DELETE, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL) : INVALID_HANDLE_VALUE;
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

const char *hf_path_rename(const char *from, const char *to)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide_from = hf_widen_path(from);
    wchar_t *wide_to = wide_from ? hf_widen_path(to) : NULL;
    bool moved = wide_to && MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING);
    if (!moved && wide_to && GetLastError() == ERROR_SHARING_VIOLATION)
        moved = move_by_handle(from, wide_to);
    const char *cause = moved ? NULL : hf_windows_cause();
    hf_free(wide_from);
    hf_free(wide_to);
    hf_program_errors_restore(saved);
    return cause;
}

void hf_path_remove(const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide = hf_widen_path(path);
    if (wide)
        DeleteFileW(wide);
    hf_free(wide);
    hf_program_errors_restore(saved);
}

const void *hf_path_map(const char *path, size_t *length_out)
{
    hf_program_errors saved = hf_program_errors_save();
    hf_handle file = {0};
    uint64_t size = 0;
    bool has_size = !hf_handle_open(path, HF_ACCESS_READ, &file) && hf_handle_size(&file, &size);
    HANDLE mapping = has_size ? CreateFileMappingW((HANDLE)file.number, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    const void *memory = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    if (mapping)
        CloseHandle(mapping);
    hf_handle_close(&file);
    *length_out = (size_t)size;
    hf_program_errors_restore(saved);
    return memory;
}

void hf_path_unmap(const void *memory, size_t length)
{
    (void)length;
    hf_program_errors saved = hf_program_errors_save();
    UnmapViewOfFile(memory);
    hf_program_errors_restore(saved);
}
