/* The places at which a program can be stopped for a snapshot, read from its executable without running it. */
#ifndef HF_CAPTURE_ATTACH_PLACES_H
#define HF_CAPTURE_ATTACH_PLACES_H

#include "base/arena.h"
#include "base/vector.h"
#include "base/warnings.h"
#include "recording/options.h"

typedef struct {
    const char *file;
    uint32_t line;
    const char *function;
} hf_program_place;

/* Zeroed, it is empty. */
typedef struct {
    hf_vector(hf_program_place) all; /* by file and line */
    hf_arena texts;
} hf_places;

/* `within` is a source file, a module or a function; or NULL for the whole program. */
hf_error *hf_places_list(const char *executable, const char *within, hf_places *places) HF_MUST_USE;
void hf_places_deinit(hf_places *places);

/* Fails if no place of the schedule can give a snapshot, and warns of a place that only another program can have.
 * What is no native OCaml executable passes, as it may start one. */
hf_error *hf_places_check(const char *executable, const hf_snapshot_schedule *schedule,
                          hf_warnings *warnings) HF_MUST_USE;

#endif
