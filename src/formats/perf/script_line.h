/* The lines that `perf script` prints. */
#ifndef HF_FORMATS_PERF_SCRIPT_LINE_H
#define HF_FORMATS_PERF_SCRIPT_LINE_H

#include "base/slice.h"

/* COMMAND [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] [FRAME], with a time or an event or both. */
typedef struct {
    hf_slice command;
    uint64_t pid; /* 0 if only the thread is given */
    uint64_t tid;
    uint64_t time; /* in nanoseconds */
    uint64_t period;
    hf_slice event;
    hf_slice rest;
} hf_perf_header;

bool hf_perf_parse_header(hf_slice line, hf_perf_header *header_out);

/* ADDRESS [SYMBOL[+OFFSET]] [(OBJECT)]. */
typedef struct {
    hf_slice symbol; /* empty if unknown */
    hf_slice object; /* without its folder; empty if unknown */
} hf_perf_frame;

bool hf_perf_parse_frame(hf_slice line, hf_perf_frame *frame_out);

/* The line that follows a frame with `-F +srcline`: FILE:LINE, or OBJECT[OFFSET], which gives an empty position. */
bool hf_perf_parse_position(hf_slice line, hf_slice *position_out);

#endif
