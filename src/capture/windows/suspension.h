/* Stops a thread of another process for a moment, one at a time.
 *
 * A watchdog lets the thread go if the sampler does not within some seconds, so that a call that never returns here
 * cannot freeze the program. */
#ifndef HF_CAPTURE_WINDOWS_SUSPENSION_H
#define HF_CAPTURE_WINDOWS_SUSPENSION_H

#include "os/windows/win32.h"

bool hf_suspension_begin(HANDLE thread);

/* False if the watchdog came first: then the thread has been running, and what was read of it is void. */
bool hf_suspension_end(void);

#endif
