#include "os/os.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "os/posix/descriptor.h"

hf_path_kind hf_path_kind_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return HF_PATH_ABSENT;
    if (S_ISREG(status.st_mode))
        return HF_PATH_FILE;
    return S_ISDIR(status.st_mode) ? HF_PATH_DIRECTORY : HF_PATH_OTHER;
}

hf_error *hf_path_resolve(const char *path, hf_buffer *resolved)
{
    char absolute[PATH_MAX];
    if (!realpath(path, absolute))
        return hf_errno_error(path, "cannot find it");
    hf_buffer_append_text(resolved, absolute);
    return hf_buffer_error(resolved);
}

hf_error *hf_directory_create(const char *path)
{
    return mkdir(path, 0777) == 0 ? NULL : hf_errno_error(path, "cannot create the directory");
}

void hf_directory_remove(const char *path)
{
    rmdir(path);
}

hf_error *hf_directory_list(const char *path, hf_error *(*visit)(void *context, const char *name), void *context)
{
    DIR *directory = opendir(path);
    if (!directory)
        return hf_errno_error(path, "cannot list it");

    hf_error *error = NULL;
    for (const struct dirent *entry; !error && (entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            error = visit(context, entry->d_name);
    }
    closedir(directory);
    return error;
}

hf_error *hf_own_executable(hf_buffer *path)
{
#ifdef __APPLE__
    char name[PATH_MAX];
    uint32_t size = sizeof name;
    if (_NSGetExecutablePath(name, &size) != 0)
        return hf_error_create(HF_ERROR_SYSTEM, "the path of holdfast itself is too long");
    return hf_path_resolve(name, path);
#else
    return hf_path_resolve("/proc/self/exe", path);
#endif
}
