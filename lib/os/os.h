/* The system layer of the recorder and the command; posix/ and windows/ implement it. Paths and texts are UTF-8.
 *
 * It runs inside other people's programs, so no function changes errno or keeps a low file descriptor, and one that
 * can fail gives NULL or the system's text for the cause. The last part, in command/, builds on that for the command
 * alone: it gives errors that name the path, and the recorder's packages leave it out. */
#ifndef HF_OS_OS_H
#define HF_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* ---- This process ---- */

enum {
    HF_NS_PER_MS = 1000000
};

/* The same clock in every process of the machine. */
uint64_t hf_monotonic_ns(void);
uint64_t hf_unix_ns(void);
uint64_t hf_process_cpu_ns(void); /* of all its threads; a fork starts from 0 */
void hf_sleep_ms(unsigned milliseconds);
void hf_yield_processor(void);

uint64_t hf_process_id(void);
uint64_t hf_parent_process_id(void);

/* Differs between calls and between processes, forks included. Never 0. */
uint64_t hf_unique_number(void);

/* A text that the system does not offer is empty. */
typedef struct {
    const char *executable;
    const char *command_line;
    const char *host;
} hf_identity;

/* The texts last until the next call, so callers take turns. */
hf_identity hf_own_identity(void);

/* NULL if unset. The value lasts until the variable is next set. Children inherit what is set; NULL unsets. */
const char *hf_environment(const char *name);
bool hf_environment_set(const char *name, const char *value);

/* The recorder's one lock. It needs no set-up and is not recursive. */
void hf_platform_lock(void);
void hf_platform_unlock(void);

/* In bytes; 0 where unknown. */
typedef struct {
    uint64_t resident;
    uint64_t peak_resident; /* since the latest exec or fork */
    uint64_t mapped_files;  /* a part of what is resident, with shared memory */
    uint64_t main_stack;    /* as far as it has ever grown */
} hf_system_memory;

/* Both need the lock. The second may be a megabyte out at each edge of what has been touched. It is false, and leaves
 * `bytes_out` alone, if the system does not say. */
hf_system_memory hf_platform_system_memory(void);
bool hf_platform_resident_in(uintptr_t start, uintptr_t end, uint64_t *bytes_out);

/* What malloc has handed out, and what it keeps for later, resident or not. Both are 0 if it does not say. */
typedef struct {
    uint64_t in_use;
    uint64_t free;
} hf_allocator_memory;

/* The first must come before the second, and without the lock. The second may visit every free block. */
void hf_platform_find_allocator(void);
hf_allocator_memory hf_platform_allocator_memory(void);

/* Whether the main thread has ended, and left the process to the others. It needs the lock. */
bool hf_platform_has_main_thread_exited(void);

typedef enum {
    HF_LIMIT_ADDRESS_SPACE,
    HF_LIMIT_FILE_SIZE,
} hf_resource;

/* In bytes; UINT64_MAX if there is none. */
uint64_t hf_process_limit(hf_resource limit);

/* Whether the page of `address` is part of this process. */
bool hf_platform_is_mapped(uintptr_t address);

/* The size of a block that malloc returned; 0 if unknown. */
size_t hf_malloc_block_bytes(uintptr_t address);

/* Calls `tick` at this interval from a new thread, which takes no signals and does not keep the process alive.
 * A fork has none of its parent's. They step aside for a system call that needs a process with one thread. */
bool hf_platform_start_ticker(void (*tick)(void), unsigned milliseconds);

/* On POSIX systems: whether a thread that starts in `function` is one of those. */
bool hf_platform_is_ticker(void *(*function)(void *));

/* From now on fork holds the lock, and the child calls `in_child` before it is released. A function that is given
 * twice is called once. Does nothing on a system without fork. */
void hf_platform_on_fork(void (*in_child)(void));

/* The forks that this process and its ancestors have made since then. No two children of a process see the same. */
uint64_t hf_platform_fork_count(void);

/* Zeroed memory that this process shares with its later forks, or NULL. */
void *hf_platform_shared_memory(size_t bytes);
void hf_platform_free_shared_memory(void *memory, size_t bytes);

/* A function that the program or one of its libraries exports, or NULL. */
typedef void (*hf_function)(void);
hf_function hf_platform_find_function(const char *name);

/* The name of the exported function that holds `address`, or NULL. It may search all of them. */
const char *hf_platform_function_name(uintptr_t address);

/* Overwrites the first `length` bytes of a function. False if the system forbids it. See hf_arch_patch_code. */
bool hf_platform_patch_code(hf_function function, const void *bytes, size_t length);

/* ---- Paths ---- */

typedef enum {
    HF_PATH_ABSENT,
    HF_PATH_FILE,
    HF_PATH_DIRECTORY,
    HF_PATH_OTHER,
} hf_path_kind;

typedef struct {
    hf_path_kind kind;
    bool is_empty; /* of a file */
    uint64_t modified_unix_seconds;
    uint64_t bytes;
} hf_path_status;

hf_path_status hf_path_status_of(const char *path);

static inline hf_path_kind hf_path_kind_of(const char *path)
{
    return hf_path_status_of(path).kind;
}

/* Appends `path`, which need not exist, in a form that survives a change of directory. */
void hf_path_absolute(const char *path, hf_buffer *absolute);

/* Creates an empty file. False only if it existed already. */
bool hf_path_claim(const char *path);

/* Replaces `to` if it exists. */
const char *hf_path_rename(const char *from, const char *to);
void hf_path_remove(const char *path);

/* A read-only view of a whole file that follows what others write to it, or NULL. */
const void *hf_path_map(const char *path, size_t *length_out);
void hf_path_unmap(const void *memory, size_t length);

/* ---- Open files ---- */

/* Not inherited by executed programs. A zeroed one is closed. Others may read, write and remove the file meanwhile. */
typedef struct {
    bool is_ours; /* to close, which a standard stream is not */
    intptr_t number;
    uint64_t device;
    uint64_t inode;
} hf_handle;

typedef enum {
    HF_ACCESS_READ,
    HF_ACCESS_WRITE,  /* to what exists */
    HF_ACCESS_APPEND, /* creates the file if need be; any number of processes may append at once */
    HF_ACCESS_CREATE, /* a file that must be new, to read and write; where files have modes, only its owner may */
} hf_access;

typedef enum {
    HF_STDOUT,
    HF_STDERR,
    HF_STDIN,
} hf_stream;

hf_handle hf_standard_handle(hf_stream stream);
const char *hf_handle_open(const char *path, hf_access access, hf_handle *handle_out);
const char *hf_handle_close(hf_handle *handle);

/* False once the program has closed the handle, whose number may then stand for a file of its own. */
bool hf_handle_still_open(const hf_handle *handle);

/* False for a pipe or a terminal, which has no size and no random access. */
bool hf_handle_size(const hf_handle *handle, uint64_t *size_out);

/* Reads fewer than `length` bytes only at the end of the file. With an offset, the position stays where it is. */
const char *hf_handle_read(const hf_handle *handle, const uint64_t *offset, void *bytes, size_t length,
                           size_t *read_out);

/* Unbuffered, and the bytes are not translated. It waits for room, and a pipe whose reader has gone ends the process.
 */
const char *hf_handle_write(const hf_handle *handle, const void *bytes, size_t length);

/* The recorder's write: it raises no signal, and another process's write does not split it. */
const char *hf_handle_append(const hf_handle *handle, const void *bytes, size_t length);

/* False once the file has been renamed or removed. */
bool hf_handle_is_named(const hf_handle *handle, const char *path);

/* Renames the file if it still has the name `from`, and no other process is about to. It never renames another file. */
const char *hf_handle_rename_if_named(const hf_handle *handle, const char *from, const char *to);

/* ---- For the command alone ---- */

/* "NAME: ACTION: CAUSE", or NULL if there is no cause. */
hf_error *hf_system_error(const char *name, const char *action, const char *cause) HF_MUST_USE;

/* Appends all that is left to read. */
const char *hf_handle_read_rest(const hf_handle *handle, hf_buffer *contents);

typedef struct hf_file hf_file;

/* Opens for reading. "-" is standard input. A directory is refused. */
hf_error *hf_file_open(const char *path, hf_file **file_out) HF_MUST_USE;

/* An empty file, for writing and reading back. It vanishes when closed. */
hf_error *hf_file_open_scratch(hf_file **file_out) HF_MUST_USE;

/* Starts a file that replaces `path` only on hf_file_commit, so that output is whole or absent. "-" is standard
 * output; that, a pipe or a device is written directly. */
hf_error *hf_file_create(const char *path, hf_file **file_out) HF_MUST_USE;
hf_error *hf_file_commit(hf_file *file) HF_MUST_USE;

/* The same for a file of a cache. Only its owner may read it, and a commit does not wait for the disk. */
hf_error *hf_file_create_cached(const char *path, hf_file **file_out) HF_MUST_USE;

enum {
    HF_MAP_ALIGNMENT = 1 << 16 /* suits every system */
};

/* Lengthens such a file to end `length` bytes after an aligned offset, and gives a view of those bytes to write to.
 * NULL if the disk has no room for them. The view lasts until hf_path_unmap, which comes first if the file is
 * discarded. */
void *hf_file_map_more(hf_file *file, uint64_t offset, size_t length);

/* Discards a created file that was not committed. */
void hf_file_close(hf_file *file);

/* As for a handle. */
bool hf_file_size(hf_file *file, uint64_t *size_out);
hf_error *hf_file_read(hf_file *file, void *bytes, size_t length, size_t *read_out) HF_MUST_USE;
hf_error *hf_file_read_at(hf_file *file, uint64_t offset, void *bytes, size_t length, size_t *read_out) HF_MUST_USE;
hf_error *hf_file_write(hf_file *file, const void *bytes, size_t length) HF_MUST_USE;
hf_error *hf_stream_write(hf_stream stream, const void *bytes, size_t length) HF_MUST_USE;

/* Appends the absolute path of an existing file, with links resolved. */
hf_error *hf_path_resolve(const char *path, hf_buffer *resolved) HF_MUST_USE;

/* Makes one directory, whose parent exists. Removal succeeds only for an empty one, and says nothing. */
hf_error *hf_directory_create(const char *path) HF_MUST_USE;
void hf_directory_remove(const char *path);

/* Calls `visit` with each name in a directory but "." and "..", in no particular order. */
hf_error *hf_directory_list(const char *path, hf_error *(*visit)(void *context, const char *name),
                            void *context) HF_MUST_USE;

/* Leaves in an empty buffer the path of a directory in holdfast's part of the user's cache, and makes it if need be.
 * False unless it exists, and is closed to other users. */
bool hf_cache_directory(const char *name, hf_buffer *path);

/* What this user may still write to a directory's disk; 0 if unknown. */
uint64_t hf_directory_free_bytes(const char *path);

/* Sets the time of a file's last change to now. */
void hf_path_touch(const char *path);

/* A path that leads to this program, where possible even after another has been installed in its place. */
const char *hf_own_executable(void);

/* Leaves in an empty buffer the path of a new private directory. Removal takes the files in it too. */
hf_error *hf_scratch_directory_create(hf_buffer *path) HF_MUST_USE;
void hf_scratch_directory_remove(const char *path);

/* Work for another core. Only `run` and `context` are the caller's to set. */
typedef struct {
    void (*run)(void *context);
    void *context;
    void *thread;
} hf_side_job;

/* A job that was not started, or for which no thread could be had, runs when it is finished. It must not move. */
void hf_side_job_start(hf_side_job *job);
void hf_side_job_finish(hf_side_job *job);

/* The system's work of providing fresh pages takes about as long as filling them does. A zeroed one is finished. */
typedef struct {
    void *memory;
    size_t length;
    hf_side_job job;
} hf_preparation;

/* Has another core do that work for writable memory, if it is large and the system has such a step. No byte changes, so
 * the memory may be used at once. It must not be freed, nor the preparation moved, until that is finished. */
void hf_preparation_start(hf_preparation *preparation, void *memory, size_t length);
void hf_preparation_finish(hf_preparation *preparation);

/* The width of the terminal, which then understands ANSI escapes; 0 if the stream is not a terminal. */
unsigned hf_terminal_columns(hf_stream stream);

/* Call first. Replaces main's arguments by UTF-8 ones. */
void hf_os_start(int *argument_count, char ***arguments);

/* Appends the UTF-8 of an even number of bytes, at most a few megabytes. Invalid UTF-16 is an HF_ERROR_DAMAGED. */
hf_error *hf_utf16_to_utf8(const void *bytes, size_t length, bool big_endian, hf_buffer *text) HF_MUST_USE;

/* Unpredictable bytes. */
hf_error *hf_random_bytes(void *bytes, size_t length) HF_MUST_USE;

#endif
