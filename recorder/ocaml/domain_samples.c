/* When a minor collection begins, we count every entry with a callback to come as young, and list the young entries.
 * When it ends we wait for all domains, and revive each entry whose old block has become a forwarding pointer. The
 * minor heap is still intact then. */
#include "ocaml/domain_samples.h"

#include "ocaml/host.h"

typedef struct {
    volatile hf_value *user_data;
    hf_value block;
} listed_sample;

typedef struct {
    int domain_count; /* 0 unless this thread is in a collection with others */
    hf_vector(listed_sample) samples;
} minor_collection;

static const hf_ocaml_offsets *const at = &hf_host.runtime.layout.at;

static HF_THREAD_LOCAL minor_collection collection_in_progress;
static hf_function earlier_begin_hook;
static hf_function earlier_end_hook;

static volatile hf_value *block_of(volatile hf_value *user_data)
{
    return (volatile hf_value *)((volatile char *)user_data + at->sample_block);
}

static void set_flag(volatile hf_value *user_data, uint32_t bit, bool is_set)
{
    if (hf_domain_sample_has_flag(user_data, bit) != is_set)
        ((volatile uint8_t *)user_data)[bit / 8] ^= (uint8_t)(1 << bit % 8);
}

static char *pointer_at(const char *structure, uint32_t offset)
{
    return *(char *const *)(structure + offset);
}

static void widen_table(char *table)
{
    size_t *first_young = (size_t *)(table + at->table_first_young);
    *first_young = HF_MIN(*first_young, *(const size_t *)(table + at->table_first_with_callback));
}

static void widen_young_entries(char *samples)
{
    widen_table(samples + at->samples_table);
    for (char *thread = pointer_at(samples, at->samples_threads); thread;
         thread = pointer_at(thread, at->thread_samples_next))
        widen_table(thread + at->thread_samples_table);
    for (char *orphan = pointer_at(samples, at->samples_orphans); orphan; orphan = pointer_at(orphan, at->orphan_next))
        widen_table(orphan + at->orphan_table);
}

static void list_sample(void *context, volatile hf_value *user_data)
{
    minor_collection *collection = context;
    hf_error_destroy(hf_vector_push(&collection->samples, (listed_sample){user_data, *block_of(user_data)}));
}

static void begin_minor_collection(void)
{
    if (earlier_begin_hook)
        earlier_begin_hook();
    void *domain = hf_host.current_domain();
    if (pointer_at(domain, at->memprof))
        widen_young_entries(pointer_at(domain, at->memprof));
    int domain_count = hf_collector_5->caml_global_barrier_num_participating();
    if (domain_count < 2)
        return;
    collection_in_progress = (minor_collection){.domain_count = domain_count};
    hf_collector_5_each_sample(domain, HF_SCAN_ONLY_YOUNG_VALUES, list_sample, &collection_in_progress);
}

static void revive_if_promoted(listed_sample sample)
{
    const hf_value *old_block = hf_value_fields(sample.block);
    if (!hf_domain_sample_has_flag(sample.user_data, at->sample_deallocated) || old_block[-1] != 0)
        return;
    *block_of(sample.user_data) = old_block[0];
    set_flag(sample.user_data, at->sample_deallocated, false);
    set_flag(sample.user_data, at->sample_promoted, true);
}

static void end_minor_collection(void)
{
    minor_collection *collection = &collection_in_progress;
    if (collection->domain_count > 0) {
        hf_collector_5->caml_enter_global_barrier(collection->domain_count);
        for (size_t index = 0; index < collection->samples.count; index++)
            revive_if_promoted(collection->samples.items[index]);
        hf_vector_deinit(&collection->samples);
        collection->domain_count = 0;
    }
    if (earlier_end_hook)
        earlier_end_hook();
}

void hf_domain_samples_protect(void)
{
    static bool installed;
    if (!hf_collector_5 || !hf_host.runtime.layout.loses_young_samples || installed)
        return;

    /* No collection can begin without this domain, so all domains see the hooks from the same one on. They stay for
     * good: one domain skipping the barrier would hang the rest. */
    earlier_begin_hook = *hf_host.gc_hooks.minor_begin;
    earlier_end_hook = *hf_host.gc_hooks.minor_end;
    *hf_host.gc_hooks.minor_end = end_minor_collection;
    *hf_host.gc_hooks.minor_begin = begin_minor_collection;
    installed = true;
}

typedef struct {
    void (*collection)(uint64_t id, bool from_major_heap);
} delivery;

static void deliver_if_dead(void *context, hf_value root, volatile hf_value *slot)
{
    if (!(root & 1) || root == hf_value_of_int(0))
        return;
    if (!hf_domain_sample_has_flag(slot, at->sample_deallocated) ||
        !hf_domain_sample_has_flag(slot, at->sample_allocation_reported))
        return;
    *slot = hf_value_of_int(0);
    bool from_major_heap = !hf_domain_sample_has_flag(slot, at->sample_born_young) ||
                           hf_domain_sample_has_flag(slot, at->sample_promotion_reported);
    ((const delivery *)context)->collection(hf_int_of_value(root), from_major_heap);
}

static void deliver_in_domain(void *domain, void *context, int domain_count, void **domains)
{
    (void)domains;
    hf_collector_5->caml_memprof_scan_roots(deliver_if_dead, 0, context, domain, false);
    if (domain_count > 1)
        hf_collector_5->caml_enter_global_barrier(domain_count);
}

void hf_domain_samples_deliver_stopped(void *const *domains, size_t domain_count,
                                       void (*collection)(uint64_t id, bool from_major_heap))
{
    for (size_t index = 0; hf_collector_5 && index < domain_count; index++)
        hf_collector_5->caml_memprof_scan_roots(deliver_if_dead, 0, &(delivery){collection}, domains[index], false);
}

void hf_domain_samples_deliver(void (*collection)(uint64_t id, bool from_major_heap))
{
    delivery context = {collection};
    bool done = !hf_collector_5;
    while (!done)
        done = hf_collector_5->caml_try_run_on_all_domains(deliver_in_domain, &context, NULL);
}
