/* The source names behind the symbols that ocamlopt emits. */
#ifndef HF_OCAML_NAMES_H
#define HF_OCAML_NAMES_H

#include "object/symbols.h"

/* Returned by value. A longer name is cut. */
typedef struct {
    char text[512];
} hf_ocaml_name;

/* As hf_demangle, but the top level of a module has the name of the module, as in debug information. */
hf_ocaml_name hf_ocaml_symbol_name(const char *symbol);

/* Whether it is a compilation unit's symbol for `part`, such as camlFoo.gc_roots. */
bool hf_ocaml_symbol_is(const char *symbol, const char *part);

/* Whether it is a compilation unit's symbol at all, and whether it only marks where its code or data begins or ends. */
bool hf_ocaml_symbol_is_of_a_module(const char *symbol);
bool hf_ocaml_symbol_is_marker(const char *symbol);

/* The function or variable that covers `address`, or NULL. */
const hf_symbol *hf_ocaml_symbol_at(const hf_symbols *symbols, uintptr_t address);

#endif
