#include "preload/preload_host.h"

#include <stdio.h>

#include "arch/arch.h"
#include "ocaml/backtrace.h"
#include "ocaml/host.h"
#include "ocaml/interpreter.h"
#include "ocaml/program_symbols.h"

#define COMMON_FUNCTIONS(X)                                                                                            \
    X(hf_value, caml_memprof_start, (hf_value rate, hf_value depth, hf_value tracker))                                 \
    X(hf_value, caml_memprof_stop, (hf_value))                                                                         \
    X(hf_value, caml_gc_quick_stat, (hf_value))                                                                        \
    X(hf_value, caml_gc_get, (hf_value))                                                                               \
    X(void, caml_finish_major_cycle, (int force_compaction))                                                           \
    X(void, caml_register_global_root, (hf_value *))                                                                   \
    X(void, caml_remove_global_root, (hf_value *))                                                                     \
    X(void *, caml_debuginfo_extract, (void *slot))                                                                    \
    X(void *, caml_debuginfo_next, (void *debuginfo))                                                                  \
    X(void, caml_debuginfo_location, (void *debuginfo, void *location))

/* Our callbacks run no OCaml code, so running them never gives an exception. Both kinds of result come in registers. */
#define OCAML_4_FUNCTIONS(X)                                                                                           \
    X(void, caml_empty_minor_heap, (void))                                                                             \
    X(void, caml_memprof_handle_postponed_exn, (void))

#define OCAML_5_FUNCTIONS(X)                                                                                           \
    X(void, caml_memprof_run_callbacks_res, (void))                                                                    \
    X(hf_value, caml_ml_domain_id, (hf_value))                                                                         \
    X(hf_value, caml_ml_domain_index, (hf_value))                                                                      \
    X(void, caml_runtime_events_init, (void))                                                                          \
    X(void, caml_runtime_events_start, (void))                                                                         \
    X(char *, caml_runtime_events_current_location, (void))                                                            \
    X(void, caml_stat_free, (void *))                                                                                  \
    X(uint64_t, caml_time_counter, (void))

static struct {
    COMMON_FUNCTIONS(HF_FUNCTION_MEMBER)
    OCAML_4_FUNCTIONS(HF_FUNCTION_MEMBER)
    OCAML_5_FUNCTIONS(HF_FUNCTION_MEMBER)
} functions;

static hf_ocaml_layout layout;
static uintptr_t tracker_entry;

/* From the thread pointer to `caml_state`, which is the same in every thread. */
static uintptr_t domain_state_offset;

static bool locate(void *debuginfo, hf_source_frame *frame_out)
{
    const hf_ocaml_offsets *at = &layout.at;
    hf_address_space own = {0};
    uintptr_t words[16];
    uintptr_t location = (uintptr_t)words;
    functions.caml_debuginfo_location(debuginfo, words);
    bool is_valid = hf_space_u32(&own, location) != 0;
    if (!is_valid)
        return false;
    *frame_out = (hf_source_frame){
        .function = (const char *)hf_space_word(&own, location + at->location_function),
        .file = (const char *)hf_space_word(&own, location + at->location_file),
        .line = hf_space_u32(&own, location + at->location_line),
        .start_column = hf_space_u32(&own, location + at->location_start_column),
        .end_column = hf_space_u32(&own, location + at->location_end_column),
    };
    return true;
}

/* Neither call can raise: no OCaml code runs before the first, and the sampler sees any call by the program. */
static const char *start_memprof(double rate, size_t depth)
{
    hf_host.memprof_start(hf_tracker_rate(rate), hf_value_of_int(depth), hf_tracker_create(tracker_entry));
    return NULL;
}

static void stop_memprof(void)
{
    hf_host.memprof_stop(hf_value_of_int(0));
}

static void finish_major_cycle(void)
{
    if (functions.caml_empty_minor_heap)
        functions.caml_empty_minor_heap();
    functions.caml_finish_major_cycle(false);
}

static void keeping_roots(void (*function)(void), hf_value *values, size_t count)
{
    for (size_t index = 0; index < count; index++)
        functions.caml_register_global_root(&values[index]);
    function();
    for (size_t index = 0; index < count; index++)
        functions.caml_remove_global_root(&values[index]);
}

static void *current_domain(void)
{
    if (!layout.has_domains)
        return *(void **)hf_host.runtime.Caml_state;
    return *(void **)(hf_arch_thread_pointer() + domain_state_offset);
}

static const char *events_path(void)
{
    static char *path;
    functions.caml_stat_free(path);
    path = functions.caml_runtime_events_current_location();
    return path;
}

static hf_error *find_symbols(hf_symbol_finder symbols, hf_host_gc_hooks *hooks_out)
{
    const char *missing = NULL;
    COMMON_FUNCTIONS(HF_FIND_FUNCTION)
    if (layout.has_domains) {
        OCAML_5_FUNCTIONS(HF_FIND_FUNCTION)
        domain_state_offset = hf_ocaml_require(symbols, "caml_state", &missing) - hf_arch_thread_pointer();
    } else {
        OCAML_4_FUNCTIONS(HF_FIND_FUNCTION)
    }
    *hooks_out = (hf_host_gc_hooks){
        (hf_function *)hf_ocaml_require(symbols, "caml_minor_gc_begin_hook", &missing),
        (hf_function *)hf_ocaml_require(symbols, "caml_minor_gc_end_hook", &missing),
        (hf_function *)hf_ocaml_require(symbols, "caml_major_slice_begin_hook", &missing),
        (hf_function *)hf_ocaml_require(symbols, "caml_major_slice_end_hook", &missing),
    };
    return hf_ocaml_check_required(&layout, missing);
}

/* Only its data states a bytecode program's version, and only the interpreter can run the tracker. */
static hf_error *enter_bytecode(hf_symbol_finder symbols)
{
    static char name[64];
    snprintf(name, sizeof name, "%s (bytecode)", layout.name);
    hf_host.name = name;
    HF_TRY(hf_host.snapshot_obstacle);
    hf_interpreter_prepare();
    HF_TRY(hf_ocaml_check_version(&layout, hf_interpreter_stated_version()));
    return hf_tracker_create_bytecode(symbols, &tracker_entry);
}

static hf_error *enter_native_code(hf_symbol_finder symbols)
{
    const char *missing = NULL;
    tracker_entry = hf_arch_closure_entry(hf_ocaml_require(symbols, "caml_c_call", &missing), layout.at.young_ptr);
    return hf_ocaml_check_required(&layout, missing);
}

hf_error *hf_preload_host_init(bool is_native)
{
    static hf_debuginfo_reader reader;
    hf_symbol_finder symbols = hf_program_symbols;
    hf_host_gc_hooks hooks;
    HF_TRY(hf_ocaml_detect_layout(symbols, &(hf_address_space){0}, &layout));
    HF_TRY(find_symbols(symbols, &hooks));

    reader = (hf_debuginfo_reader){functions.caml_debuginfo_extract, functions.caml_debuginfo_next, locate, is_native};
    hf_host = (hf_ocaml_host){
        .name = layout.name,
        .resolver = hf_backtrace_resolver(&reader),
        .start_memprof = start_memprof,
        .stop_memprof = stop_memprof,
        .run_memprof_callbacks =
            layout.has_domains ? functions.caml_memprof_run_callbacks_res : functions.caml_memprof_handle_postponed_exn,
        .finish_major_cycle = finish_major_cycle,
        .keeping_roots = keeping_roots,
        .memprof_start = functions.caml_memprof_start,
        .memprof_stop = functions.caml_memprof_stop,
        .gc_quick_stat = functions.caml_gc_quick_stat,
        .gc_get = functions.caml_gc_get,
        .domain_id = functions.caml_ml_domain_id,
        .domain_slot = functions.caml_ml_domain_index,
        .current_domain = current_domain,
        .gc_hooks = hooks,
        .events = {functions.caml_runtime_events_init, functions.caml_runtime_events_start, events_path,
                   functions.caml_time_counter},
    };
    hf_host.snapshot_obstacle = hf_host_find_collector(&layout, symbols);
    return is_native ? enter_native_code(symbols) : enter_bytecode(symbols);
}
