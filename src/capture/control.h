/* The client of a recorded process's control channel. Any thread may use it. */
#ifndef HF_CAPTURE_CONTROL_H
#define HF_CAPTURE_CONTROL_H

#include "base/vector.h"
#include "model/profile.h"
#include "os/channel.h"
#include "recording/control_messages.h"

enum {
    HF_CONTROL_TEXT_BYTES = 4096
};

/* A process as it described itself. It owns nothing. */
typedef struct {
    hf_channel_path path;
    uint64_t pid; /* as it knows it, which in a container is not as we do */
    uint64_t run_pid;
    uint64_t key; /* that of its hf_process */
    uint64_t start_time;
    bool is_sampling;
    char recording[HF_CONTROL_TEXT_BYTES]; /* absolute */
    char executable[HF_CONTROL_TEXT_BYTES];
} hf_control_target;

typedef hf_vector(hf_control_target) hf_control_targets;

/* Adds the recorded process `pid`, or all that `holdfast run` records under that pid, oldest first. Finding none is no
 * error, unless one belongs to another user or does not answer. */
hf_error *hf_control_find(uint64_t pid, hf_control_targets *found) HF_MUST_USE;

/* The same where one is needed: none is an HF_ERROR_ABSENT, and several are an HF_ERROR_USAGE that lists them. */
hf_error *hf_control_find_one(uint64_t pid, hf_control_target *target_out) HF_MUST_USE;

/* At a path that the user chose. HF_ERROR_ABSENT if no recorded process listens there. */
hf_error *hf_control_at(const char *path, hf_control_target *target_out) HF_MUST_USE;

/* At the path that a recording names, which may be any: nothing is sent unless that very process answers there.
 * HF_ERROR_ABSENT if it does not, or no longer. */
hf_error *hf_control_of_process(const hf_profile *profile, uint32_t process, hf_control_target *target_out) HF_MUST_USE;

/* Waits for the reply, while work goes on. A refusal is an error, so the outcome is HF_CONTROL_DONE or HF_CONTROL_IDLE.
 * HF_ERROR_ABSENT means that the process has ended. */
hf_error *hf_control_ask(const hf_control_target *target, const hf_control_request *request,
                         hf_control_reply *reply_out) HF_MUST_USE;

/* The same, but the whole exchange takes at most this long. Then it fails with HF_ERROR_LIMIT. */
hf_error *hf_control_ask_within(const hf_control_target *target, const hf_control_request *request,
                                uint64_t milliseconds, hf_control_reply *reply_out) HF_MUST_USE;

#endif
