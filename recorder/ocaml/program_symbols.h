/* The runtime's symbols in the running program.
 *
 * Most compilers link with all of them exported. Where they are not, the executable's own table serves, unless it was
 * stripped. The first call of either function must not run beside another. */
#ifndef HF_RECORDER_OCAML_PROGRAM_SYMBOLS_H
#define HF_RECORDER_OCAML_PROGRAM_SYMBOLS_H

#include "ocaml/runtime.h"

/* An address, or 0. That of a thread-local variable is the one in the thread that called first. */
uintptr_t hf_program_symbol(const char *name);
extern const hf_symbol_finder hf_program_symbols;

/* The name of the function that holds `address`, or NULL. */
const char *hf_program_function_at(uintptr_t address);

/* Frees the table in a program that has turned out not to be OCaml. */
void hf_program_symbols_forget(void);

#endif
