#include "ocaml/library_host.h"

#include "ocaml/backtrace.h"
#include "ocaml/host.h"
#include "ocaml/linked_runtime.h"

#define CAML_INTERNALS
#ifndef CAML_NAME_SPACE
#define CAML_NAME_SPACE
#endif
#include <caml/mlvalues.h>

#include <caml/alloc.h>
#include <caml/backtrace_prim.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/minor_gc.h>
#include <caml/sys.h>
#include <caml/version.h>

#define HAS_MEMPROF (OCAML_VERSION < 50000 || OCAML_VERSION >= 50300)
#define IS_OCAML_5_3 (OCAML_VERSION_MAJOR == 5 && OCAML_VERSION_MINOR == 3)

#if HAS_MEMPROF
#include <caml/memprof.h>
#endif
#if IS_OCAML_5_3
#include <caml/domain.h>
#endif
#if OCAML_VERSION >= 50300
#include <caml/osdeps.h>
#include <caml/runtime_events.h>
#endif

/* Primitives have no declarations in the headers. */
CAMLextern value caml_memprof_start(value rate, value depth, value tracker);
CAMLextern value caml_memprof_stop(value unit);
CAMLextern value caml_gc_quick_stat(value unit);
CAMLextern value caml_gc_get(value unit);
CAMLextern value caml_ml_domain_id(value unit);
CAMLextern value caml_ml_domain_index(value unit);

static bool locate(void *information, hf_source_frame *frame_out)
{
    struct caml_loc_info location;
    caml_debuginfo_location(information, &location);
    if (!location.loc_valid)
        return false;
    *frame_out = (hf_source_frame){.function = location.loc_defname, .file = location.loc_filename};
#if OCAML_VERSION >= 50200
    frame_out->line = (uint32_t)location.loc_start_lnum;
    frame_out->start_column = (uint32_t)location.loc_start_chr;
    frame_out->end_column = (uint32_t)location.loc_end_offset;
#else
    frame_out->line = (uint32_t)location.loc_lnum;
    frame_out->start_column = (uint32_t)location.loc_startchr;
    frame_out->end_column = (uint32_t)location.loc_endchr;
#endif
    return true;
}

/* Goes through OCaml, which can catch the exceptions. */
static const char *start_memprof(double rate)
{
    if (!HAS_MEMPROF)
        return "OCaml " OCAML_VERSION_STRING " has no Gc.Memprof; build the program with 4.14, or with 5.3 or later";
    value boxed_rate = caml_copy_double(rate);
    if (caml_callback_exn(*caml_named_value("Holdfast.start_memprof"), boxed_rate) != Val_true)
        return "the program is using Gc.Memprof itself, which has room for one client; turn off its own profiling";
    return NULL;
}

static void stop_memprof(void)
{
    caml_callback_exn(*caml_named_value("Holdfast.stop_memprof"), Val_unit);
}

/* A signal handler can run inside a callback, and its exception is the program's. */
static void run_memprof_callbacks(void)
{
#if OCAML_VERSION >= 50300
    (void)caml_get_value_or_raise(caml_memprof_run_callbacks_res());
#elif HAS_MEMPROF
    value result = caml_memprof_handle_postponed_exn();
    if (Is_exception_result(result))
        caml_raise(Extract_exception(result));
#endif
}

static void finish_major_cycle(void)
{
#if OCAML_VERSION >= 50300
    caml_finish_major_cycle(0);
#elif HAS_MEMPROF
    caml_empty_minor_heap();
    caml_finish_major_cycle();
#endif
}

static void keeping_roots(void (*function)(void), hf_value *values, size_t count)
{
    CAMLparam0();
    value *roots = (value *)values;
    CAMLxparamN(roots, (intnat)count);
    function();
    CAMLreturn0;
}

#if IS_OCAML_5_3
static void *current_domain(void)
{
    return Caml_state;
}

static void scan_samples(hf_root_visitor visit, int young_only, void *context, void *domain, bool blocks_too)
{
    caml_memprof_scan_roots((scanning_action)visit, young_only, context, domain, blocks_too);
}

static int try_run_on_all(hf_domain_handler handler, void *context)
{
    typedef void (*runtime_handler)(caml_domain_state *, void *, int, caml_domain_state **);
    return caml_try_run_on_all_domains((runtime_handler)handler, context, NULL);
}

static hf_host_domains describe_domains(void)
{
    return (hf_host_domains){
        .entry = sizeof(value) == 8 ? hf_ocaml_known_layout(5, 3, false)->private_at : NULL,
        .current = current_domain,
        .memprof = offsetof(caml_domain_state, memprof),
        .scan_samples = scan_samples,
        .try_run_on_all = try_run_on_all,
        .count_stopped = caml_global_barrier_num_participating,
        .barrier = caml_enter_global_barrier,
    };
}
#endif

#if OCAML_VERSION >= 50300
static const char *events_path(void)
{
    static char *path;
    const char_os *location = caml_runtime_events_current_location();
    caml_stat_free(path);
    path = location ? caml_stat_strdup_of_os(location) : NULL;
    return path;
}

static uint64_t events_now(void)
{
    return (uint64_t)caml_time_counter();
}
#endif

static hf_error *find_runtime(void)
{
    hf_ocaml_layout layout;
    HF_TRY(hf_ocaml_compiled_layout(&layout));
    return hf_ocaml_runtime_find(&layout, hf_ocaml_linked_symbols(), &hf_host.runtime);
}

void hf_library_host_init(bool is_native)
{
    static hf_debuginfo_reader reader;
    reader = (hf_debuginfo_reader){caml_debuginfo_extract, caml_debuginfo_next, locate, is_native};
    hf_host = (hf_ocaml_host){
        .name = is_native ? "OCaml " OCAML_VERSION_STRING : "OCaml " OCAML_VERSION_STRING " (bytecode)",
        .resolver = hf_backtrace_resolver(&reader),
        .start_memprof = start_memprof,
        .stop_memprof = stop_memprof,
        .run_memprof_callbacks = run_memprof_callbacks,
        .finish_major_cycle = finish_major_cycle,
        .keeping_roots = keeping_roots,
        .memprof_start = (hf_value(*)(hf_value, hf_value, hf_value))caml_memprof_start,
        .memprof_stop = (hf_primitive)caml_memprof_stop,
        .gc_quick_stat = (hf_primitive)caml_gc_quick_stat,
        .gc_get = (hf_primitive)caml_gc_get,
        .do_exit = (hf_function)caml_do_exit,
        .gc_hooks = {(hf_function *)&caml_minor_gc_begin_hook, (hf_function *)&caml_minor_gc_end_hook,
                     (hf_function *)&caml_major_slice_begin_hook, (hf_function *)&caml_major_slice_end_hook},
    };
#if OCAML_VERSION >= 50300
    hf_host.domain_id = (hf_primitive)caml_ml_domain_id;
    hf_host.domain_slot = (hf_primitive)caml_ml_domain_index;
    hf_host.events = (hf_host_events){OCAML_VERSION / 100, caml_runtime_events_init, caml_runtime_events_start,
                                      events_path, events_now};
#endif
#if IS_OCAML_5_3
    hf_host.domains = describe_domains();
#endif
    hf_host.snapshot_obstacle = find_runtime();
}
