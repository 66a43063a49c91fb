/* All that the recorder needs from the operating system; posix/ and windows/ implement it.
 *
 * This runs inside someone else's program. No function here changes errno, raises a signal, or keeps a low file
 * descriptor. Paths and texts are UTF-8. One that can fail gives NULL or the system's text for the cause. */
#ifndef HF_OS_PLATFORM_H
#define HF_OS_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

#ifdef _MSC_VER
#define HF_THREAD_LOCAL __declspec(thread)
#else
#define HF_THREAD_LOCAL _Thread_local
#endif

/* The same clock in every process of the machine. */
uint64_t hf_platform_monotonic_ns(void);
uint64_t hf_platform_unix_ns(void);

/* Differs between calls and between processes, forks included. Never 0. */
uint64_t hf_platform_unique_number(void);

/* A text that the system does not offer stays empty. The caller frees the buffers. */
typedef struct {
    uint64_t pid;
    uint64_t parent_pid;
    hf_buffer executable;
    hf_buffer command_line;
    hf_buffer host;
} hf_platform_identity;

void hf_platform_identify(hf_platform_identity *zeroed_identity);

/* The process's memory, and the part of it that is mapped from files; 0 if unknown. Both need the lock. */
uint64_t hf_platform_resident_bytes(void);
uint64_t hf_platform_mapped_file_bytes(void);

/* NULL if unset. The value lasts until the variable is next set. Children inherit what is set; NULL unsets. */
const char *hf_platform_variable(const char *name);
void hf_platform_set_variable(const char *name, const char *value);

void hf_platform_write_stderr(const char *text, size_t length);

/* The recorder's one lock. It needs no set-up and is not recursive. */
void hf_platform_lock(void);
void hf_platform_unlock(void);

/* Calls `tick` at this interval from a new thread, which takes no signals and does not keep the process alive.
 * A fork has none of its parent's. */
bool hf_platform_start_ticker(void (*tick)(void), unsigned milliseconds);

/* From now on fork holds the lock, and the child calls `in_child` before it is released. A function that is given
 * twice is called once. Does nothing on a system without fork. */
void hf_platform_on_fork(void (*in_child)(void));

/* Zeroed memory that this process shares with its later forks, or NULL. It is never freed. */
void *hf_platform_shared_memory(size_t bytes);

/* A function that the program or one of its libraries exports, or NULL. */
typedef void (*hf_function)(void);
hf_function hf_platform_find_function(const char *name);

/* The name of the exported function that holds `address`, or NULL. It may search all of them. */
const char *hf_platform_function_name(uintptr_t address);

/* Overwrites the first `length` bytes of a function. False if the system forbids it. */
bool hf_platform_patch_code(hf_function function, const void *bytes, size_t length);

typedef enum {
    HF_PLATFORM_READ,
    HF_PLATFORM_APPEND, /* creates the file if need be; any number of processes may append at once */
} hf_platform_access;

/* Not inherited by executed programs. A zeroed one is closed. */
typedef struct {
    bool is_open;
    intptr_t handle;
    uint64_t device;
    uint64_t inode;
} hf_platform_file;

const char *hf_platform_open(const char *path, hf_platform_access access, hf_platform_file *file_out);
void hf_platform_close(hf_platform_file *file);

/* False once the program has closed the handle, whose number may then stand for a file of its own. */
bool hf_platform_still_open(const hf_platform_file *file);

/* 0 if unknown. */
uint64_t hf_platform_size(const hf_platform_file *file);

/* False once the file has been renamed or removed. */
bool hf_platform_is_named(const hf_platform_file *file, const char *path);

/* Renames the file if it still has the name `from`, and no other process is about to. It never renames another file. */
const char *hf_platform_rename_if_named(const hf_platform_file *file, const char *from, const char *to);

/* One write at the end of the file, which another process's write does not split. Takes no lock. */
const char *hf_platform_append(const hf_platform_file *file, const void *bytes, size_t length);

/* False unless all `length` bytes were there. */
bool hf_platform_read_at(const hf_platform_file *file, uint64_t offset, void *bytes, size_t length);

/* A view of a whole file that follows what others write to it, or NULL. */
const void *hf_platform_map(const char *path, size_t *length_out);
void hf_platform_unmap(const void *memory, size_t length);

typedef enum {
    HF_PLATFORM_ABSENT,
    HF_PLATFORM_EMPTY_FILE,
    HF_PLATFORM_FILLED_FILE,
    HF_PLATFORM_NOT_A_FILE, /* a device, a pipe or a directory, or a name for an open descriptor such as /dev/stdout */
} hf_platform_path_state;

hf_platform_path_state hf_platform_inspect(const char *path);

/* Appends `path`, which need not exist, in a form that survives a change of directory. */
void hf_platform_absolute_path(const char *path, hf_buffer *absolute);

/* Creates an empty file. False only if it existed already. */
bool hf_platform_claim(const char *path);

/* Replaces `to` if it exists. */
const char *hf_platform_rename(const char *from, const char *to);
void hf_platform_remove(const char *path);

#endif
