/* Handles and GetLastError, for the Windows files of any folder. */
#ifndef HF_OS_WINDOWS_HANDLE_H
#define HF_OS_WINDOWS_HANDLE_H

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

/* Writes the bytes as they are; to a console, as the UTF-8 text that they are taken to be. */
hf_error *hf_handle_write(HANDLE handle, const char *name, const void *bytes, size_t length) HF_MUST_USE;

#endif
