#include "capture/launch/posix/stopping.h"

#include <signal.h>

#include "capture/control.h"
#include "recording/stopping.h"

enum {
    PAUSE_MS = 1,
};

static uint64_t milliseconds_left(const hf_stop_notice *notice)
{
    return (notice->deadline - HF_MIN(notice->deadline, hf_monotonic_ns())) / HF_NS_PER_MS;
}

/* Where the program is a script, the signal is meant for those that it has started. */
static void ask(void *context)
{
    hf_stop_notice *notice = context;
    hf_control_targets targets = {0};
    hf_error_destroy(hf_control_find(notice->program, &targets));
    if (targets.count == 0)
        hf_error_destroy(hf_control_find(hf_process_id(), &targets));
    for (size_t index = 0; index < targets.count && milliseconds_left(notice) > 0; index++) {
        hf_control_request request = {
            .verb = HF_CONTROL_SNAPSHOT,
            .name = hf_slice_of(notice->signal == SIGINT ? "INT" : "TERM"),
            .patience_ms = milliseconds_left(notice),
            .is_for_exit = true,
        };
        hf_control_reply reply;
        hf_error_destroy(hf_control_ask_within(&targets.items[index], &request, request.patience_ms, &reply));
    }
    hf_vector_deinit(&targets);
    notice->is_answered = true;
}

/* A program that is suspended does not even say who it is, so the asking has a thread of its own. */
void hf_stop_notice_give(hf_stop_notice *notice, uint64_t program, int signal)
{
    notice->program = program;
    notice->signal = signal;
    notice->deadline = hf_monotonic_ns() + (uint64_t)HF_STOP_DELAY_MS * HF_NS_PER_MS;
    notice->job = (hf_side_job){.run = ask, .context = notice};
    hf_side_job_start(&notice->job);
    while (notice->job.thread && !notice->is_answered && milliseconds_left(notice) > PAUSE_MS)
        hf_sleep_ms(PAUSE_MS);
}

void hf_stop_notice_finish(hf_stop_notice *notice)
{
    if (notice->job.thread)
        hf_side_job_finish(&notice->job);
}
