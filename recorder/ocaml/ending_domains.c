/* An ending domain empties the minor heaps, so that none of its samples is young, and leaves them as orphans. Any
 * domain adopts orphans in a collection, so in the next one the ending domain waits until another has done that. */
#include "ocaml/ending_domains.h"
#include "base/shared_word.h"

#include "ocaml/host.h"

enum {
    /* A major cycle may give the samples back to the ending domain before that collection begins. */
    HANDOVERS = 2,

    /* For the case that all domains are ending. */
    MOST_WAIT_NS = 200 * 1000 * 1000,
};

/* The runtime's own lock guards the orphans, so this only says when to look. */
static hf_shared_word has_orphans;
static HF_THREAD_LOCAL bool is_ending;
static hf_function earlier_begin_hook;
static hf_function earlier_terminated_hook;

static void pass_over(void *context, volatile hf_value *user_data)
{
    (void)context;
    (void)user_data;
}

static void begin_minor_collection(void)
{
    if (hf_shared_load(&has_orphans) && !is_ending) {
        hf_collector_5_each_sample(hf_host.current_domain(), HF_SCAN_ONLY_YOUNG_VALUES, pass_over, NULL);
        hf_shared_store(&has_orphans, false);
    } else if (hf_shared_load(&has_orphans) && hf_collector_5->caml_global_barrier_num_participating() > 1) {
        uint64_t deadline = hf_monotonic_ns() + MOST_WAIT_NS;
        while (hf_shared_load(&has_orphans) && hf_monotonic_ns() < deadline)
            hf_yield_processor();
    }
    if (earlier_begin_hook)
        earlier_begin_hook();
}

static void hand_over_samples(void)
{
    const hf_optional_symbols *symbols = &hf_host.optional;
    void *domain = hf_host.current_domain();
    if (earlier_terminated_hook)
        earlier_terminated_hook();
    is_ending = true;
    for (int round = 0; round < HANDOVERS; round++) {
        ((hf_function)symbols->caml_empty_minor_heaps_once)();
        ((void (*)(void *))symbols->caml_memprof_delete_domain)(domain);
        ((void (*)(void *, void *))symbols->caml_memprof_new_domain)(NULL, domain);
        hf_shared_store(&has_orphans, true);
    }
}

void hf_ending_domains_protect(void)
{
    static bool installed;
    const hf_optional_symbols *symbols = &hf_host.optional;
    hf_function *terminated_hook = (hf_function *)symbols->caml_domain_terminated_hook;
    if (installed || !hf_collector_5 || !terminated_hook || !symbols->caml_empty_minor_heaps_once ||
        !symbols->caml_memprof_delete_domain || !symbols->caml_memprof_new_domain)
        return;

    earlier_begin_hook = *hf_host.gc_hooks.minor_begin;
    earlier_terminated_hook = *terminated_hook;
    *hf_host.gc_hooks.minor_begin = begin_minor_collection;
    *terminated_hook = hand_over_samples;
    installed = true;
}
