/* A way into a process for its own user: a Unix socket, or a named pipe on Windows. It never leaves the machine.
 *
 * These are as os.h's functions for the recorder. Only hf_channel_wait waits, and none raises a signal. */
#ifndef HF_OS_CHANNEL_H
#define HF_OS_CHANNEL_H

#include "os/os.h"

enum {
    HF_CHANNEL_PATH_BYTES = 256,
    HF_MAX_AWAITED_CHANNELS = 16,
};

typedef struct {
    char text[HF_CHANNEL_PATH_BYTES];
} hf_channel_path;

/* Where hf_channel_list finds this process. `run_pid` may be 0. */
hf_channel_path hf_channel_usual_path(uint64_t run_pid, const char *recording);

/* The full form of a path that the user chose. */
const char *hf_channel_chosen_path(const char *chosen, hf_channel_path *path_out);

/* Whether anything is at the path. It connects to nothing. */
bool hf_channel_is_taken(const char *path);

/* A zeroed one is closed. */
typedef struct {
    hf_handle handle;
    hf_channel_path path;
    uint64_t device; /* these two are of the file at the path */
    uint64_t inode;
    uint64_t directory; /* tells the one that holds the file from another at the same path */
} hf_listener;

/* It replaces only a socket of this user at which nobody listens. */
const char *hf_listener_open(hf_listener *listener, const hf_channel_path *path);

/* False once the program has closed it, or its file has been removed. */
bool hf_listener_is_reachable(const hf_listener *listener);

/* A fork must leave the file to its parent. */
void hf_listener_close(hf_listener *listener, bool removes_file);

/* False if no client waits. The system says whether it is of the user who opened the listener. */
bool hf_listener_accept(hf_listener *listener, hf_handle *client_out, bool *is_same_user_out);

/* Returns when one of them may have a client or bytes, or sooner, or at the end of that time. */
void hf_channel_wait(const hf_handle *handles, size_t count, unsigned milliseconds);

/* Adds what has arrived to `length`, which is less than `capacity`. False once no more can come. */
bool hf_channel_receive(const hf_handle *channel, uint8_t *bytes, size_t capacity, size_t *length);

/* False unless there was room for all of it. */
bool hf_channel_send(const hf_handle *channel, const void *bytes, size_t length);

typedef enum {
    HF_CHANNEL_CONNECTED,
    HF_CHANNEL_ABSENT, /* nobody listens there */
    HF_CHANNEL_BUSY,
    HF_CHANNEL_OF_OTHER_USER,
} hf_channel_outcome;

hf_channel_outcome hf_channel_connect(const char *path, hf_handle *channel_out);

/* Visits the usual paths at which the process `pid`, or one that it records as `holdfast run`, may listen. */
void hf_channel_list(uint64_t pid, void (*visit)(void *context, const char *path), void *context);

/* A process that is killed cannot remove its socket. The first removes one such, and the second all that the processes
 * of a recording have left at their usual paths. */
void hf_channel_remove_if_stale(const char *path);
void hf_channel_sweep(const char *recording);

/* On POSIX systems: makes each system call that a listener needs, to no effect. */
void hf_channel_rehearse(void *unused);

#endif
