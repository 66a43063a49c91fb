/* A draft is marked for deletion from the start and the mark is lifted on commit, so however the command ends, the
 * system removes an unfinished one. */
#include "os/os.h"

#include <string.h>

#include "base/memory.h"
#include "os/windows/win32.h"

enum {
    LARGEST_READ = 1 << 24
};

struct hf_file {
    HANDLE handle;
    char *name;       /* for messages */
    hf_buffer target; /* what a commit replaces */
    hf_buffer draft;  /* where the bytes are until then; empty if they go straight to the target */
};

static hf_error *duplicate_standard(hf_file *file, DWORD standard, const char *action)
{
    HANDLE self = GetCurrentProcess();
    HANDLE copy;
    if (!DuplicateHandle(self, GetStdHandle(standard), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return hf_windows_error(file->name, action);
    file->handle = copy;
    return NULL;
}

static hf_error *directory_error(const hf_file *file)
{
    return hf_error_create(HF_ERROR_SYSTEM, "%s: it is a directory, not a file", file->name);
}

static hf_error *open_for_reading(hf_file *file, const char *path)
{
    if (strcmp(path, "-") == 0)
        return duplicate_standard(file, STD_INPUT_HANDLE, "cannot open it");
    file->handle = hf_handle_open(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (file->handle != INVALID_HANDLE_VALUE)
        return NULL;

    DWORD code = GetLastError();
    if (hf_path_kind_of(path) == HF_PATH_DIRECTORY)
        return directory_error(file);
    SetLastError(code);
    return hf_windows_error(file->name, "cannot open it");
}

static bool mark_for_deletion(hf_file *file, bool marked)
{
    FILE_DISPOSITION_INFO disposition = {marked};
    return SetFileInformationByHandle(file->handle, FileDispositionInfo, &disposition, sizeof disposition);
}

/* Creates a file whose name starts with `prefix`, and leaves the name in `file->draft`. */
static hf_error *open_draft(hf_file *file, const char *prefix, const char *infix, DWORD flags)
{
    uint32_t suffix;
    HF_TRY(hf_random_bytes(&suffix, sizeof suffix));
    hf_buffer_printf(&file->draft, "%s%s%08x", prefix, infix, suffix);
    const char *path = hf_buffer_text(&file->draft);
    HF_TRY(hf_buffer_error(&file->draft));

    file->handle = hf_handle_open(path, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW, flags);
    if (file->handle == INVALID_HANDLE_VALUE || !mark_for_deletion(file, true))
        return hf_windows_error(file->name, "cannot create a file");
    return NULL;
}

static hf_error *open_scratch(hf_file *file, const char *directory)
{
    return open_draft(file, directory, "holdfast-", FILE_ATTRIBUTE_TEMPORARY);
}

static hf_error *check_writable(const hf_file *file, const char *path)
{
    HANDLE handle = hf_handle_open(path, GENERIC_WRITE, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (handle == INVALID_HANDLE_VALUE)
        return hf_windows_error(file->name, "cannot write to it");
    CloseHandle(handle);
    return NULL;
}

static hf_error *open_for_writing(hf_file *file, const char *path)
{
    if (strcmp(path, "-") == 0)
        return duplicate_standard(file, STD_OUTPUT_HANDLE, "cannot write to it");

    switch (hf_path_kind_of(path)) {
    case HF_PATH_DIRECTORY:
        return directory_error(file);
    case HF_PATH_OTHER:
        file->handle = hf_handle_open(path, GENERIC_WRITE, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
        return file->handle == INVALID_HANDLE_VALUE ? hf_windows_error(file->name, "cannot write to it") : NULL;
    case HF_PATH_FILE:
        /* A link is written through, not replaced. */
        HF_TRY(check_writable(file, path));
        HF_TRY(hf_path_resolve(path, &file->target));
        break;
    case HF_PATH_ABSENT:
        hf_buffer_append_text(&file->target, path);
        break;
    }
    const char *target = hf_buffer_text(&file->target);
    HF_TRY(hf_buffer_error(&file->target));
    return open_draft(file, target, ".part-", FILE_ATTRIBUTE_NORMAL);
}

static hf_error *file_start(const char *name, hf_error *(*open_it)(hf_file *, const char *), const char *path,
                            hf_file **file_out)
{
    hf_file *file = hf_new(hf_file);
    if (!file)
        return &hf_out_of_memory;

    file->handle = INVALID_HANDLE_VALUE;
    file->name = hf_duplicate(name, strlen(name));
    hf_error *error = file->name ? open_it(file, path) : &hf_out_of_memory;
    if (error) {
        hf_file_close(file);
        return error;
    }
    *file_out = file;
    return NULL;
}

hf_error *hf_file_open(const char *path, hf_file **file_out)
{
    return file_start(strcmp(path, "-") == 0 ? "standard input" : path, open_for_reading, path, file_out);
}

hf_error *hf_file_open_scratch(hf_file **file_out)
{
    hf_buffer path = {0};
    hf_temporary_directory(&path);
    const char *directory = hf_buffer_text(&path);
    hf_error *error = path.failed ? &hf_out_of_memory : file_start(directory, open_scratch, directory, file_out);
    hf_buffer_deinit(&path);
    return hf_error_prefix(error, "no scratch space (set TMP)");
}

hf_error *hf_file_create(const char *path, hf_file **file_out)
{
    return file_start(strcmp(path, "-") == 0 ? "standard output" : path, open_for_writing, path, file_out);
}

static void close_handle(hf_file *file)
{
    if (file->handle != INVALID_HANDLE_VALUE)
        CloseHandle(file->handle);
    file->handle = INVALID_HANDLE_VALUE;
}

hf_error *hf_file_commit(hf_file *file)
{
    if (file->draft.length && !FlushFileBuffers(file->handle))
        return hf_windows_error(file->name, "cannot write to it");
    if (file->draft.length && !mark_for_deletion(file, false))
        return hf_windows_error(file->name, "cannot put it in place");
    close_handle(file);
    if (!file->draft.length || hf_path_move(hf_buffer_text(&file->draft), hf_buffer_text(&file->target)))
        return NULL;

    hf_error *error = hf_windows_error(file->name, "cannot put it in place");
    hf_path_delete(hf_buffer_text(&file->draft));
    return error;
}

void hf_file_close(hf_file *file)
{
    if (!file)
        return;
    close_handle(file);
    hf_buffer_deinit(&file->draft);
    hf_buffer_deinit(&file->target);
    hf_free(file->name);
    hf_free(file);
}

bool hf_file_size(hf_file *file, uint64_t *size_out)
{
    LARGE_INTEGER size;
    if (GetFileType(file->handle) != FILE_TYPE_DISK || !GetFileSizeEx(file->handle, &size))
        return false;
    *size_out = (uint64_t)size.QuadPart;
    return true;
}

hf_error *hf_file_read(hf_file *file, void *bytes, size_t length, size_t *read_out)
{
    size_t done = 0;
    while (done < length) {
        DWORD wanted = (DWORD)HF_MIN(length - done, (size_t)LARGEST_READ);
        DWORD count = 0;
        bool succeeded = ReadFile(file->handle, (char *)bytes + done, wanted, &count, NULL);
        if (!succeeded && (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF))
            break;
        if (!succeeded && GetLastError() != ERROR_MORE_DATA)
            return hf_windows_error(file->name, "cannot read it");
        if (count == 0)
            break;
        done += count;
    }
    *read_out = done;
    return NULL;
}

/* Windows has no read that leaves the position alone, so it is put back. */
hf_error *hf_file_read_at(hf_file *file, uint64_t offset, void *bytes, size_t length, size_t *read_out)
{
    LARGE_INTEGER here = {.QuadPart = 0};
    LARGE_INTEGER there = {.QuadPart = (LONGLONG)offset};
    if (!SetFilePointerEx(file->handle, here, &here, FILE_CURRENT) ||
        !SetFilePointerEx(file->handle, there, NULL, FILE_BEGIN))
        return hf_windows_error(file->name, "cannot read it");
    HF_TRY(hf_file_read(file, bytes, length, read_out));
    if (!SetFilePointerEx(file->handle, here, NULL, FILE_BEGIN))
        return hf_windows_error(file->name, "cannot read it");
    return NULL;
}

hf_error *hf_file_write(hf_file *file, const void *bytes, size_t length)
{
    return hf_handle_write(file->handle, file->name, bytes, length);
}
