/* A timeline in the Common Trace Format 1.8: a stream of events in time order, and the metadata that describes it.
 *
 * Each record of the input is one event, so the counts agree. What a record implies is listed in its field `also`. */
#ifndef HF_EXPORT_CTF_H
#define HF_EXPORT_CTF_H

#include "analysis/select/processes.h"
#include "os/os.h"

hf_error *hf_ctf_write_stream(hf_source *source, const hf_process_set *processes, hf_file *output) HF_MUST_USE;
hf_error *hf_ctf_write_metadata(const hf_source *source, hf_file *output) HF_MUST_USE;

/* How our metadata starts. */
#define HF_CTF_SIGNATURE "/* CTF 1.8 */\n/* Written by holdfast. */\n"

#endif
