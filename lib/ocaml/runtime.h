/* One OCaml runtime: its layout, and where its variables are. */
#ifndef HF_OCAML_RUNTIME_H
#define HF_OCAML_RUNTIME_H

#include "base/address_space.h"
#include "base/error.h"
#include "ocaml/layout.h"

#define HF_OCAML_NATIVE_SYMBOLS(X) X(caml_globals) X(caml_frametable)

#define HF_OCAML_BYTECODE_SYMBOLS(X) X(caml_global_data) X(caml_debug_info)

#define HF_OCAML_COMMON_SYMBOLS(X)                                                                                     \
    X(caml_global_roots)                                                                                               \
    X(caml_global_roots_young)                                                                                         \
    X(caml_global_roots_old)                                                                                           \
    X(caml_scan_roots_hook)

#define HF_OCAML_4_SYMBOLS(X) X(Caml_state) X(caml_heap_start) X(caml_fl_cur_wsz) X(caml_ephe_list_head)

#define HF_OCAML_5_SYMBOLS(X) X(caml_num_domains_running)

/* A walk can do without the last. */
/* Only contents need these, and do without the constants that a missing one leads to. */
#define HF_OCAML_CONSTANT_SYMBOLS(X) X(caml_data_segments) X(caml_atom_table)

#define HF_OCAML_SYMBOLS(X)                                                                                            \
    HF_OCAML_COMMON_SYMBOLS(X)                                                                                         \
    HF_OCAML_NATIVE_SYMBOLS(X)                                                                                         \
    HF_OCAML_BYTECODE_SYMBOLS(X)                                                                                       \
    HF_OCAML_4_SYMBOLS(X) HF_OCAML_5_SYMBOLS(X) HF_OCAML_CONSTANT_SYMBOLS(X) X(caml_ephe_none)

#define HF_NEEDS_NATIVE_CODE                                                                                           \
    "this program is bytecode, which cannot be stopped at a line or read from outside; start it with `holdfast run`, " \
    "call Holdfast.snapshot, or build it with ocamlopt"

typedef struct hf_ocaml_interpreter hf_ocaml_interpreter;

typedef struct {
    hf_ocaml_layout layout;
    const hf_ocaml_interpreter *interpreter; /* NULL for native code */

    /* Addresses, named as the runtime names them; 0 for those of the other major version or kind of code. */
#define HF_OCAML_ADDRESS_FIELD(name) uintptr_t name;
    HF_OCAML_SYMBOLS(HF_OCAML_ADDRESS_FIELD)
#undef HF_OCAML_ADDRESS_FIELD
} hf_ocaml_runtime;

/* Gives the address of a symbol in the program, or 0. */
typedef struct {
    uintptr_t (*find)(void *context, const char *name);
    void *context;
} hf_symbol_finder;

/* For a version as Sys.ocaml_version gives it, without frame pointers. NULL if it is unknown, as OxCaml's always is. */
const hf_ocaml_layout *hf_ocaml_layout_of(const char *version);

/* Whether a text starts as Sys.ocaml_version does. */
bool hf_ocaml_is_version(const char *text);

/* The refusal of a version that is not that of the layout, or NULL. The version may be NULL. */
hf_error *hf_ocaml_check_version(const hf_ocaml_layout *layout, const char *version) HF_MUST_USE;

/* The refusal of OxCaml or of a runtime without Memprof, by its version; or NULL if the library can sample on it. */
hf_error *hf_ocaml_check_sampling(const char *version) HF_MUST_USE;

/* Tells the version from Sys.ocaml_version, or from the runtime's symbols in a program that lacks that module. An
 * unknown one is an HF_ERROR_UNRECOGNISED that names it where possible. */
hf_error *hf_ocaml_detect_layout(hf_symbol_finder symbols, hf_address_space *space,
                                 hf_ocaml_layout *layout_out) HF_MUST_USE;

/* The address of a symbol that the caller cannot do without. If there is none, it is left in `missing`. */
uintptr_t hf_ocaml_require(hf_symbol_finder symbols, const char *name, const char **missing);

/* NULL unless a symbol is missing. */
hf_error *hf_ocaml_check_required(const hf_ocaml_layout *layout, const char *missing) HF_MUST_USE;

/* Fails for bytecode, with a message for the user, and for a runtime that lacks one of the symbols. */
hf_error *hf_ocaml_runtime_find(const hf_ocaml_layout *layout, hf_symbol_finder symbols,
                                hf_ocaml_runtime *runtime_out) HF_MUST_USE;

/* The same for bytecode. It leaves `interpreter` to the caller. */
hf_error *hf_ocaml_runtime_find_bytecode(const hf_ocaml_layout *layout, hf_symbol_finder symbols,
                                         hf_ocaml_runtime *runtime_out) HF_MUST_USE;

#endif
