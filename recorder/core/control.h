/* The process's end of the control channel, which the session's thread serves between its flushes.
 *
 * It never waits for a client. It has room for a few, each with a buffer of fixed size. One that sends nonsense, takes
 * too long, or is the oldest silent one when room is needed is dropped. Requests are carried out one at a time, in the
 * order of their clients. The program may close our descriptors or remove the socket: the channel then opens again. */
#ifndef HF_RECORDER_CORE_CONTROL_H
#define HF_RECORDER_CORE_CONTROL_H

#include "recording/control_messages.h"

typedef enum {
    HF_JOB_WAITING, /* for the program to come to it */
    HF_JOB_WORKING,
    HF_JOB_DONE,
    HF_JOB_FAILED,
} hf_job_state;

typedef struct {
    hf_control_request request;
    bool is_new;
    bool gives_up; /* the client has left, or its patience is over: unless work has begun, withdraw and say WAITING */

    /* For the reply. */
    char cause[HF_CONTROL_CAUSE_BYTES];
    uint64_t time;
} hf_control_job;

/* `advance` is called on the session's thread, without the lock, every few milliseconds until the job ends. It must not
 * wait. A verb without one fails. This function takes no lock. */
void hf_control_on(hf_control_verb verb, hf_job_state (*advance)(hf_control_job *job));

/* The rest are for the session. All but the last need the lock. */

/* The status's texts are copied. */
void hf_control_open(const hf_control_status *status);
void hf_control_set_sampling(bool is_sampling);

/* The path for the recording to name, once each time that it changes; otherwise NULL. */
const char *hf_control_new_path(void);

/* Removes the sockets that killed processes of a recording at this path have left. */
void hf_control_sweep(void);

typedef enum {
    HF_CONTROL_AT_END,
    HF_CONTROL_IN_FORK,
    HF_CONTROL_BEFORE_EXEC, /* it opens again if the process is still there a second later */
} hf_control_closing;

void hf_control_close(hf_control_closing occasion);

/* Serves clients for this long. */
void hf_control_serve(unsigned milliseconds);

#endif
