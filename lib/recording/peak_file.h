/* Keeps the largest of a process's tries at its peak, beside the recording until the process ends.
 *
 * A try is written to RECORDING.PROCESS.part, and becomes RECORDING.PROCESS.peak if it is the largest so far. There
 * is one try at a time. If the process is killed, `holdfast run` finds the file by a note in its scratch directory. */
#ifndef HF_RECORDING_PEAK_FILE_H
#define HF_RECORDING_PEAK_FILE_H

#include "recording/output.h"

/* A zeroed one has had no try. */
typedef struct {
    uint64_t process;
    hf_buffer try_path;
    hf_buffer best_path;
    uint64_t *best_bytes; /* shared with the process that writes a try */
} hf_peak_file;

/* Appends the name of the best try of a process. */
void hf_peak_file_path(const char *recording, uint64_t process, hf_buffer *path);

/* Opens the file for a new try, which is private if the recording is. False, after a notice, if that is impossible. */
bool hf_peak_file_begin_try(hf_peak_file *peak, const hf_output *recording, uint64_t process, hf_handle *file_out);

/* Called by whichever process wrote the try. The greatest `live_bytes` wins. It neither allocates nor locks. */
void hf_peak_file_end_try(hf_peak_file *peak, bool whole, uint64_t live_bytes);

/* Moves the best try into the recording, unless it is that of a parent process, and zeroes `peak`. Without
 * a recording, the try is removed. */
void hf_peak_file_finish(hf_peak_file *peak, hf_output *recording, uint64_t process);

/* For each file in the scratch directory: moves into the recording what a killed process left behind. */
void hf_peak_file_recover(hf_output *recording, const char *scratch_name);

#endif
