/* Which of a recording's processes still write to it. */
#ifndef HF_FORMATS_RECORDING_RUNNING_H
#define HF_FORMATS_RECORDING_RUNNING_H

#include "formats/recording/index.h"

/* Sets `is_running` and `local_pid` in the profile's processes that have new chunks. Their `replaced` must be known. */
void hf_recording_find_running(const hf_recording *recording);

/* Finds those that have stopped since. This comes before a round, which then has all that they wrote. */
void hf_recording_find_stopped(const hf_recording *recording);

/* Whether anybody may still add to the file. It needs no chunk to have been read. */
bool hf_recording_has_writer(const hf_recording *recording);

#endif
