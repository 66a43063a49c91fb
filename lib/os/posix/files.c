#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE 1
#define _FILE_OFFSET_BITS 64

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/descriptors.h"
#include "os/presence.h"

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

hf_handle hf_handle_adopt(int descriptor)
{
    struct stat status = {0};
    descriptor = move_out_of_the_way(descriptor);
    fstat(descriptor, &status);
    return (hf_handle){true, descriptor, status.st_dev, status.st_ino};
}

hf_handle hf_standard_handle(hf_stream stream)
{
    static const int descriptors[] = {STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO};
    return (hf_handle){.number = descriptors[stream]};
}

const char *hf_handle_open(const char *path, hf_access access, hf_handle *handle_out)
{
    static const int flags[] = {O_RDONLY, O_WRONLY, O_WRONLY | O_APPEND | O_CREAT, O_RDWR | O_CREAT | O_EXCL};
    int saved_errno = errno;
    int descriptor = open(path, flags[access] | O_CLOEXEC | O_NOCTTY, access == HF_ACCESS_CREATE ? 0600 : 0666);
    if (descriptor < 0)
        return outcome(true, saved_errno);

    *handle_out = hf_handle_adopt(descriptor);
    return outcome(false, saved_errno);
}

static bool is_same_file(const hf_handle *handle, const struct stat *status)
{
    return (uint64_t)status->st_dev == handle->device && (uint64_t)status->st_ino == handle->inode;
}

bool hf_handle_still_open(const hf_handle *handle)
{
    int saved_errno = errno;
    struct stat status;
    bool same = handle->is_ours && fstat((int)handle->number, &status) == 0 && is_same_file(handle, &status);
    errno = saved_errno;
    return same;
}

const char *hf_handle_close(hf_handle *handle)
{
    int saved_errno = errno;
    bool failed = hf_handle_still_open(handle) && close((int)handle->number) != 0;
    handle->is_ours = false;
    return outcome(failed, saved_errno);
}

bool hf_handle_size(const hf_handle *handle, uint64_t *size_out)
{
    int saved_errno = errno;
    struct stat status;
    bool has_size = fstat((int)handle->number, &status) == 0 && S_ISREG(status.st_mode);
    if (has_size)
        *size_out = (uint64_t)status.st_size;
    errno = saved_errno;
    return has_size;
}

bool hf_handle_is_named(const hf_handle *handle, const char *path)
{
    int saved_errno = errno;
    struct stat status;
    bool is_named = stat(path, &status) == 0 ? is_same_file(handle, &status) : errno != ENOENT;
    errno = saved_errno;
    return is_named;
}

/* Forks share the lock of a descriptor, so it is taken on a new one. */
const char *hf_handle_rename_if_named(const hf_handle *handle, const char *from, const char *to)
{
    int saved_errno = errno;
    int descriptor = open(from, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return outcome(errno != ENOENT, saved_errno);

    bool is_our_turn = hf_presence_take_turn(descriptor, true);
    const char *cause = is_our_turn && hf_handle_is_named(handle, from) ? hf_path_rename(from, to) : NULL;
    hf_presence_take_turn(descriptor, false);
    close(descriptor);
    errno = saved_errno;
    return cause;
}

/* After a failed read or write: whether to try again. A descriptor that was left non-blocking is awaited for `event`.
 */
static bool should_retry(int descriptor, short event)
{
    if (errno != EAGAIN || !event)
        return errno == EINTR;
    struct pollfd ready = {descriptor, event, 0};
    return poll(&ready, 1, -1) >= 0 || errno == EINTR;
}

const char *hf_handle_read(const hf_handle *handle, const uint64_t *offset, void *bytes, size_t length,
                           size_t *read_out)
{
    int saved_errno = errno;
    int descriptor = (int)handle->number;
    size_t done = 0;
    while (done < length) {
        size_t wanted = HF_MIN(length - done, (size_t)INT_MAX);
        ssize_t count = offset ? pread(descriptor, (char *)bytes + done, wanted, (off_t)(*offset + done))
                               : read(descriptor, (char *)bytes + done, wanted);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (!should_retry(descriptor, POLLIN))
            return outcome(true, saved_errno);
    }
    *read_out = done;
    return outcome(false, saved_errno);
}

static bool write_all(int descriptor, const char *bytes, size_t length, short awaited_event)
{
    for (size_t done = 0; done < length;) {
        errno = EIO; /* for a device that takes nothing */
        ssize_t count = write(descriptor, bytes + done, HF_MIN(length - done, (size_t)INT_MAX));
        if (count > 0)
            done += (size_t)count;
        else if (!should_retry(descriptor, awaited_event))
            return false;
    }
    return true;
}

const char *hf_handle_write(const hf_handle *handle, const void *bytes, size_t length)
{
    int saved_errno = errno;
    return outcome(!write_all((int)handle->number, bytes, length, POLLOUT), saved_errno);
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
const char *hf_handle_append(const hf_handle *handle, const void *bytes, size_t length)
{
    int saved_errno = errno;
    sigset_t fatal;
    sigset_t previous;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);

    int failure = write_all((int)handle->number, bytes, length, 0) ? 0 : errno;
    if (failure == EPIPE || failure == EFBIG)
        discard_signal(failure == EPIPE ? SIGPIPE : SIGXFSZ);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = failure;
    return outcome(failure != 0, saved_errno);
}

const void *hf_path_map(const char *path, size_t *length_out)
{
    int saved_errno = errno;
    void *memory = MAP_FAILED;
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        *length_out = (size_t)status.st_size;
        memory = mmap(NULL, *length_out, PROT_READ, MAP_SHARED, descriptor, 0);
    }
    if (descriptor >= 0)
        close(descriptor);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

void hf_path_unmap(const void *memory, size_t length)
{
    munmap((void *)memory, length);
}

hf_path_status hf_path_status_of(const char *path)
{
    int saved_errno = errno;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    errno = saved_errno;
    if (exists && S_ISREG(status.st_mode))
        return (hf_path_status){HF_PATH_FILE, status.st_size == 0, (uint64_t)HF_MAX(status.st_mtime, 0),
                                (uint64_t)status.st_size};
    if (exists)
        return (hf_path_status){S_ISDIR(status.st_mode) ? HF_PATH_DIRECTORY : HF_PATH_OTHER};
    return (hf_path_status){HF_PATH_ABSENT};
}

void hf_path_absolute(const char *path, hf_buffer *absolute)
{
    int saved_errno = errno;
    char directory[PATH_MAX];
    if (path[0] != '/' && getcwd(directory, sizeof directory))
        hf_buffer_printf(absolute, "%s/", directory);
    hf_buffer_append_text(absolute, path);
    errno = saved_errno;
}

bool hf_path_claim(const char *path)
{
    int saved_errno = errno;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool existed = descriptor < 0 && errno == EEXIST;
    if (descriptor >= 0)
        close(descriptor);
    errno = saved_errno;
    return !existed;
}

const char *hf_path_rename(const char *from, const char *to)
{
    int saved_errno = errno;
    return outcome(rename(from, to) != 0, saved_errno);
}

void hf_path_remove(const char *path)
{
    int saved_errno = errno;
    unlink(path);
    errno = saved_errno;
}
