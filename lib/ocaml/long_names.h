/* The names in frame tables, whole. On some processors ocamlopt writes a long name in pieces that each end in a NUL, so
 * that the runtime itself sees only the first. */
#ifndef HF_OCAML_LONG_NAMES_H
#define HF_OCAML_LONG_NAMES_H

#include "base/address_space.h"
#include "base/arena.h"
#include "base/map.h"

/* Those that have been joined. A zeroed one is empty. */
typedef struct {
    hf_map by_address;
    hf_arena texts;
} hf_long_names;

void hf_long_names_deinit(hf_long_names *names);

/* Each text lasts as long as both `names` and the space. Without memory, or `names`, it is the first piece. */
const char *hf_long_function_name(hf_long_names *names, hf_address_space *space, uintptr_t address);
const char *hf_long_file_name(hf_long_names *names, hf_address_space *space, uintptr_t address);

#endif
