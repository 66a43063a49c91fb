/* Which of a recording's processes still write to it. */
#ifndef HF_FORMATS_RECORDING_RUNNING_H
#define HF_FORMATS_RECORDING_RUNNING_H

#include "formats/recording/index.h"

bool hf_recorded_process_has_ended(const hf_recorded_process *process);

/* Sets `is_running` and `local_pid` in the profile's processes, whose `replaced` must be known. */
void hf_recording_find_running(const hf_recording *recording);

/* Whether anybody may still add to the file. It needs no chunk to have been read. */
bool hf_recording_has_writer(const hf_recording *recording);

#endif
