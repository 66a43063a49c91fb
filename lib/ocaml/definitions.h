/* The names and lines of globals and small closures, from the program's own code and frame tables.
 *
 * With -g, each call and allocation of a module's initialiser carries the name of the top-level binding that it is
 * part of, also in a stripped executable. The initialiser then stores the result into the global's slot. A global whose
 * value comes from no call or allocation, such as an alias, stays without a name. */
#ifndef HF_OCAML_DEFINITIONS_H
#define HF_OCAML_DEFINITIONS_H

#include "base/map.h"
#include "ocaml/frames.h"

/* Zeroed, it is empty. */
typedef struct {
    /* As `function` a global's has the binding, such as "Leak.sessions"; or "Leak.(module)" for a block in a module's
     * scope; or only the unit, where just the line is known. Those of one unit's globals are in the order of its
     * stores. */
    hf_vector(hf_source_frame) places;
    hf_map numbers;        /* of places, from 1, by the address of a slot or of a closure's code */
    hf_map searched_units; /* for closures, by their frame tables */
    hf_arena names;
} hf_ocaml_definitions;

void hf_ocaml_definitions_deinit(hf_ocaml_definitions *definitions);

hf_error *hf_ocaml_define_globals(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                                  const hf_symbols *symbols) HF_MUST_USE;

/* A function that neither calls nor allocates has no descriptor, but the allocation of its closure has. */
hf_error *hf_ocaml_define_closure(hf_ocaml_definitions *definitions, const hf_ocaml_frames *frames,
                                  const hf_symbols *symbols, uintptr_t code) HF_MUST_USE;

/* 0 if no place is known. */
static inline uint32_t hf_ocaml_definition_at(const hf_ocaml_definitions *definitions, uintptr_t address)
{
    const uint64_t *number = hf_map_find(&definitions->numbers, address);
    return number ? (uint32_t)*number : 0;
}

#endif
