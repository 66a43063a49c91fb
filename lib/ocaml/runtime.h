/* One native-code OCaml runtime: its layout, and where its variables and functions are. */
#ifndef HF_OCAML_RUNTIME_H
#define HF_OCAML_RUNTIME_H

#include "base/address_space.h"
#include "base/error.h"
#include "ocaml/layout.h"

#define HF_OCAML_COMMON_SYMBOLS(X)                                                                                     \
    X(caml_globals)                                                                                                    \
    X(caml_frametable)                                                                                                 \
    X(caml_global_roots)                                                                                               \
    X(caml_global_roots_young)                                                                                         \
    X(caml_global_roots_old)                                                                                           \
    X(caml_scan_roots_hook)                                                                                            \
    X(caml_scan_global_roots)                                                                                          \
    X(caml_do_roots)                                                                                                   \
    X(caml_final_do_roots)                                                                                             \
    X(caml_iterate_named_values)

#define HF_OCAML_4_SYMBOLS(X)                                                                                          \
    X(Caml_state)                                                                                                      \
    X(caml_heap_start)                                                                                                 \
    X(caml_fl_cur_wsz)                                                                                                 \
    X(caml_ephe_list_head)                                                                                             \
    X(caml_memprof_do_roots)

#define HF_OCAML_5_SYMBOLS(X)                                                                                          \
    X(caml_try_run_on_all_domains)                                                                                     \
    X(caml_enter_global_barrier)                                                                                       \
    X(caml_num_domains_running)                                                                                        \
    X(caml_memprof_scan_roots)                                                                                         \
    X(caml_collect_heap_stats_sample)                                                                                  \
    X(caml_accum_orphan_heap_stats)

#define HF_OCAML_SYMBOLS(X) HF_OCAML_COMMON_SYMBOLS(X) HF_OCAML_4_SYMBOLS(X) HF_OCAML_5_SYMBOLS(X)

typedef struct {
    hf_ocaml_layout layout;

    /* Addresses, named as the runtime names them; 0 for those of the other major version. */
#define HF_OCAML_ADDRESS_FIELD(name) uintptr_t name;
    HF_OCAML_SYMBOLS(HF_OCAML_ADDRESS_FIELD)
#undef HF_OCAML_ADDRESS_FIELD
} hf_ocaml_runtime;

/* Gives the address of a symbol in the program, or 0. */
typedef struct {
    uintptr_t (*find)(void *context, const char *name);
    void *context;
} hf_symbol_finder;

/* Tells the version from the symbols that the runtime has. It can be a bytecode runtime, whose `location_*` and
 * Memprof offsets are those of native code. An unknown one is an HF_ERROR_UNRECOGNISED that names it where possible. */
hf_error *hf_ocaml_detect_layout(hf_symbol_finder symbols, hf_address_space *space,
                                 const hf_ocaml_layout **layout_out) HF_MUST_USE;

/* Fails for bytecode, with a message for the user, and for a runtime that lacks one of the symbols. */
hf_error *hf_ocaml_runtime_find(const hf_ocaml_layout *layout, hf_symbol_finder symbols,
                                hf_ocaml_runtime *runtime_out) HF_MUST_USE;

#endif
