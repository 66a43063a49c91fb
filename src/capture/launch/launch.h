/* Runs a program for `holdfast run`, as a shell would, or a helper of our own; posix/ and windows/ implement it. */
#ifndef HF_CAPTURE_LAUNCH_LAUNCH_H
#define HF_CAPTURE_LAUNCH_LAUNCH_H

#include "base/buffer.h"

typedef struct {
    char *const *arguments; /* ends in NULL; the first is looked up on PATH */
    const char *scratch;    /* from hf_scratch_directory_create */
    bool cpu;               /* sample its CPU time */
    bool native;            /* sample C's allocations, where that can be done */
} hf_launch;

/* As a shell reports them. */
enum {
    HF_STATUS_CANNOT_RUN = 126,
    HF_STATUS_NOT_FOUND = 127,
    HF_STATUS_SIGNAL_BASE = 128,
};

typedef struct {
    int status; /* the exit status, or one of those */
    int signal; /* that killed it, or 0 */
    bool was_told_to_stop;
} hf_launch_result;

/* Appends the path of the file that would run. An error sets the status of `result_out`. */
hf_error *hf_launch_find(const char *program, hf_buffer *path, hf_launch_result *result_out) HF_MUST_USE;

/* Runs the program, with the recorder preloaded where the system allows, and waits for it. It shares our standard
 * streams and our environment, and gets the signals that are sent to us. The first that tells it to stop waits
 * for a snapshot, as recording/stopping.h says. An error means that it never ran. */
hf_error *hf_launch_run(const hf_launch *launch, hf_launch_result *result_out) HF_MUST_USE;

/* After the program has ended: the id of a process that it has left running, of an executable that `is_wanted`. 0 if
 * there is none, or if the system does not tell. */
typedef bool hf_executable_test(const void *context, const char *path);
uint64_t hf_launch_find_survivor(const hf_launch *launch, hf_executable_test *is_wanted, const void *context);

/* After the program has been killed: waits for its copies that are still writing snapshots. */
void hf_launch_await_copies(const hf_launch *launch);

/* If `pid` is a `holdfast run` and the system tells, the id of its program; otherwise `pid`. */
uint64_t hf_launch_find_program(uint64_t pid);

/* The likely reason why running the file at `path` recorded nothing, and the way out. A static text. */
const char *hf_launch_explain_silence(const char *path);

/* Ends this process by the signal that ended the program, if one did. */
void hf_launch_repeat_signal(const hf_launch_result *result);

/* For a helper. `arguments` ends in NULL, and its first is looked up on PATH: HF_ERROR_ABSENT means that it is not
 * there. The program is not recorded. Its standard output is appended to `output`, and its standard error is ours. */
hf_error *hf_tool_run(char *const *arguments, hf_buffer *output) HF_MUST_USE;

/* Asks the user's browser to show `url`, and does not wait for it. */
hf_error *hf_open_browser(const char *url) HF_MUST_USE;

#endif
