#include "os/command/draft.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __APPLE__
#include "os/macos/own_process.h"
#endif

bool hf_cache_directory(const char *name, hf_buffer *path)
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && base[0] == '/')
        hf_buffer_append_text(path, base);
    else if (home && home[0] == '/')
        hf_buffer_printf(path, "%s/.cache", home);
    else
        return false;

    mkdir(hf_buffer_text(path), 0700);
    hf_buffer_append_text(path, "/holdfast");
    mkdir(hf_buffer_text(path), 0777);
    hf_buffer_printf(path, "/%s", name);
    const char *directory = hf_buffer_text(path);
    mkdir(directory, 0700);

    struct stat status;
    return stat(directory, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           ((status.st_mode & 077) == 0 || chmod(directory, status.st_mode & 0700) == 0);
}

uint64_t hf_directory_free_bytes(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
}

void hf_path_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

const char *hf_own_executable(void)
{
#ifdef __APPLE__
    return hf_macos_executable();
#else
    return "/proc/self/exe";
#endif
}

/* A write to a page for which the disk then has no room would end the process, so the room is taken first. */
static bool take_room(int descriptor, uint64_t offset, size_t length)
{
#ifdef __APPLE__
    fstore_t wanted = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, (off_t)length};
    return fcntl(descriptor, F_PREALLOCATE, &wanted) == 0 && ftruncate(descriptor, (off_t)(offset + length)) == 0;
#else
    return posix_fallocate(descriptor, (off_t)offset, (off_t)length) == 0;
#endif
}

void *hf_file_map_more(hf_file *file, uint64_t offset, size_t length)
{
    int descriptor = (int)file->handle.number;
    if (!take_room(descriptor, offset, length))
        return NULL;
    void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
    if (memory == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(memory, length, MADV_HUGEPAGE);
#endif
    return memory;
}
