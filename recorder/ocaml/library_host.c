#include "ocaml/linked_runtime.h"

#include "arch/processor.h"
#include "ocaml/backtrace.h"
#include "ocaml/host.h"
#ifdef HF_PORTABLE
#include "os/posix/identity.h"
#endif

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

#if HAS_MEMPROF
#include <caml/memprof.h>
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
CAMLextern value caml_sys_argv(value unit);
CAMLextern value caml_sys_executable_name(value unit);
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
static const char *start_memprof(double rate, size_t depth)
{
    static hf_error *refusal;
    if (!refusal)
        refusal = hf_ocaml_check_sampling(OCAML_VERSION_STRING);
    if (refusal)
        return refusal->message;
    if (!hf_host.runtime.interpreter)
        caml_callback_exn(*caml_named_value("Holdfast.read_debug_information"), Val_unit);
    value boxed_rate = caml_copy_double(rate);
    if (caml_callback2_exn(*caml_named_value("Holdfast.start_memprof"), boxed_rate, Val_long(depth)) != Val_true)
        return HF_MEMPROF_IS_TAKEN;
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

static void *current_domain(void)
{
    return Caml_state;
}

#if OCAML_VERSION >= 50300
static const char *events_path(void)
{
    static char *path;
    char_os *location = caml_runtime_events_current_location();
    caml_stat_free(path);
    path = location ? caml_stat_strdup_of_os(location) : NULL;
    caml_stat_free(location);
    return path;
}

static uint64_t events_now(void)
{
    return (uint64_t)caml_time_counter();
}
#endif

/* Allocations need only the runtime's headers. All else needs a description of this version. */
static hf_error *find_runtime(bool is_native)
{
    hf_ocaml_layout layout = {0};
    HF_TRY(hf_ocaml_compiled_layout(&layout));
#if OCAML_VERSION >= 50300
    hf_host.events = (hf_host_events){caml_runtime_events_init, caml_runtime_events_start, events_path, events_now};
#endif
    HF_TRY(hf_host_find_collector(&layout, hf_ocaml_linked_symbols()));
#ifndef HF_ARCH_HAS_SNAPSHOTS
    if (is_native)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "heap snapshots need bytecode, or an i386, " HF_KNOWN_PROCESSORS " processor");
#endif
    (void)is_native;
    return NULL;
}

#ifdef HF_PORTABLE
static void offer_identity(void)
{
    hf_buffer command_line = {0};
    value arguments = caml_sys_argv(Val_unit);
    for (mlsize_t index = 0; index < Wosize_val(arguments); index++)
        hf_buffer_printf(&command_line, "%s%s", index ? " " : "", String_val(Field(arguments, index)));
    hf_buffer executable = {0};
    hf_path_absolute(String_val(caml_sys_executable_name(Val_unit)), &executable);
    hf_offer_identity(hf_buffer_text(&executable), hf_buffer_text(&command_line));
    hf_buffer_deinit(&executable);
    hf_buffer_deinit(&command_line);
}
#endif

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
        .current_domain = current_domain,
        .gc_hooks = {(hf_function *)&caml_minor_gc_begin_hook, (hf_function *)&caml_minor_gc_end_hook,
                     (hf_function *)&caml_major_slice_begin_hook, (hf_function *)&caml_major_slice_end_hook},
    };
#if OCAML_VERSION >= 50300
    hf_host.domain_id = (hf_primitive)caml_ml_domain_id;
    hf_host.domain_slot = (hf_primitive)caml_ml_domain_index;
#endif
#ifdef HF_PORTABLE
    offer_identity();
#endif
    hf_host.snapshot_obstacle = find_runtime(is_native);
}
