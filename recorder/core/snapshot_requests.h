/* Snapshots that are asked for from outside: through the control channel, or by a signal that stops the program. */
#ifndef HF_RECORDER_CORE_SNAPSHOT_REQUESTS_H
#define HF_RECORDER_CORE_SNAPSHOT_REQUESTS_H

#include <stdbool.h>

/* After the policy has started. `obstacle` is NULL, or a lasting text that says why there can be no snapshot. */
void hf_snapshot_requests_start(const char *obstacle);

#endif
