/* The calls that a line of source or a function makes in a program, found in its frame tables and its machine code.
 *
 * A frame descriptor says what is live across a call, but not how many registers hold its arguments. That is read from
 * the callee: from its name, or from the static closure that a function without free variables has. */
#ifndef HF_OCAML_CALL_POINTS_H
#define HF_OCAML_CALL_POINTS_H

#include "arch/arch.h"
#include "base/buffer.h"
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

typedef struct {
    const hf_ocaml_frames *frames;
    const hf_symbols *symbols;
    uintptr_t c_call;
    hf_map arities; /* by the function's address */
} hf_call_finder;

typedef struct {
    hf_vector(hf_call_point) points;
    bool is_in_program; /* the file, or the function */

    /* Lines that have a point, nearest first; 0 after the last. */
    uint32_t before[HF_NEAREST_LINES];
    uint32_t after[HF_NEAREST_LINES];
} hf_place_calls;

/* The finder borrows both. */
hf_error *hf_call_finder_init(hf_call_finder *finder, const hf_ocaml_frames *frames,
                              const hf_symbols *symbols) HF_MUST_USE;
void hf_call_finder_deinit(hf_call_finder *finder);

/* False for what is no call in the source, such as that of the collector, and for one with arguments in memory. */
bool hf_call_finder_describe(const hf_call_finder *finder, uintptr_t return_address, hf_call_point *point_out);

/* Fills zeroed `calls`, whose points the caller frees. */
hf_error *hf_call_finder_search(const hf_call_finder *finder, const hf_snapshot_place *place,
                                hf_place_calls *calls) HF_MUST_USE;

/* Appends a sentence on why a place has no point, which starts with its name. */
void hf_place_explain_absence(const hf_snapshot_place *place, const hf_place_calls *calls, hf_buffer *text);

bool hf_source_path_ends_with(hf_slice path, hf_slice end);

/* Whether a user may write `name` for this function or module: Server.Login.find, Login.find and Server__Login.find
 * all name the last. */
bool hf_scope_is_named(hf_slice scope, hf_slice name);

#endif
