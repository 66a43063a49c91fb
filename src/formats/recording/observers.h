/* A CPU sampler or a timeline's writer has its own `process` number, as it may run in another library or another
 * process than the recorder of allocations. This gives its chunks to the process that it observed. */
#ifndef HF_FORMATS_RECORDING_OBSERVERS_H
#define HF_FORMATS_RECORDING_OBSERVERS_H

#include "formats/recording/index.h"

/* Call it once the descriptions are read. It removes new entries from the recording's processes and the profile's.
 * A new process that might have been the host of an earlier observer makes the recording stale. */
hf_error *hf_recording_join_observers(hf_recording *recording) HF_MUST_USE;

#endif
