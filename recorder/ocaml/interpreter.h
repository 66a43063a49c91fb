/* The bytecode interpreter that this process runs in.
 *
 * The runtime would read the executable's debug events into the program's heap, which changes what is being measured,
 * and forgets the variables. So the recorder reads them itself, and asks the runtime only about code that is loaded. */
#ifndef HF_RECORDER_OCAML_INTERPRETER_H
#define HF_RECORDER_OCAML_INTERPRETER_H

#include "ocaml/backtrace.h"
#include "ocaml/runtime.h"
#include "os/os.h"
#include "recording/event_writer.h"

#define HF_INTERPRETER_SYMBOLS(X)                                                                                      \
    X(caml_start_code)                                                                                                 \
    X(caml_code_size)                                                                                                  \
    X(caml_prim_table)                                                                                                 \
    X(caml_set_instruction)                                                                                            \
    X(caml_find_code_fragment_by_pc)                                                                                   \
    X(caml_sys_executable_name)

/* Each major version lacks some of these. */
#define HF_OPTIONAL_INTERPRETER_SYMBOLS(X)                                                                             \
    X(caml_section_table) X(caml_section_table_size) X(caml_something_to_do) X(caml_params)

/* Completes a runtime that has its layout. It allocates in OCaml's heap, and reads no file. */
hf_error *hf_interpreter_find(hf_symbol_finder finder, hf_ocaml_runtime *runtime) HF_MUST_USE;

/* The rest do nothing, or give NULL, unless that has succeeded. */

/* Reads the program, the first time. It must come before any sample or snapshot. */
void hf_interpreter_prepare(void);

/* The file with the bytecode, which ocamlrun is not. */
const char *hf_interpreter_executable(void);

/* After preparing: the names that the program lacks, and why. */
const char *hf_interpreter_missing_names(void);

/* The bytes that preparing has kept. */
uint64_t hf_interpreter_memory(void);

/* Sys.ocaml_version, if the program links that module. It need not have been initialised. */
const char *hf_interpreter_stated_version(void);

/* The word that stands for an opcode in memory. */
int32_t hf_interpreter_thread(int32_t opcode);

/* Gives `replacement` the number of the primitive `lender`, to which it must pass on the calls that are not ours. None
 * can be added, as Dynlink and the toplevel count them. False if the program lacks that primitive. */
bool hf_interpreter_borrow(hf_function lender, hf_function replacement, int32_t *number_out);

/* For a sample, with the lock held. It drops the entries of the stack that are no frames, and gives loaded code keys
 * that stay its own when the toplevel uses its memory again. The new stack lasts until the next call. */
void hf_interpreter_correct_stack(hf_sampled_block *block);

/* Calls a function that runs Memprof's callbacks. OCaml 4 would run the program's finalisers on the way into each. */
void hf_interpreter_without_actions(void (*function)(void));

/* Falls back on the reader alone if the interpreter is not found. */
hf_code_resolver hf_interpreter_resolver(hf_debuginfo_reader *reader);

#endif
