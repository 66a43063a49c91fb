/* Between our UTF-8 and Windows' UTF-16, for the Windows files of any folder.
 *
 * A Windows name may hold an unpaired surrogate. It travels as the three bytes that WTF-8 gives it, so every name that
 * comes from the system can be handed back. */
#ifndef HF_OS_WINDOWS_WIDE_H
#define HF_OS_WINDOWS_WIDE_H

#include <stddef.h>

#include "base/buffer.h"

/* Appends `length` units as UTF-8. */
void hf_buffer_append_wide(hf_buffer *buffer, const wchar_t *wide, size_t length);

/* The caller frees the result; NULL without memory. */
char *hf_narrow(const wchar_t *wide);

/* The caller frees the result; NULL without memory. A byte that is not UTF-8 becomes U+FFFD. */
wchar_t *hf_widen(const char *text, size_t length);

/* As hf_widen, in the absolute \\?\ form, which has no limit of 260 characters. NULL with GetLastError set. */
wchar_t *hf_widen_path(const char *path);

/* Appends a path from the system in the form that users write: without \\?\. */
void hf_buffer_append_wide_path(hf_buffer *buffer, const wchar_t *path);

/* hf_free, which may otherwise change what GetLastError says. */
void hf_free_keeping_error(void *memory);

#endif
