/* In OCaml 5.3.0 a domain looks for its dead young samples as soon as it has done its own share of a minor collection.
 * Another domain may promote one of them later in the same collection, by which time the entry says that it died.
 *
 * So we list the entries when the collection begins. When it ends we wait for all domains, and revive each entry whose
 * old block has become a forwarding pointer. The minor heap is still intact then. */
#include "ocaml/domain_samples.h"

#include "ocaml/host.h"
#include "ocaml/young_entries.h"

enum {
    ALL_SAMPLES = 0,
    YOUNG_SAMPLES = 1,
};

typedef struct {
    volatile hf_value *user_data;
    hf_value block;
} listed_sample;

typedef struct {
    int domain_count; /* 0 unless this thread is in a collection with others */
    volatile hf_value *previous_slot;
    hf_vector(listed_sample) samples;
} minor_collection;

static HF_THREAD_LOCAL minor_collection collection_in_progress;
static hf_function earlier_begin_hook;
static hf_function earlier_end_hook;

static volatile hf_value *block_of(volatile hf_value *user_data)
{
    return (volatile hf_value *)((volatile char *)user_data + hf_host.domains.entry->sample_block);
}

static volatile uint32_t *flags_of(volatile hf_value *user_data)
{
    return (volatile uint32_t *)((volatile char *)user_data + hf_host.domains.entry->sample_flags);
}

/* An entry that has a block gives two roots in a row. Other roots are mixed in. */
static void list_sample(void *context, hf_value root, volatile hf_value *slot)
{
    minor_collection *collection = context;
    if (collection->previous_slot && slot == block_of(collection->previous_slot))
        hf_error_destroy(hf_vector_push(&collection->samples, (listed_sample){collection->previous_slot, root}));
    collection->previous_slot = slot;
}

static void begin_minor_collection(void)
{
    const hf_host_domains *domains = &hf_host.domains;
    if (earlier_begin_hook)
        earlier_begin_hook();
    hf_young_entries_widen(*(void **)((char *)domains->current() + domains->memprof));
    int domain_count = domains->count_stopped();
    if (domain_count < 2)
        return;
    collection_in_progress = (minor_collection){.domain_count = domain_count};
    domains->scan_samples(list_sample, YOUNG_SAMPLES, &collection_in_progress, domains->current(), true);
}

static void revive_if_promoted(listed_sample sample)
{
    const hf_ocaml_private_layout *entry = hf_host.domains.entry;
    volatile uint32_t *flags = flags_of(sample.user_data);
    const hf_value *old_block = hf_value_fields(sample.block);
    if (!(*flags & entry->sample_deallocated) || old_block[-1] != 0)
        return;
    *block_of(sample.user_data) = old_block[0];
    *flags = (*flags & ~entry->sample_deallocated) | entry->sample_promoted;
}

static void end_minor_collection(void)
{
    minor_collection *collection = &collection_in_progress;
    if (collection->domain_count > 0) {
        hf_host.domains.barrier(collection->domain_count);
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
    if (!hf_host.domains.entry || installed)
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
    const hf_ocaml_private_layout *entry = hf_host.domains.entry;
    if (!(root & 1) || root == hf_value_of_int(0))
        return;

    uint32_t flags = *flags_of(slot);
    uint32_t promotion_reported = entry->sample_allocation_reported << 1;
    if (!(flags & entry->sample_deallocated) || !(flags & entry->sample_allocation_reported))
        return;
    *slot = hf_value_of_int(0);
    bool from_major_heap = !(flags & entry->sample_born_young) || (flags & promotion_reported);
    ((const delivery *)context)->collection(hf_int_of_value(root), from_major_heap);
}

static void deliver_in_domain(void *domain, void *context, int domain_count, void **domains)
{
    (void)domains;
    hf_host.domains.scan_samples(deliver_if_dead, ALL_SAMPLES, context, domain, false);
    if (domain_count > 1)
        hf_host.domains.barrier(domain_count);
}

void hf_domain_samples_deliver(void (*collection)(uint64_t id, bool from_major_heap))
{
    delivery context = {collection};
    bool done = !hf_host.domains.entry;
    while (!done)
        done = hf_host.domains.try_run_on_all(deliver_in_domain, &context);
}
