/* The source names behind the symbols that ocamlopt emits. */
#ifndef HF_RUNTIME_OCAML_NAMES_H
#define HF_RUNTIME_OCAML_NAMES_H

#include "runtime/symbols.h"

/* Returned by value. A longer name is cut. */
typedef struct {
    char text[512];
} hf_ocaml_name;

/* camlStdlib__List__map_12 and camlStdlib__List.map_12 give Stdlib__List.map, as debug information spells it, and
 * camlFoo and camlFoo.entry give Foo. No number that a rebuild changes is left. A C symbol stays as it is. */
hf_ocaml_name hf_ocaml_symbol_name(const char *symbol);

/* Whether it is a compilation unit's symbol for `part`, such as camlFoo.gc_roots. */
bool hf_ocaml_symbol_is(const char *symbol, const char *part);

/* The function or variable that covers `address`, or NULL. */
const hf_symbol *hf_ocaml_symbol_at(const hf_symbols *symbols, uintptr_t address);

#endif
