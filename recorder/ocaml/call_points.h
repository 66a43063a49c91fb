/* The calls that a line of source makes in this program, found in its frame tables and its machine code.
 *
 * A frame descriptor says what is live across a call, but not how many registers hold its arguments. That is read from
 * the callee: from its name, or from the static closure that a function without free variables has. */
#ifndef HF_RECORDER_OCAML_CALL_POINTS_H
#define HF_RECORDER_OCAML_CALL_POINTS_H

#include "arch/arch.h"
#include "ocaml/frames.h"
#include "recording/options.h"

enum {
    HF_NEAREST_LINES = 3 /* on each side */
};

typedef struct {
    uintptr_t return_address;
    unsigned value_count; /* of the first argument registers, which are known to hold values */
    bool may_have_more;
} hf_call_point;

/* Zeroed, then given to hf_call_finder_init, it must stay where it is. */
typedef struct {
    hf_address_space space;
    hf_symbols symbols;
    hf_ocaml_frames frames;
    uintptr_t c_call;
    hf_map arities; /* by the function's address */
} hf_call_finder;

typedef struct {
    hf_vector(hf_call_point) points;
    bool has_file;

    /* Lines that have a point, nearest first; 0 after the last. */
    uint32_t before[HF_NEAREST_LINES];
    uint32_t after[HF_NEAREST_LINES];
} hf_line_calls;

hf_error *hf_call_finder_init(hf_call_finder *finder, const hf_ocaml_runtime *runtime) HF_MUST_USE;
void hf_call_finder_deinit(hf_call_finder *finder);

/* Fills zeroed `calls`, whose points the caller frees. */
hf_error *hf_call_finder_search(hf_call_finder *finder, const hf_snapshot_line *line, hf_line_calls *calls) HF_MUST_USE;

#endif
