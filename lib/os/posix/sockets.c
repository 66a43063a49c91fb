/* A channel's usual path is /tmp/holdfast-PID-RUN-RECORDING-RANDOM.sock. TMPDIR would not do, as a client's may differ.
 * The third part is a checksum of the recording's path. The fourth keeps another user from taking the name first. */
#define _DARWIN_C_SOURCE 1

#include "os/channel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/crc.h"
#include "base/map.h"
#include "base/slice.h"
#include "base/system.h"
#include "os/posix/descriptors.h"

#define DIRECTORY "/tmp"
#define PREFIX "holdfast-"
#define SUFFIX ".sock"

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

enum {
    BACKLOG = 32,
    OWNER_ONLY = 0600,
};

static uint32_t tag_of(const char *recording)
{
    return hf_crc32c_portable(0, recording, strlen(recording));
}

hf_channel_path hf_channel_usual_path(uint64_t run_pid, const char *recording)
{
    hf_channel_path path;
    snprintf(path.text, sizeof path.text, DIRECTORY "/" PREFIX "%" PRIu64 "-%" PRIu64 "-%" PRIu32 "-%" PRIu64 SUFFIX,
             hf_process_id(), run_pid, tag_of(recording), hf_unique_number() >> 16);
    return path;
}

static bool address_of(const char *path, struct sockaddr_un *address_out)
{
    *address_out = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address_out->sun_path)
        return false;
    memcpy(address_out->sun_path, path, strlen(path));
    return true;
}

const char *hf_channel_chosen_path(const char *chosen, hf_channel_path *path_out)
{
    hf_buffer absolute = {0};
    struct sockaddr_un address;
    hf_path_absolute(chosen, &absolute);
    bool fits = address_of(hf_buffer_text(&absolute), &address) && address.sun_path[0] == '/';
    if (fits)
        snprintf(path_out->text, sizeof path_out->text, "%s", address.sun_path);
    hf_buffer_deinit(&absolute);
    return fits ? NULL : "a socket's whole path can have only about 100 bytes";
}

bool hf_channel_is_taken(const char *path)
{
    int saved_errno = errno;
    struct stat status;
    bool is_taken = lstat(path, &status) == 0;
    errno = saved_errno;
    return is_taken;
}

static bool adopt(int descriptor, hf_handle *handle_out)
{
    if (descriptor < 0)
        return false;
    *handle_out = hf_handle_adopt(descriptor);
    fcntl((int)handle_out->number, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    setsockopt((int)handle_out->number, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    return true;
}

#ifdef HF_USES_LINUX

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

static int next_client(int listener)
{
    return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

#else

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM, 0);
}

static int next_client(int listener)
{
    return accept(listener, NULL, NULL);
}

#endif

#ifdef __linux__

static bool is_peer(int descriptor, uid_t user)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.uid == user;
}

#else

static bool is_peer(int descriptor, uid_t user)
{
    uid_t peer;
    gid_t group;
    return getpeereid(descriptor, &peer, &group) == 0 && peer == user;
}

#endif

/* ---- Clients ---- */

/* It leaves the system's cause in errno. */
static hf_channel_outcome connect_to(const char *path, hf_handle *channel)
{
    struct stat status;
    struct sockaddr_un address;
    errno = 0;
    if (lstat(path, &status) != 0)
        return errno == EACCES ? HF_CHANNEL_OF_OTHER_USER : HF_CHANNEL_ABSENT;
    if (!S_ISSOCK(status.st_mode) || !address_of(path, &address))
        return HF_CHANNEL_ABSENT;
    if (status.st_uid != geteuid())
        return HF_CHANNEL_OF_OTHER_USER;
    if (!adopt(new_socket(), channel))
        return HF_CHANNEL_BUSY;
    if (connect((int)channel->number, (const struct sockaddr *)&address, sizeof address) != 0)
        return errno == EAGAIN ? HF_CHANNEL_BUSY : HF_CHANNEL_ABSENT;
    return is_peer((int)channel->number, geteuid()) ? HF_CHANNEL_CONNECTED : HF_CHANNEL_OF_OTHER_USER;
}

hf_channel_outcome hf_channel_connect(const char *path, hf_handle *channel_out)
{
    int saved_errno = errno;
    *channel_out = (hf_handle){0};
    hf_channel_outcome outcome = connect_to(path, channel_out);
    if (outcome != HF_CHANNEL_CONNECTED)
        hf_handle_close(channel_out);
    errno = saved_errno;
    return outcome;
}

void hf_channel_remove_if_stale(const char *path)
{
    int saved_errno = errno;
    hf_handle channel = {0};
    if (connect_to(path, &channel) == HF_CHANNEL_ABSENT && errno == ECONNREFUSED)
        unlink(path);
    hf_handle_close(&channel);
    errno = saved_errno;
}

typedef struct {
    uint64_t pid;
    uint64_t run_pid;
    uint64_t tag;
    hf_channel_path path;
} usual_name;

static bool parse_name(hf_slice name, usual_name *parsed_out)
{
    if (!hf_slice_starts_with(name, PREFIX) || !hf_slice_ends_with(name, SUFFIX))
        return false;
    snprintf(parsed_out->path.text, sizeof parsed_out->path.text, DIRECTORY "/%.*s", (int)name.length, name.text);
    name.length -= strlen(SUFFIX);
    uint64_t random;
    uint64_t *numbers[] = {&random, &parsed_out->tag, &parsed_out->run_pid, &parsed_out->pid};
    for (size_t index = 0; index < HF_COUNT(numbers); index++) {
        hf_slice last;
        if (!hf_slice_split_last(name, '-', &name, &last) || !hf_slice_to_count(last, numbers[index]))
            return false;
    }
    return parsed_out->pid > 0 && parsed_out->pid <= INT_MAX;
}

static bool next_name(DIR *directory, usual_name *name_out)
{
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (parse_name(hf_slice_of(entry->d_name), name_out))
            return true;
    }
    if (directory)
        closedir(directory);
    return false;
}

static void remove_if_orphaned(const usual_name *name)
{
    if (kill((pid_t)name->pid, 0) != 0 && errno == ESRCH)
        hf_channel_remove_if_stale(name->path.text);
}

void hf_channel_list(uint64_t pid, void (*visit)(void *context, const char *path), void *context)
{
    int saved_errno = errno;
    DIR *directory = opendir(DIRECTORY);
    for (usual_name name; next_name(directory, &name);) {
        if (name.pid != pid && name.run_pid != pid)
            continue;
        remove_if_orphaned(&name);
        visit(context, name.path.text);
    }
    errno = saved_errno;
}

void hf_channel_sweep(const char *recording)
{
    int saved_errno = errno;
    uint32_t tag = tag_of(recording);
    DIR *directory = opendir(DIRECTORY);
    for (usual_name name; next_name(directory, &name);) {
        if (name.tag == tag)
            remove_if_orphaned(&name);
    }
    errno = saved_errno;
}

/* ---- Listening ---- */

static bool has_own_file(const hf_listener *listener)
{
    struct stat status;
    return lstat(listener->path.text, &status) == 0 && S_ISSOCK(status.st_mode) &&
           (uint64_t)status.st_dev == listener->device && (uint64_t)status.st_ino == listener->inode;
}

static uint64_t directory_of(const hf_channel_path *path)
{
    hf_channel_path directory = *path;
    strrchr(directory.text, '/')[1] = '\0';
    struct stat status;
    return stat(directory.text, &status) == 0 ? hf_hash_u64(status.st_dev) ^ status.st_ino : 0;
}

/* Linux gives the file the socket's mode. Elsewhere it is set before anybody can connect. */
static bool start_listening(hf_listener *listener)
{
    const char *path = listener->path.text;
    struct sockaddr_un address;
    struct stat status;
    errno = ENAMETOOLONG;
    if (!address_of(path, &address) || !adopt(new_socket(), &listener->handle))
        return false;
    int descriptor = (int)listener->handle.number;
    fchmod(descriptor, OWNER_ONLY);
    if (bind(descriptor, (const struct sockaddr *)&address, sizeof address) != 0 || lstat(path, &status) != 0)
        return false;
    listener->device = status.st_dev;
    listener->inode = status.st_ino;
    listener->directory = directory_of(&listener->path);
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        (void)!fchmodat(AT_FDCWD, path, OWNER_ONLY, AT_SYMLINK_NOFOLLOW);
    return listen(descriptor, BACKLOG) == 0;
}

const char *hf_listener_open(hf_listener *listener, const hf_channel_path *path)
{
    int saved_errno = errno;
    *listener = (hf_listener){.path = *path};
    hf_channel_remove_if_stale(path->text);
    const char *cause = NULL;
    if (!start_listening(listener)) {
        cause = errno == EADDRINUSE ? "something else is there" : strerror(errno);
        hf_listener_close(listener, true);
    }
    errno = saved_errno;
    return cause;
}

/* After chroot or a new mount, the file is only out of our own sight. */
bool hf_listener_is_reachable(const hf_listener *listener)
{
    int saved_errno = errno;
    bool is_reachable = hf_handle_still_open(&listener->handle) &&
                        (has_own_file(listener) || directory_of(&listener->path) != listener->directory);
    errno = saved_errno;
    return is_reachable;
}

void hf_listener_close(hf_listener *listener, bool removes_file)
{
    int saved_errno = errno;
    if (listener->handle.is_ours && removes_file && has_own_file(listener))
        unlink(listener->path.text);
    hf_handle_close(&listener->handle);
    errno = saved_errno;
}

/* The socket's owner is asked for each time, since a new user namespace changes the numbers of all users. */
bool hf_listener_accept(hf_listener *listener, hf_handle *client_out, bool *is_same_user_out)
{
    int saved_errno = errno;
    int descriptor = (int)listener->handle.number;
    struct stat status;
    bool has_client = hf_handle_still_open(&listener->handle) &&
                      poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) > 0 && fstat(descriptor, &status) == 0 &&
                      adopt(next_client(descriptor), client_out);
    *is_same_user_out = has_client && is_peer((int)client_out->number, status.st_uid);
    errno = saved_errno;
    return has_client;
}

/* ---- Both ends ---- */

void hf_channel_wait(const hf_handle *handles, size_t count, unsigned milliseconds)
{
    int saved_errno = errno;
    struct pollfd awaited[HF_MAX_AWAITED_CHANNELS];
    for (size_t index = 0; index < count; index++)
        awaited[index] = (struct pollfd){(int)handles[index].number, POLLIN, 0};
    if (count == 0 || (poll(awaited, (nfds_t)count, (int)milliseconds) < 0 && errno != EINTR))
        hf_sleep_ms(milliseconds);
    errno = saved_errno;
}

bool hf_channel_receive(const hf_handle *channel, uint8_t *bytes, size_t capacity, size_t *length)
{
    if (!hf_handle_still_open(channel))
        return false;
    int saved_errno = errno;
    ssize_t count = recv((int)channel->number, bytes + *length, capacity - *length, 0);
    bool is_open = count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
    *length += (size_t)HF_MAX(count, 0);
    errno = saved_errno;
    return is_open;
}

bool hf_channel_send(const hf_handle *channel, const void *bytes, size_t length)
{
    int saved_errno = errno;
    bool is_sent =
        hf_handle_still_open(channel) && send((int)channel->number, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
    errno = saved_errno;
    return is_sent;
}

void hf_channel_rehearse(void *unused)
{
    (void)unused;
    int descriptor = new_socket();
    struct sockaddr_un address = {.sun_family = AF_UNSPEC};
    socklen_t no_length = 0;
    bool have_failed[] = {
        fchmod(descriptor, OWNER_ONLY) != 0,
        bind(descriptor, (const struct sockaddr *)&address, no_length) != 0,
        connect(descriptor, (const struct sockaddr *)&address, no_length) != 0,
        listen(descriptor, BACKLOG) != 0,
        poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) < 0,
        next_client(descriptor) < 0,
        !is_peer(descriptor, geteuid()),
        recv(descriptor, &address, 1, MSG_DONTWAIT) < 0,
        send(descriptor, "", 1, MSG_NOSIGNAL) < 0,
        kill(getpid(), 0) != 0,
    };
    (void)have_failed;
    close(descriptor);
}
