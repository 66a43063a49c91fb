/* Until a process ends, its largest snapshot lies in a file beside the recording (recording/peak_file.h). */
#ifndef HF_FORMATS_RECORDING_PEAK_BESIDE_H
#define HF_FORMATS_RECORDING_PEAK_BESIDE_H

#include "formats/recording/index.h"

/* Adds those files' chunks to the processes that have not ended, as if they had been moved into the recording. In a
 * later round, those of a file that has been replaced or moved lose their type, and keep their places. */
hf_error *hf_recording_add_peaks(hf_recording *recording) HF_MUST_USE;

#endif
