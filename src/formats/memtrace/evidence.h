/* How unlikely it is that a frame belongs to a given file and function, for the repair.
 *
 * A cost is roughly the negative logarithm of a probability. The evidence is the frames that spell a name out, which
 * say the same whatever state the name lists are in. A zeroed value is empty. */
#ifndef HF_FORMATS_MEMTRACE_EVIDENCE_H
#define HF_FORMATS_MEMTRACE_EVIDENCE_H

#include "formats/memtrace/packet.h"

/* Where a frame is in the source and in the executable. */
typedef struct {
    uint32_t line;
    uint64_t code; /* 0 for a frame that was inlined, as it lies in its caller's code */
} hf_sighting;

typedef struct {
    hf_sighting recent[8];
    size_t count; /* of all there have been */
} hf_sightings;

typedef struct {
    hf_strings names;
    hf_vector(hf_sightings) sightings; /* by function */
    hf_map file_modules;               /* the set of pairs of a file and a module with code from it */
} hf_evidence;

void hf_evidence_deinit(hf_evidence *evidence);

/* Notes a frame that spells out its function. `new_file` is 0 unless it spells that out too. */
hf_error *hf_evidence_note(hf_evidence *evidence, hf_string_id new_file, hf_string_id function,
                           hf_sighting sighting) HF_MUST_USE;

/* The cost of a frame's true file index being `file_index`, from its columns and its stored index alone. */
double hf_evidence_index_cost(const hf_memtrace_frame *frame, unsigned file_index);

double hf_evidence_new_function_cost(const hf_evidence *evidence, hf_string_id file, hf_string_id function);
double hf_evidence_known_function_cost(const hf_evidence *evidence, hf_string_id function, hf_sighting sighting);

#endif
