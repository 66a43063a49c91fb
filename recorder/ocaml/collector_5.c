#include "ocaml/collector.h"

#include "base/shared_word.h"
#include "os/os.h"

enum {
    MAX_YIELDS_FOR_ENDING_DOMAINS = 100000
};

const hf_collector_5_functions *hf_collector_5;

static hf_collector_5_functions functions;
static const hf_ocaml_runtime *runtime;

/* Set by the domain that stops the world, before the others are told. Only one can at a time. */
static void *leader;

typedef struct {
    hf_world_handler handler;
    void *context;
} world_stop;

/* A domain that is ending is no longer stopped with the others, yet hands over its samples and its memory. The count
 * is unknown where no snapshot can be taken. */
static void await_ending_domains(int domain_count)
{
    hf_shared_word *running = (hf_shared_word *)runtime->caml_num_domains_running;
    for (int yields = 0; running && hf_shared_load(running) > domain_count && yields < MAX_YIELDS_FOR_ENDING_DOMAINS;
         yields++)
        hf_yield_processor();
}

static void become_leader(void *domain)
{
    leader = domain;
}

/* Every domain runs it once all have stopped. The leader returns, and ends `context`, once all are at the barrier. */
static void on_each_domain(void *domain, void *context, int domain_count, void **domains)
{
    if (domain == leader) {
        const world_stop *stop = context;
        await_ending_domains(domain_count);
        stop->handler(stop->context, domains, (size_t)domain_count);
    }
    if (domain_count > 1)
        functions.caml_enter_global_barrier(domain_count);
}

static void stop_world(hf_world_handler handler, void *context)
{
    world_stop stop = {handler, context};
    while (!functions.caml_try_run_on_all_domains(on_each_domain, &stop, become_leader))
        hf_yield_processor();
}

static void add_major_heap(hf_memory_sizes *memory, const intptr_t *statistics)
{
    intptr_t pools = statistics[HF_STATISTICS_POOL_WORDS];
    memory->major_heap += (uint64_t)(pools + statistics[HF_STATISTICS_LARGE_WORDS]) * HF_WORD_BYTES;
    memory->major_free += (uint64_t)(pools - statistics[HF_STATISTICS_POOL_USED_WORDS]) * HF_WORD_BYTES;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the runtime's. */
static void ignore_root(void *context, hf_value root, volatile hf_value *slot)
{
    (void)context;
    (void)root;
    (void)slot;
}

static void prepare(void *const *domains, size_t domain_count, hf_memory_sizes *memory)
{
    intptr_t statistics[HF_STATISTICS_WORDS] = {0};
    functions.caml_accum_orphan_heap_stats(statistics);
    add_major_heap(memory, statistics);
    for (size_t index = 0; index < domain_count; index++) {
        void *heap = *(void **)((char *)domains[index] + runtime->layout.at.shared_heap);
        functions.caml_collect_heap_stats_sample(heap, statistics);
        add_major_heap(memory, statistics);

        /* Any scan adopts the entries of ended domains, and frees those of discarded profiles. */
        functions.caml_memprof_scan_roots(ignore_root, HF_SCAN_ONLY_YOUNG_VALUES, NULL, domains[index], false);
    }
}

static void scan_threads(void *domain, hf_root_visitor visit, void *context)
{
    typedef void (*scan_hook)(hf_root_visitor, int flags, void *context, void *domain);
    scan_hook hook = *(scan_hook *)runtime->caml_scan_roots_hook;
    if (hook)
        hook(visit, 0, context, domain);
}

/* Each domain's state leads to its own. */
static void scan_finalisers(hf_root_visitor visit, void *context)
{
    (void)visit;
    (void)context;
}

static void scan_all(void *domain, bool is_copy, hf_root_visitor visit, void *context)
{
    functions.caml_do_roots(visit, 0, context, domain, false);

    /* It takes a lock that a thread outside the runtime may have held when the copy was made. It adds only Dynlink's
     * modules, which symbols reveal on the systems that have copies. */
    if (!is_copy && domain == leader)
        functions.caml_scan_global_roots(visit, context);
}

static void scan_memprof(void *domain, hf_root_visitor visit, void *context)
{
    functions.caml_memprof_scan_roots(visit, 0, context, domain, false);
}

typedef struct {
    hf_sample_visitor visit;
    void *context;
    volatile hf_value *previous_slot;
} sample_scan;

/* Other roots are mixed in, so an entry is known by its block, which is reported right after its user data. */
static void on_sample_root(void *context, hf_value root, volatile hf_value *slot)
{
    (void)root;
    sample_scan *scan = context;
    if ((uintptr_t)slot == (uintptr_t)scan->previous_slot + (uintptr_t)runtime->layout.at.sample_block)
        scan->visit(scan->context, scan->previous_slot);
    scan->previous_slot = slot;
}

void hf_collector_5_each_sample(void *domain, int flags, hf_sample_visitor visit, void *context)
{
    functions.caml_memprof_scan_roots(on_sample_root, flags, &(sample_scan){visit, context}, domain, true);
}

static void each_sample(void *domain, hf_sample_visitor visit, void *context)
{
    hf_collector_5_each_sample(domain, 0, visit, context);
}

hf_error *hf_collector_5_find(const hf_ocaml_runtime *own_runtime, hf_symbol_finder symbols,
                              const hf_collector **collector_out)
{
    static hf_collector collector = {stop_world, prepare,      scan_threads, scan_finalisers,
                                     scan_all,   scan_memprof, each_sample};
    const char *missing = NULL;
    HF_COLLECTOR_5_FUNCTIONS(HF_FIND_FUNCTION)
    HF_TRY(hf_ocaml_check_required(&own_runtime->layout, missing));
    runtime = own_runtime;
    hf_collector_5 = &functions;
    collector.each_registered_name = functions.caml_iterate_named_values;
    *collector_out = &collector;
    return NULL;
}
