/* OCaml 4 gives the function that it calls with each root no context, so the scan under way is kept in a static
 * variable. Its one lock stops the world, so there is one scan at most. */
#include "ocaml/collector.h"

static struct {
    HF_COLLECTOR_4_FUNCTIONS(HF_FUNCTION_MEMBER)
} functions;

static const hf_ocaml_runtime *runtime;

static struct {
    hf_root_visitor visit_root;
    hf_sample_visitor visit_sample;
    void *context;
} scan;

static void on_root(hf_value root, hf_value *slot)
{
    scan.visit_root(scan.context, root, slot);
}

static hf_root_action_4 action_for(hf_root_visitor visit, void *context)
{
    scan.visit_root = visit;
    scan.context = context;
    return on_root;
}

static void stop_world(hf_world_handler handler, void *context)
{
    handler(context, (void *const *)runtime->Caml_state, 1);
}

/* The walk measures this heap by its chunks. */
static void prepare(void *const *domains, size_t domain_count, hf_memory_sizes *memory)
{
    (void)domains;
    (void)domain_count;
    (void)memory;
}

static void scan_threads(void *domain, hf_root_visitor visit, void *context)
{
    (void)domain;
    void (*hook)(hf_root_action_4) = *(void (**)(hf_root_action_4))runtime->caml_scan_roots_hook;
    if (hook)
        hook(action_for(visit, context));
}

static void scan_finalisers(hf_root_visitor visit, void *context)
{
    functions.caml_final_do_roots(action_for(visit, context));
}

static void scan_all(void *domain, bool is_copy, hf_root_visitor visit, void *context)
{
    (void)domain;
    (void)is_copy;
    functions.caml_do_roots(action_for(visit, context), true);
}

static void scan_memprof(void *domain, hf_root_visitor visit, void *context)
{
    (void)domain;
    functions.caml_memprof_do_roots(action_for(visit, context));
}

static void on_user_data(hf_value user_data, hf_value *slot)
{
    (void)user_data;
    scan.visit_sample(scan.context, slot);
}

static void each_sample(void *domain, hf_sample_visitor visit, void *context)
{
    (void)domain;
    scan.visit_sample = visit;
    scan.context = context;
    functions.caml_memprof_do_roots(on_user_data);
}

hf_error *hf_collector_4_find(const hf_ocaml_runtime *own_runtime, hf_symbol_finder symbols,
                              const hf_collector **collector_out)
{
    static hf_collector collector = {stop_world, prepare,      scan_threads, scan_finalisers,
                                     scan_all,   scan_memprof, each_sample};
    const char *missing = NULL;
    HF_COLLECTOR_4_FUNCTIONS(HF_FIND_FUNCTION)
    HF_TRY(hf_ocaml_check_required(&own_runtime->layout, missing));
    runtime = own_runtime;
    collector.each_registered_name = functions.caml_iterate_named_values;
    *collector_out = &collector;
    return NULL;
}
