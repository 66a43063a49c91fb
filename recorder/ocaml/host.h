/* The OCaml runtime that the recorder runs in.
 *
 * The library fills this in from the compiler's headers, and the preload library by looking up symbols. The two share
 * all the rest of the recorder. */
#ifndef HF_RECORDER_OCAML_HOST_H
#define HF_RECORDER_OCAML_HOST_H

#include "ocaml/collector.h"
#include "os/os.h"
#include "recording/code_writer.h"

/* The library exports this function, and the preload library stands back where it finds it. */
#define HF_LIBRARY_MARKER "holdfast_ml_initialise"

#define HF_MEMPROF_IS_TAKEN                                                                                            \
    "the program is using Gc.Memprof itself, which has room for one client; turn off its own profiling"

static inline hf_value hf_value_of_int(uint64_t number)
{
    return (hf_value)(number << 1 | 1);
}

static inline uint64_t hf_int_of_value(hf_value number)
{
    return (uintptr_t)number >> 1;
}

static inline hf_value *hf_value_fields(hf_value block)
{
    return (hf_value *)block;
}

typedef hf_value (*hf_primitive)(hf_value unit);

typedef struct {
    hf_function *minor_begin;
    hf_function *minor_end;
    hf_function *major_begin;
    hf_function *major_end;
} hf_host_gc_hooks;

/* Runtime_events; all NULL before OCaml 5, and for a version that is not described. */
typedef struct {
    void (*initialise)(void);
    void (*start)(void);
    const char *(*path)(void); /* of the rings' file, or NULL while they are off */
    uint64_t (*now)(void);
} hf_host_events;

/* What only some versions have, or only native code. */
#define HF_OPTIONAL_SYMBOLS(X)                                                                                         \
    X(caml_memprof_young_trigger)                                                                                      \
    X(caml_memprof_renew_minor_sample)                                                                                 \
    X(caml_memprof_track_custom)                                                                                       \
    X(caml_memprof_th_ctx_iter_hook)                                                                                   \
    X(caml_update_young_limit)                                                                                         \
    X(caml_memprof_set_trigger)                                                                                        \
    X(caml_reset_young_limit)                                                                                          \
    X(caml_domain_spawn)                                                                                               \
    X(caml_domain_initialize_hook)                                                                                     \
    X(caml_domain_initialize_hook_exn)                                                                                 \
    X(caml_leave_blocking_section_hook)                                                                                \
    X(caml_enter_blocking_section_hook)                                                                                \
    X(caml_something_to_do)                                                                                            \
    X(caml_request_minor_gc)                                                                                           \
    X(caml_request_major_slice)                                                                                        \
    X(caml_memprof_enter_thread)                                                                                       \
    X(caml_memprof_leave_thread)                                                                                       \
    X(caml_memprof_main_ctx)                                                                                           \
    X(caml_thread_initialize)                                                                                          \
    X(caml_c_thread_register)                                                                                          \
    X(caml_c_thread_unregister)                                                                                        \
    X(caml_domain_external_interrupt_hook)                                                                             \
    X(caml_interrupt_all_signal_safe)                                                                                  \
    X(caml_init_domain_self)                                                                                           \
    X(caml_acquire_domain_lock)                                                                                        \
    X(caml_release_domain_lock)                                                                                        \
    X(caml_domain_terminated_hook)                                                                                     \
    X(caml_empty_minor_heaps_once)                                                                                     \
    X(caml_memprof_delete_domain)                                                                                      \
    X(caml_memprof_new_domain)                                                                                         \
    X(caml_compute_gc_stats)                                                                                           \
    X(caml_compactions_count)                                                                                          \
    X(caml_minor_collections_count)                                                                                    \
    X(caml_minor_heaps_start)                                                                                          \
    X(caml_minor_heaps_end)                                                                                            \
    X(caml_modify)                                                                                                     \
    X(caml_sys_getcwd)                                                                                                 \
    X(caml_ba_finalize)                                                                                                \
    X(caml_c_call)                                                                                                     \
    X(caml_next_frame_descriptor)                                                                                      \
    X(caml_get_frame_descrs)                                                                                           \
    X(caml_get_stack_sp_pc)                                                                                            \
    X(caml_ml_runtime_events_start)                                                                                    \
    X(caml_runtime_events_post_fork)                                                                                   \
    X(caml_runtime_events_destroy)

/* Their addresses, or 0. All are 0 for a version that is not described. */
typedef struct {
#define HF_OPTIONAL_FIELD(name) uintptr_t name;
    HF_OPTIONAL_SYMBOLS(HF_OPTIONAL_FIELD)
#undef HF_OPTIONAL_FIELD
} hf_optional_symbols;

typedef struct {
    const char *name; /* "OCaml 5.3.0" */

    /* Its keys are the entries of a raw backtrace. */
    hf_code_resolver resolver;

    /* Gc.Memprof with the sampler's callbacks. Starting gives NULL, or the cause and the way out. */
    const char *(*start_memprof)(double rate, size_t depth);
    void (*stop_memprof)(void);
    void (*run_memprof_callbacks)(void);

    /* Empties the minor heap and completes a major cycle, without running any OCaml code. */
    void (*finish_major_cycle)(void);

    /* Calls `function`, and keeps the values up to date if it collects. */
    void (*keeping_roots)(void (*function)(void), hf_value *values, size_t count);

    /* Primitives. */
    hf_value (*memprof_start)(hf_value rate, hf_value depth, hf_value tracker);
    hf_primitive memprof_stop;
    hf_primitive memprof_is_sampling; /* NULL before OCaml 5.5 */
    hf_primitive gc_quick_stat;
    hf_primitive gc_get;
    hf_primitive domain_id;   /* NULL before OCaml 5, like the next */
    hf_primitive domain_slot; /* the number of its ring, which a later domain may have too */

    /* caml_do_exit, if that is how the recorder learns that no more OCaml code will run. */
    hf_function do_exit;

    void *(*current_domain)(void); /* its state */
    hf_host_gc_hooks gc_hooks;
    hf_host_events events;
    hf_optional_symbols optional;

    /* Why no snapshot can be taken; if NULL, the next two are filled in. */
    hf_error *snapshot_obstacle;
    const hf_collector *collector;
    hf_ocaml_runtime runtime;
} hf_ocaml_host;

/* Filled in once, before anything else in this folder runs. */
extern hf_ocaml_host hf_host;

/* Completes it for a runtime whose layout is known. A failure is the obstacle to snapshots. */
hf_error *hf_host_find_collector(const hf_ocaml_layout *layout, hf_symbol_finder symbols) HF_MUST_USE;

#endif
