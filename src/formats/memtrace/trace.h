/* An open memtrace file, and the three steps of reading it.
 *
 * Opening lists the packets that can be trusted, from their headers alone, and then decodes all the locations, which
 * are a small part of the file. A replay decodes the other events, and can be repeated. */
#ifndef HF_FORMATS_MEMTRACE_TRACE_H
#define HF_FORMATS_MEMTRACE_TRACE_H

#include "formats/memtrace/packet.h"
#include "model/source.h"

/* Stands in for a function, or a whole stack, that damage has made unknowable. */
#define HF_NAME_DAMAGED "<damaged>"

typedef struct {
    hf_memtrace_packets location_packets;
    hf_memtrace_packets event_packets;
    uint64_t first_event_time;
} hf_memtrace_domain;

typedef struct {
    hf_source *source;
    hf_input *input;
    unsigned version;
    uint64_t pid;
    uint64_t start_time;
    hf_vector(hf_memtrace_domain) domains; /* by number */
    hf_map locations;                      /* by code */
    hf_location_id damaged_location;
} hf_memtrace_trace;

/* Fills in `domains` from the packets at `offset` and after. */
hf_error *hf_memtrace_index(hf_memtrace_trace *trace, uint64_t offset) HF_MUST_USE;

/* Fills in `locations`. */
hf_error *hf_memtrace_read_locations(hf_memtrace_trace *trace) HF_MUST_USE;

/* Streams the events of all domains in time order; of two at one time, the earlier in the file comes first. */
hf_error *hf_memtrace_replay(hf_memtrace_trace *trace, const hf_sink *sink) HF_MUST_USE;

#endif
