#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#define _FILE_OFFSET_BITS 64

#include "os/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Far above the numbers that a program expects to get, and below the usual limit of 1024. */
    HIGH_DESCRIPTOR = 900,
    /* A shell's redirections reach up to 9. */
    LOWEST_DESCRIPTOR = 10,
};

/* The text for the failure, if `failed`. Puts the program's errno back. */
static const char *outcome(bool failed, int saved_errno)
{
    const char *cause = failed ? strerror(errno) : NULL;
    errno = saved_errno;
    return cause;
}

static int move_out_of_the_way(int descriptor)
{
    for (int lowest = HIGH_DESCRIPTOR; lowest >= LOWEST_DESCRIPTOR; lowest /= 2) {
        int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, lowest);
        if (moved >= 0) {
            close(descriptor);
            return moved;
        }
    }
    return descriptor;
}

const char *hf_platform_open(const char *path, hf_platform_access access, hf_platform_file *file_out)
{
    int saved_errno = errno;
    int flags = access == HF_PLATFORM_READ ? O_RDONLY : O_WRONLY | O_APPEND | O_CREAT;
    int descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (descriptor < 0)
        return outcome(true, saved_errno);

    struct stat status = {0};
    descriptor = move_out_of_the_way(descriptor);
    fstat(descriptor, &status);
    *file_out = (hf_platform_file){true, descriptor, status.st_dev, status.st_ino};
    return outcome(false, saved_errno);
}

static bool is_same_file(const hf_platform_file *file, const struct stat *status)
{
    return (uint64_t)status->st_dev == file->device && (uint64_t)status->st_ino == file->inode;
}

bool hf_platform_still_open(const hf_platform_file *file)
{
    int saved_errno = errno;
    struct stat status;
    bool same = file->is_open && fstat((int)file->handle, &status) == 0 && is_same_file(file, &status);
    errno = saved_errno;
    return same;
}

void hf_platform_close(hf_platform_file *file)
{
    int saved_errno = errno;
    if (hf_platform_still_open(file))
        close((int)file->handle);
    file->is_open = false;
    errno = saved_errno;
}

uint64_t hf_platform_size(const hf_platform_file *file)
{
    int saved_errno = errno;
    struct stat status;
    uint64_t size = fstat((int)file->handle, &status) == 0 ? (uint64_t)status.st_size : 0;
    errno = saved_errno;
    return size;
}

bool hf_platform_is_named(const hf_platform_file *file, const char *path)
{
    int saved_errno = errno;
    struct stat status;
    bool is_named = stat(path, &status) == 0 ? is_same_file(file, &status) : errno != ENOENT;
    errno = saved_errno;
    return is_named;
}

/* Forks share the lock of a descriptor, so it is taken on a new one. */
const char *hf_platform_rename_if_named(const hf_platform_file *file, const char *from, const char *to)
{
    int saved_errno = errno;
    int descriptor = open(from, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return outcome(errno != ENOENT, saved_errno);

    bool is_our_turn = flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    const char *cause = is_our_turn && hf_platform_is_named(file, from) ? hf_platform_rename(from, to) : NULL;
    flock(descriptor, LOCK_UN);
    close(descriptor);
    errno = saved_errno;
    return cause;
}

static void discard_signal(int number)
{
    sigset_t signals;
    if (sigpending(&signals) != 0 || !sigismember(&signals, number))
        return;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    sigwait(&signals, &number);
}

/* A write to a closed pipe or past the file size limit raises a signal that would kill the program. */
static const char *write_without_signals(int descriptor, const char *bytes, size_t length)
{
    int saved_errno = errno;
    sigset_t fatal;
    sigset_t previous;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);

    int failure = 0;
    while (length > 0 && !failure) {
        ssize_t written = write(descriptor, bytes, length);
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            failure = written == 0 ? EIO : errno;
        }
    }
    if (failure == EPIPE || failure == EFBIG)
        discard_signal(failure == EPIPE ? SIGPIPE : SIGXFSZ);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = failure;
    return outcome(failure != 0, saved_errno);
}

const char *hf_platform_append(const hf_platform_file *file, const void *bytes, size_t length)
{
    return write_without_signals((int)file->handle, bytes, length);
}

void hf_platform_write_stderr(const char *text, size_t length)
{
    write_without_signals(STDERR_FILENO, text, length);
}

bool hf_platform_read_at(const hf_platform_file *file, uint64_t offset, void *bytes, size_t length)
{
    int saved_errno = errno;
    ssize_t count = pread((int)file->handle, bytes, length, (off_t)offset);
    errno = saved_errno;
    return count >= 0 && (size_t)count == length;
}

const void *hf_platform_map(const char *path, size_t *length_out)
{
    int saved_errno = errno;
    void *memory = MAP_FAILED;
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        *length_out = (size_t)status.st_size;
        memory = mmap(NULL, *length_out, PROT_READ, MAP_SHARED, descriptor, 0);
    }
    if (descriptor >= 0)
        close(descriptor);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

void hf_platform_unmap(const void *memory, size_t length)
{
    munmap((void *)memory, length);
}

static bool names_a_descriptor(const char *path)
{
    static const char *const prefixes[] = {"/dev/std", "/dev/fd/", "/proc/"};
    for (size_t index = 0; index < HF_COUNT(prefixes); index++) {
        if (strncmp(path, prefixes[index], strlen(prefixes[index])) == 0)
            return true;
    }
    return false;
}

hf_platform_path_state hf_platform_inspect(const char *path)
{
    int saved_errno = errno;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    errno = saved_errno;
    if (!exists)
        return HF_PLATFORM_ABSENT;
    if (!S_ISREG(status.st_mode) || names_a_descriptor(path))
        return HF_PLATFORM_NOT_A_FILE;
    return status.st_size > 0 ? HF_PLATFORM_FILLED_FILE : HF_PLATFORM_EMPTY_FILE;
}

void hf_platform_absolute_path(const char *path, hf_buffer *absolute)
{
    int saved_errno = errno;
    char directory[PATH_MAX];
    if (path[0] != '/' && getcwd(directory, sizeof directory))
        hf_buffer_printf(absolute, "%s/", directory);
    hf_buffer_append_text(absolute, path);
    errno = saved_errno;
}

bool hf_platform_claim(const char *path)
{
    int saved_errno = errno;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool existed = descriptor < 0 && errno == EEXIST;
    if (descriptor >= 0)
        close(descriptor);
    errno = saved_errno;
    return !existed;
}

const char *hf_platform_rename(const char *from, const char *to)
{
    int saved_errno = errno;
    return outcome(rename(from, to) != 0, saved_errno);
}

void hf_platform_remove(const char *path)
{
    int saved_errno = errno;
    unlink(path);
    errno = saved_errno;
}
