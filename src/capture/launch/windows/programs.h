/* Finding and starting a program, for the one that is recorded and for helpers. */
#ifndef HF_CAPTURE_LAUNCH_WINDOWS_PROGRAMS_H
#define HF_CAPTURE_LAUNCH_WINDOWS_PROGRAMS_H

#include "os/windows/win32.h"

/* As cmd.exe does: in the current directory, if `looks_here` and the user has not turned that off, and then on PATH.
 * Leaves the file's path in the empty `candidate`. */
bool hf_program_search(const char *program, bool looks_here, hf_buffer *candidate);

/* CreateProcessW, with inherited handles. False with GetLastError set. */
bool hf_process_create(const char *executable, const char *line, DWORD flags, STARTUPINFOW *startup,
                       PROCESS_INFORMATION *process_out);

#endif
