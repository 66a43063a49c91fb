#include "os/command/draft.h"

#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"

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
    HANDLE handle = hf_windows_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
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
    char *name = hf_narrow(wide);
    hf_error *error = name ? visit(context, name) : &hf_out_of_memory;
    hf_free(name);
    return error;
}

hf_error *hf_directory_create(const char *path)
{
    wchar_t *wide = hf_widen_path(path);
    bool created = wide && CreateDirectoryW(wide, NULL);
    hf_free_keeping_error(wide);
    return created ? NULL : hf_windows_error(path, "cannot create the directory");
}

void hf_directory_remove(const char *path)
{
    wchar_t *wide = hf_widen_path(path);
    if (wide)
        RemoveDirectoryW(wide);
    hf_free(wide);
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

const char *hf_temporary_directory(hf_buffer *path)
{
    wchar_t wide[MAX_PATH + 2];
    DWORD length = GetTempPathW(HF_COUNT(wide), wide);
    if (length > 0 && length < HF_COUNT(wide))
        hf_buffer_append_wide(path, wide, length - 1); /* without the backslash at its end */
    else
        hf_buffer_append_text(path, ".");
    return "TMP";
}

hf_error *hf_scratch_directory_create(hf_buffer *path)
{
    hf_temporary_directory(path);
    hf_buffer_printf(path, "\\holdfast-%016llx", (unsigned long long)hf_unique_number());
    HF_TRY(hf_buffer_error(path));
    return hf_error_prefix(hf_directory_create(hf_buffer_text(path)), "no scratch space (set TMP)");
}
