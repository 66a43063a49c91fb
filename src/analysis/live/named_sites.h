/* Gives each stack one line of the source: its innermost in the program's own code, or else outside the standard
 * library. Sites are numbered by their names, so the numbers hold across the parts of a rotated recording. */
#ifndef HF_ANALYSIS_LIVE_NAMED_SITES_H
#define HF_ANALYSIS_LIVE_NAMED_SITES_H

#include "analysis/stacks/labels.h"
#include "base/buffer.h"
#include "model/events.h"
#include "model/profile.h"

/* A running program's recording does not yet list its installed libraries. */
typedef bool hf_own_file_test(const char *executable, const char *file);

typedef struct {
    uint32_t site;  /* 0 for no named frame */
    uint8_t origin; /* of its frame */
    bool is_known;
} hf_named_site;

/* Zeroed but for the first field, it is empty. */
typedef struct {
    hf_own_file_test *is_own_file;
    hf_strings keys;
    hf_vector(hf_place) places; /* by site, from 1; the texts lie in `keys` */
    hf_buffer key;

    /* Of one source. */
    hf_map origin_by_file;
    hf_vector(hf_named_site) by_location;
    hf_vector(hf_named_site) prefixes; /* of the last stack, by depth */
} hf_named_sites;

void hf_named_sites_deinit(hf_named_sites *sites);

/* For when the stacks begin to come from another source. */
void hf_named_sites_forget_source(hf_named_sites *sites);

/* The stack's `shared` must refer to the one that was given last. */
hf_error *hf_named_sites_find(hf_named_sites *sites, const hf_profile *profile, uint32_t process, const hf_stack *stack,
                              uint32_t *site_out) HF_MUST_USE;

hf_place hf_named_sites_place(const hf_named_sites *sites, uint32_t site);

#endif
