/* Turns an entry of a raw backtrace into frames, with the runtime's debug information. */
#ifndef HF_RECORDER_OCAML_BACKTRACE_H
#define HF_RECORDER_OCAML_BACKTRACE_H

#include "recording/code_writer.h"

typedef struct {
    void *(*extract)(void *slot);
    void *(*next)(void *debuginfo);
    bool (*locate)(void *debuginfo, hf_source_frame *frame_out);
    bool is_native;
} hf_debuginfo_reader;

/* Native code that was compiled without -g is named by its symbol. `reader` must last as long as the resolver. */
hf_code_resolver hf_backtrace_resolver(hf_debuginfo_reader *reader);

#endif
