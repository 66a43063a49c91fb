/* Fills a profile's processes, marks and sample rate from a recording's process chunks. */
#ifndef HF_FORMATS_RECORDING_PROCESS_READER_H
#define HF_FORMATS_RECORDING_PROCESS_READER_H

#include "formats/recording/index.h"

/* Reads those that are new in this round. */
hf_error *hf_recording_read_processes(hf_recording *recording) HF_MUST_USE;

#endif
