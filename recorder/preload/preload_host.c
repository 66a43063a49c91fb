#include "preload/preload_host.h"

#include <stdio.h>

#include "ocaml/backtrace.h"
#include "ocaml/host.h"
#include "ocaml/program_symbols.h"
#include "preload/tracker.h"

#define COMMON_SYMBOLS(X)                                                                                              \
    X(caml_c_call)                                                                                                     \
    X(caml_memprof_start)                                                                                              \
    X(caml_memprof_stop)                                                                                               \
    X(caml_gc_quick_stat)                                                                                              \
    X(caml_gc_get)                                                                                                     \
    X(caml_finish_major_cycle)                                                                                         \
    X(caml_register_global_root)                                                                                       \
    X(caml_remove_global_root)                                                                                         \
    X(caml_minor_gc_begin_hook)                                                                                        \
    X(caml_minor_gc_end_hook)                                                                                          \
    X(caml_major_slice_begin_hook)                                                                                     \
    X(caml_major_slice_end_hook)                                                                                       \
    X(caml_debuginfo_extract)                                                                                          \
    X(caml_debuginfo_next)                                                                                             \
    X(caml_debuginfo_location)

#define OCAML_4_SYMBOLS(X)                                                                                             \
    X(caml_empty_minor_heap)                                                                                           \
    X(caml_memprof_handle_postponed_exn)

#define OCAML_5_SYMBOLS(X)                                                                                             \
    X(caml_state)                                                                                                      \
    X(caml_ml_domain_id)                                                                                               \
    X(caml_memprof_run_callbacks_res)                                                                                  \
    X(caml_memprof_scan_roots)                                                                                         \
    X(caml_try_run_on_all_domains)                                                                                     \
    X(caml_global_barrier_num_participating)                                                                           \
    X(caml_enter_global_barrier)                                                                                       \
    X(caml_ml_domain_index)                                                                                            \
    X(caml_runtime_events_init)                                                                                        \
    X(caml_runtime_events_start)                                                                                       \
    X(caml_runtime_events_current_location)                                                                            \
    X(caml_time_counter)

static struct {
#define FIELD(name) void *(name);
    COMMON_SYMBOLS(FIELD)
    OCAML_4_SYMBOLS(FIELD)
    OCAML_5_SYMBOLS(FIELD)
} found;

static const hf_ocaml_layout *layout;

/* From the thread pointer to `caml_state`, which is the same in every thread. */
static ptrdiff_t domain_state_offset;

static uintptr_t find(void *context, const char *name)
{
    (void)context;
    return hf_program_symbol(name);
}

static hf_error *find_symbols(void)
{
    const char *missing = NULL;
#define FIND(name)                                                                                                     \
    found.name = (void *)find(NULL, #name);                                                                            \
    missing = found.name ? missing : #name;
    COMMON_SYMBOLS(FIND)
    if (layout->major < 5) {
        OCAML_4_SYMBOLS(FIND)
    } else {
        OCAML_5_SYMBOLS(FIND)
    }
    if (!missing)
        return NULL;
    return hf_error_create(HF_ERROR_UNRECOGNISED,
                           "this build of OCaml %u.%u has no %s; link the program with the holdfast library",
                           layout->major, layout->minor, missing);
}

static bool locate(void *debuginfo, hf_source_frame *frame_out)
{
    const hf_ocaml_public_layout *at = &layout->at;
    hf_address_space own = {0};
    uintptr_t words[16];
    uintptr_t location = (uintptr_t)words;
    ((void (*)(void *, void *))found.caml_debuginfo_location)(debuginfo, words);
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
static const char *start_memprof(double rate)
{
    hf_value unlimited_depth = INTPTR_MAX;
    hf_host.memprof_start(hf_tracker_rate(rate), unlimited_depth,
                          hf_tracker_create(found.caml_c_call, layout->at.young_ptr));
    return NULL;
}

static void stop_memprof(void)
{
    hf_host.memprof_stop(hf_value_of_int(0));
}

/* Our callbacks run no OCaml code, so the result is never an exception. Both kinds come back in registers. */
static void run_memprof_callbacks(void)
{
    ((hf_function)(layout->major < 5 ? found.caml_memprof_handle_postponed_exn
                                     : found.caml_memprof_run_callbacks_res))();
}

static void finish_major_cycle(void)
{
    if (layout->major < 5)
        ((hf_function)found.caml_empty_minor_heap)();
    ((void (*)(int force_compaction))found.caml_finish_major_cycle)(0);
}

static void keeping_roots(void (*function)(void), hf_value *values, size_t count)
{
    for (size_t index = 0; index < count; index++)
        ((void (*)(hf_value *))found.caml_register_global_root)(&values[index]);
    function();
    for (size_t index = 0; index < count; index++)
        ((void (*)(hf_value *))found.caml_remove_global_root)(&values[index]);
}

static char *thread_pointer(void)
{
    char *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static void *current_domain(void)
{
    return *(void **)(thread_pointer() + domain_state_offset);
}

static int try_run_on_all(hf_domain_handler handler, void *context)
{
    return ((int (*)(hf_domain_handler, void *, void *))found.caml_try_run_on_all_domains)(handler, context, NULL);
}

static hf_host_domains describe_domains(void)
{
    domain_state_offset = (char *)found.caml_state - thread_pointer();
    return (hf_host_domains){
        .entry = layout->private_at,
        .current = current_domain,
        .memprof = layout->at.memprof,
        .scan_samples = found.caml_memprof_scan_roots,
        .try_run_on_all = try_run_on_all,
        .count_stopped = found.caml_global_barrier_num_participating,
        .barrier = found.caml_enter_global_barrier,
    };
}

static hf_error *check_memprof(void)
{
    bool is_ocaml_5 = find(NULL, "caml_try_run_on_all_domains");
    if (!is_ocaml_5 || find(NULL, "caml_memprof_scan_roots"))
        return NULL;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "the program was built with OCaml 5.0, 5.1 or 5.2, which have no "
                                                  "Gc.Memprof; build it with 4.14, or with 5.3 or later");
}

hf_error *hf_preload_host_init(void)
{
    static char name[32];
    static hf_debuginfo_reader reader;
    hf_symbol_finder symbols = {find, NULL};
    hf_address_space own = {0};
    HF_TRY(check_memprof());
    HF_TRY(hf_ocaml_detect_layout(symbols, &own, &layout));
    HF_TRY(find_symbols());

    snprintf(name, sizeof name, "OCaml %u.%u", layout->major, layout->minor);
    reader = (hf_debuginfo_reader){found.caml_debuginfo_extract, found.caml_debuginfo_next, locate, true};
    hf_host = (hf_ocaml_host){
        .name = name,
        .resolver = hf_backtrace_resolver(&reader),
        .start_memprof = start_memprof,
        .stop_memprof = stop_memprof,
        .run_memprof_callbacks = run_memprof_callbacks,
        .finish_major_cycle = finish_major_cycle,
        .keeping_roots = keeping_roots,
        .memprof_start = found.caml_memprof_start,
        .memprof_stop = found.caml_memprof_stop,
        .gc_quick_stat = found.caml_gc_quick_stat,
        .gc_get = found.caml_gc_get,
        .domain_id = found.caml_ml_domain_id,
        .domain_slot = found.caml_ml_domain_index,
        .gc_hooks = {found.caml_minor_gc_begin_hook, found.caml_minor_gc_end_hook, found.caml_major_slice_begin_hook,
                     found.caml_major_slice_end_hook},
        .events = {layout->major * 100 + layout->minor, found.caml_runtime_events_init, found.caml_runtime_events_start,
                   found.caml_runtime_events_current_location, found.caml_time_counter},
    };
    if (layout->major >= 5)
        hf_host.domains = describe_domains();
    hf_host.snapshot_obstacle = hf_ocaml_runtime_find(layout, symbols, &hf_host.runtime);
    return NULL;
}
