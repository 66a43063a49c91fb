#include "os/os.h"

#include <wchar.h>

#include "base/memory.h"
#include "os/windows/handle.h"
#include "os/windows/wide.h"

enum {
    LONGEST_PATH = 32768
};

hf_path_kind hf_path_kind_of(const char *path)
{
    wchar_t *wide = hf_widen_path(path);
    if (!wide)
        return HF_PATH_ABSENT;
    /* NUL, CON or a named pipe, which asking about would connect to. */
    bool is_device = wide[2] == L'.';
    DWORD attributes = is_device ? 0 : GetFileAttributesW(wide);
    hf_free(wide);

    if (is_device)
        return HF_PATH_OTHER;
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return HF_PATH_ABSENT;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? HF_PATH_DIRECTORY : HF_PATH_FILE;
}

/* Some drivers, such as those of RAM disks, cannot name a handle's file. They have no links either. */
static wchar_t *final_path(HANDLE handle, const char *path)
{
    DWORD capacity = GetFinalPathNameByHandleW(handle, NULL, 0, FILE_NAME_NORMALIZED);
    wchar_t *wide = hf_array_new(wchar_t, (size_t)capacity + 1);
    if (!wide || (capacity && GetFinalPathNameByHandleW(handle, wide, capacity + 1, FILE_NAME_NORMALIZED) <= capacity &&
                  wide[0]))
        return wide;
    hf_free(wide);
    return hf_widen_path(path);
}

hf_error *hf_path_resolve(const char *path, hf_buffer *resolved)
{
    HANDLE handle = hf_handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE)
        return hf_windows_error(path, "cannot find it");
    wchar_t *wide = final_path(handle, path);
    CloseHandle(handle);
    if (!wide)
        return &hf_out_of_memory;
    hf_buffer_append_wide_path(resolved, wide);
    hf_free(wide);
    return hf_buffer_error(resolved);
}

static HANDLE start_listing(const char *path, WIN32_FIND_DATAW *entry)
{
    hf_buffer pattern = {0};
    hf_buffer_printf(&pattern, "%s\\*", path);
    SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    wchar_t *wide = pattern.failed ? NULL : hf_widen_path(hf_buffer_text(&pattern));
    HANDLE listing = wide ? FindFirstFileW(wide, entry) : INVALID_HANDLE_VALUE;
    hf_free_keeping_error(wide);
    hf_free_keeping_error(pattern.bytes);
    return listing;
}

static hf_error *visit_name(const wchar_t *wide, hf_error *(*visit)(void *context, const char *name), void *context)
{
    if (wcscmp(wide, L".") == 0 || wcscmp(wide, L"..") == 0)
        return NULL;
    hf_buffer name = {0};
    hf_buffer_append_wide(&name, wide, wcslen(wide));
    const char *text = hf_buffer_text(&name);
    hf_error *error = name.failed ? &hf_out_of_memory : visit(context, text);
    hf_buffer_deinit(&name);
    return error;
}

hf_error *hf_directory_list(const char *path, hf_error *(*visit)(void *context, const char *name), void *context)
{
    WIN32_FIND_DATAW entry;
    HANDLE listing = start_listing(path, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return hf_windows_error(path, "cannot list it");

    hf_error *error;
    do {
        error = visit_name(entry.cFileName, visit, context);
    } while (!error && FindNextFileW(listing, &entry));
    FindClose(listing);
    return error;
}

hf_error *hf_own_executable(hf_buffer *path)
{
    wchar_t *wide = hf_array_new(wchar_t, LONGEST_PATH);
    if (!wide)
        return &hf_out_of_memory;
    bool found = GetModuleFileNameW(NULL, wide, LONGEST_PATH) != 0;
    hf_error *error = found ? NULL : hf_windows_error("holdfast", "cannot find its own executable");
    hf_buffer_append_wide_path(path, wide);
    hf_free(wide);
    return error ? error : hf_buffer_error(path);
}
