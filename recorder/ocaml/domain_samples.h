/* Memprof's tables in OCaml 5, where each domain has its own. The functions do nothing on other versions.
 *
 * A runtime whose description says `loses_young_samples`, which is 5.3, has two faults:
 *
 * - A domain looks for its dead young samples as soon as it has done its own share of a minor collection. Another
 *   domain may promote one of them later in the same collection, by which time the entry says that it died.
 * - Before the callback for a block of the major heap, it copies the block's stack into the minor heap and stores that
 *   in the entry, but does not count the entry as young again. If a minor collection follows at once, as one that
 *   another domain asks for can, the callback gets a pointer to freed memory. */
#ifndef HF_RECORDER_OCAML_DOMAIN_SAMPLES_H
#define HF_RECORDER_OCAML_DOMAIN_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `bit` is one of an entry's flags in the runtime's description. */
static inline bool hf_domain_sample_has_flag(const volatile intptr_t *user_data, uint32_t bit)
{
    return ((const volatile uint8_t *)user_data)[bit / 8] >> bit % 8 & 1;
}

/* From now on, neither fault occurs. */
void hf_domain_samples_protect(void);

/* A domain runs its own callbacks, so a blocked one keeps its collections to itself. This delivers those of all
 * domains now; the callbacks then come with the id 0. */
void hf_domain_samples_deliver(void (*collection)(uint64_t id, bool from_major_heap));

/* The same, for a caller that has stopped the world. */
void hf_domain_samples_deliver_stopped(void *const *domains, size_t domain_count,
                                       void (*collection)(uint64_t id, bool from_major_heap));

#endif
