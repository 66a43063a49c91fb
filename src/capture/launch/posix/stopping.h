/* Tells a recorded program that a signal is about to stop it, so that it can take a snapshot first. */
#ifndef HF_CAPTURE_LAUNCH_POSIX_STOPPING_H
#define HF_CAPTURE_LAUNCH_POSIX_STOPPING_H

#include <stdatomic.h>

#include "os/os.h"

/* A zeroed one has not been given. It must not move. */
typedef struct {
    uint64_t program;
    int signal;
    uint64_t deadline;
    atomic_bool is_answered;
    hf_side_job job;
} hf_stop_notice;

/* Returns within HF_STOP_DELAY_MS, whatever the program does. The second is for when the program has ended. */
void hf_stop_notice_give(hf_stop_notice *notice, uint64_t program, int signal);
void hf_stop_notice_finish(hf_stop_notice *notice);

#endif
