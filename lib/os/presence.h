/* Whether a process is still there to write to a file.
 *
 * A writer locks one byte far beyond the file's end, chosen by its pid. The system frees the lock however the process
 * ends, a fork does not inherit it, and a copy of the file has none. It shows across containers and to other users.
 * These are as os.h's functions for the recorder. */
#ifndef HF_OS_PRESENCE_H
#define HF_OS_PRESENCE_H

#include "os/os.h"

/* It must be renewed, as a POSIX process loses the lock when it closes any descriptor of the file. It never waits. */
void hf_presence_show(const hf_handle *file);

#define HF_ANY_WRITER UINT64_C(0)

/* Whether the process that knows itself as `pid` is there. `local_pid_out` gets its pid as seen from here, which is 0
 * if it has none. */
bool hf_presence_find(const hf_handle *file, uint64_t pid, uint64_t *local_pid_out);

/* On POSIX systems: takes or gives up a lock that bars other descriptors but no presence. False if another has it. */
bool hf_presence_take_turn(int descriptor, bool takes);

/* For the command alone. */
const hf_handle *hf_file_handle(const hf_file *file);

#endif
