#include "os/command/draft.h"

#include "base/memory.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"

/* What is made under a user's LOCALAPPDATA inherits rights that keep others out. */
bool hf_cache_directory(const char *name, hf_buffer *path)
{
    const char *base = hf_environment("XDG_CACHE_HOME");
    if (!base || !*base)
        base = hf_environment("LOCALAPPDATA");
    if (!base || !*base)
        return false;

    hf_buffer_append_text(path, base);
    hf_error_destroy(hf_directory_create(hf_buffer_text(path)));
    hf_buffer_append_text(path, "/holdfast");
    hf_error_destroy(hf_directory_create(hf_buffer_text(path)));
    hf_buffer_printf(path, "/%s", name);
    hf_error_destroy(hf_directory_create(hf_buffer_text(path)));
    return !path->failed && hf_path_kind_of(hf_buffer_text(path)) == HF_PATH_DIRECTORY;
}

uint64_t hf_directory_free_bytes(const char *path)
{
    ULARGE_INTEGER available;
    wchar_t *wide = hf_widen_path(path);
    bool is_known = wide && GetDiskFreeSpaceExW(wide, &available, NULL, NULL);
    hf_free(wide);
    return is_known ? available.QuadPart : 0;
}

void hf_path_touch(const char *path)
{
    HANDLE file = hf_windows_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

/* A running program's file cannot be replaced. */
const char *hf_own_executable(void)
{
    return hf_own_identity().executable;
}

/* A mapping that is longer than its file lengthens it, and fails if the disk has no room. */
void *hf_file_map_more(hf_file *file, uint64_t offset, size_t length)
{
    uint64_t end = offset + length;
    HANDLE mapping =
        CreateFileMappingW((HANDLE)file->handle.number, NULL, PAGE_READWRITE, (DWORD)(end >> 32), (DWORD)end, NULL);
    if (!mapping)
        return NULL;
    void *memory = MapViewOfFile(mapping, FILE_MAP_WRITE, (DWORD)(offset >> 32), (DWORD)offset, length);
    CloseHandle(mapping);
    return memory;
}
