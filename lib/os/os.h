/* All that the command needs from the operating system to read, write and talk to a terminal.
 *
 * Paths and texts are UTF-8 everywhere. Errors name the path. Starting and inspecting processes is capture/'s job. */
#ifndef HF_OS_OS_H
#define HF_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct hf_file hf_file;

/* Opens for reading, also while another process writes. "-" is standard input. A directory is refused. */
hf_error *hf_file_open(const char *path, hf_file **file_out) HF_MUST_USE;

/* An empty file with no name, for writing and reading back. It vanishes when closed. */
hf_error *hf_file_open_scratch(hf_file **file_out) HF_MUST_USE;

/* Starts a file that replaces `path` only on hf_file_commit, so that output is whole or absent. "-" is standard
 * output; that, a pipe or a device is written directly. */
hf_error *hf_file_create(const char *path, hf_file **file_out) HF_MUST_USE;
hf_error *hf_file_commit(hf_file *file) HF_MUST_USE;

/* Accepts NULL. Discards a created file that was not committed. */
void hf_file_close(hf_file *file);

/* False for a pipe or a terminal, which has no size and no random access. */
bool hf_file_size(hf_file *file, uint64_t *size_out);

/* Both read fewer than `length` bytes only at the end of the file. */
hf_error *hf_file_read(hf_file *file, void *bytes, size_t length, size_t *read_out) HF_MUST_USE;
hf_error *hf_file_read_at(hf_file *file, uint64_t offset, void *bytes, size_t length, size_t *read_out) HF_MUST_USE;
hf_error *hf_file_write(hf_file *file, const void *bytes, size_t length) HF_MUST_USE;

typedef enum {
    HF_PATH_ABSENT,
    HF_PATH_FILE,
    HF_PATH_DIRECTORY,
    HF_PATH_OTHER,
} hf_path_kind;

hf_path_kind hf_path_kind_of(const char *path);

/* Appends the absolute path of an existing file, with links resolved. */
hf_error *hf_path_resolve(const char *path, hf_buffer *resolved) HF_MUST_USE;

/* Makes one directory, whose parent exists. Removal succeeds only for an empty one, and says nothing. */
hf_error *hf_directory_create(const char *path) HF_MUST_USE;
void hf_directory_remove(const char *path);

/* Calls `visit` with each name in a directory but "." and "..", in no particular order. */
hf_error *hf_directory_list(const char *path, hf_error *(*visit)(void *context, const char *name),
                            void *context) HF_MUST_USE;

/* Appends the path of the running executable. */
hf_error *hf_own_executable(hf_buffer *path) HF_MUST_USE;

typedef enum {
    HF_STDOUT,
    HF_STDERR,
} hf_stream;

/* Unbuffered, and the bytes are not translated. */
hf_error *hf_stream_write(hf_stream stream, const void *bytes, size_t length) HF_MUST_USE;

/* The width of the terminal, which then understands ANSI escapes; 0 if the stream is not a terminal. */
unsigned hf_terminal_columns(hf_stream stream);

/* The value of an environment variable, valid until the process ends, or NULL. */
const char *hf_environment(const char *name);

/* Call first. Replaces main's arguments by UTF-8 ones and prepares the standard streams. */
void hf_os_start(int *argument_count, char ***arguments);

uint64_t hf_monotonic_ns(void);
void hf_sleep_ms(unsigned milliseconds);

/* Unpredictable bytes. */
hf_error *hf_random_bytes(void *bytes, size_t length) HF_MUST_USE;

/* Asks the user's browser to show `url`, and does not wait for it. */
hf_error *hf_open_browser(const char *url) HF_MUST_USE;

#endif
