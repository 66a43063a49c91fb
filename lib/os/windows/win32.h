/* Handles, paths, variables and GetLastError, for the Windows files of the command and of the recorder. */
#ifndef HF_OS_WINDOWS_WIN32_H
#define HF_OS_WINDOWS_WIN32_H

#include <stddef.h>
#include <windows.h>

#include "base/buffer.h"
#include "base/error.h"

/* Appends the system's words for an error code. */
void hf_windows_error_text(DWORD code, hf_buffer *text);

/* "NAME: ACTION: " and GetLastError's text. */
hf_error *hf_windows_error(const char *name, const char *action) HF_MUST_USE;

/* CreateFileW for a path of any length. Others may read, write and delete the file meanwhile. */
HANDLE hf_handle_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* False if the path is absent. A device, such as NUL or a named pipe, has FILE_ATTRIBUTE_DEVICE. */
bool hf_path_attributes(const char *path, WIN32_FILE_ATTRIBUTE_DATA *attributes_out);

/* A read-only view of a whole file, for UnmapViewOfFile to release, or NULL. */
const void *hf_path_map(const char *path, size_t *length_out);

/* Replaces `to` if it exists. */
bool hf_path_move(const char *from, const char *to);
void hf_path_delete(const char *path);

/* Appends the user's directory for temporary files, which ends in a backslash. */
void hf_temporary_directory(hf_buffer *path);

/* The same clock in every process of the machine. */
uint64_t hf_performance_counter_ns(void);

/* The file that a module of this process was loaded from; with NULL, the executable. */
bool hf_module_path(HMODULE module, hf_buffer *path);

/* A copy of an environment variable's value, which the caller frees, or NULL. */
char *hf_variable_copy(const char *name);

/* Sets a variable for the system, the C library and child processes. An empty value removes it. */
bool hf_variable_set(const char *name, const char *value);

/* Writes the bytes as they are; to a console, as the UTF-8 text that they are taken to be. */
bool hf_handle_try_write(HANDLE handle, const void *bytes, size_t length);

/* The same, for the command: it ends the process if a pipe's reader has gone. */
hf_error *hf_handle_write(HANDLE handle, const char *name, const void *bytes, size_t length) HF_MUST_USE;

#endif
