/* The functions of this process's garbage collector, behind one interface for OCaml 4 and OCaml 5.
 *
 * They are internal to the runtime, so they are found by name, and only for a version that is described.
 * scripts/describe-ocaml checks their types against each version's headers. */
#ifndef HF_RECORDER_OCAML_COLLECTOR_H
#define HF_RECORDER_OCAML_COLLECTOR_H

#include "model/heap_graph.h"
#include "ocaml/runtime.h"

typedef intptr_t hf_value;

typedef void (*hf_root_visitor)(void *context, hf_value root, volatile hf_value *slot);
typedef void (*hf_sample_visitor)(void *context, volatile hf_value *user_data);
typedef void (*hf_name_visitor)(const void *unused, const char *name);
typedef void (*hf_world_handler)(void *context, void *const *domains, size_t domain_count);

/* A domain is the address of its state; OCaml 4 has one. All but `stop_world` are for a stopped world. */
typedef struct {
    /* Calls `handler` on this thread, while no other runs OCaml code. */
    void (*stop_world)(hf_world_handler handler, void *context);

    /* What takes locks or frees memory, and so must come before the process is copied. It is quick. */
    void (*prepare)(void *const *domains, size_t domain_count, hf_memory_sizes *memory);

    /* The roots that the threads library reports, and any other library that shares its hook. */
    void (*scan_threads)(void *domain, hf_root_visitor visit, void *context);

    /* The finalisers that cannot be found from a domain's state. */
    void (*scan_finalisers)(hf_root_visitor visit, void *context);

    /* Every root of the collector; Memprof's perhaps only by the next. In a copy of the process, those behind a lock
     * are left out. */
    void (*scan_all)(void *domain, bool is_copy, hf_root_visitor visit, void *context);
    void (*scan_memprof)(void *domain, hf_root_visitor visit, void *context);

    void (*each_sample)(void *domain, hf_sample_visitor visit, void *context);
    void (*each_registered_name)(hf_name_visitor visit);
} hf_collector;

/* Each is X(result, name, parameters). */
#define HF_COLLECTOR_4_FUNCTIONS(X)                                                                                    \
    X(void, caml_do_roots, (hf_root_action_4, int with_globals))                                                       \
    X(void, caml_final_do_roots, (hf_root_action_4))                                                                   \
    X(void, caml_memprof_do_roots, (hf_root_action_4))                                                                 \
    X(void, caml_iterate_named_values, (hf_name_visitor))

#define HF_COLLECTOR_5_FUNCTIONS(X)                                                                                    \
    X(void, caml_do_roots, (hf_root_visitor, int flags, void *context, void *domain, int with_finalised_values))       \
    X(void, caml_scan_global_roots, (hf_root_visitor, void *context))                                                  \
    X(void, caml_memprof_scan_roots, (hf_root_visitor, int flags, void *context, void *domain, bool with_blocks))      \
    X(void, caml_iterate_named_values, (hf_name_visitor))                                                              \
    X(int, caml_try_run_on_all_domains, (hf_domain_handler, void *context, void (*leader_setup)(void *domain)))        \
    X(int, caml_global_barrier_num_participating, (void))                                                              \
    X(void, caml_enter_global_barrier, (int domain_count))                                                             \
    X(void, caml_accum_orphan_heap_stats, (intptr_t * statistics))                                                     \
    X(void, caml_collect_heap_stats_sample, (void *heap, intptr_t *statistics))

/* For such a list: the members of a structure, and the statements that fill one named `functions`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarators. */
#define HF_FUNCTION_MEMBER(result, name, parameters) result(*name) parameters;
#define HF_FIND_FUNCTION(result, name, parameters)                                                                     \
    functions.name = (result(*) parameters)hf_ocaml_require(symbols, #name, &missing);
/* NOLINTEND(bugprone-macro-parentheses) */

typedef void (*hf_root_action_4)(hf_value root, hf_value *slot);
typedef void (*hf_domain_handler)(void *domain, void *context, int domain_count, void **domains);

/* `runtime` must last. It needs only its layout until a snapshot is taken. */
hf_error *hf_collector_4_find(const hf_ocaml_runtime *runtime, hf_symbol_finder symbols,
                              const hf_collector **collector_out) HF_MUST_USE;
hf_error *hf_collector_5_find(const hf_ocaml_runtime *runtime, hf_symbol_finder symbols,
                              const hf_collector **collector_out) HF_MUST_USE;

typedef struct {
    HF_COLLECTOR_5_FUNCTIONS(HF_FUNCTION_MEMBER)
} hf_collector_5_functions;

/* NULL until hf_collector_5_find has succeeded. */
extern const hf_collector_5_functions *hf_collector_5;

void hf_collector_5_each_sample(void *domain, int flags, hf_sample_visitor visit, void *context);

#endif
