/* Runs a program for `holdfast run`, as a shell would; posix/ and windows/ implement it. */
#ifndef HF_CAPTURE_LAUNCH_H
#define HF_CAPTURE_LAUNCH_H

#include "base/buffer.h"

typedef struct {
    char *const *arguments; /* ends in NULL; the first is looked up on PATH */
    const char *scratch;    /* from hf_scratch_directory_create */
    bool cpu;               /* sample its CPU time */
} hf_launch;

typedef struct {
    int status; /* the exit status, or what a shell reports: 126 or 127 if it never ran, 128 plus a signal */
    int signal; /* that killed it, or 0 */
} hf_launch_result;

/* Appends the path of the file that would run. An error sets the status of `result_out`. */
hf_error *hf_launch_find(const char *program, hf_buffer *path, hf_launch_result *result_out) HF_MUST_USE;

/* Runs the program, with the recorder preloaded where the system allows, and waits for it. It shares our standard
 * streams and our environment, and gets the signals that are sent to us. An error means that it never ran. */
hf_error *hf_launch_run(const hf_launch *launch, hf_launch_result *result_out) HF_MUST_USE;

/* The likely reason why running the file at `path` recorded nothing, and the way out. A static text. */
const char *hf_launch_explain_silence(const char *path);

/* Ends this process by the signal that ended the program, if one did. */
void hf_launch_repeat_signal(const hf_launch_result *result);

#endif
