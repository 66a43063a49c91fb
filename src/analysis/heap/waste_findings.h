/* Waste by kind and owner, with an example and the site that allocated it. */
#ifndef HF_ANALYSIS_HEAP_WASTE_FINDINGS_H
#define HF_ANALYSIS_HEAP_WASTE_FINDINGS_H

#include "analysis/heap/files.h"
#include "analysis/heap/weak_tables.h"
#include "analysis/select/ranking.h"

typedef struct {
    uint64_t count;
    uint64_t bytes;
    uint64_t slots; /* of weak tables */
    uint64_t used;
} hf_waste_figures;

typedef struct {
    hf_waste_figures figures;
    hf_root_label owner;
    hf_owner_id owner_id; /* 0 in a sum */
    hf_node_id example;   /* the most wasteful; 0 in a sum */
    uint64_t example_bytes;
    bool example_is_sampled;

    const char *site; /* with the most samples in the wasted blocks; NULL if they have none */
    uint64_t site_samples;
    uint64_t samples;
} hf_waste_finding;

/* The findings of one kind. Zeroed, it is empty. */
typedef struct {
    hf_ranking(hf_waste_finding) ranked;
    hf_map index_of_owner; /* counted from 1, in the latest heap */
    hf_strings owners;     /* in a sum, owner N is finding N - 1's */
    hf_strings sites;
    hf_map samples; /* by finding and site */
} hf_waste_findings;

/* Call it before adding to the findings from another heap, which must have its owners and its sites. */
void hf_waste_findings_start(hf_waste_findings *findings);

/* Counts a node of the latest heap under its owner, with the sample of `wasted`, the block that has those bytes. */
hf_error *hf_waste_findings_add(hf_waste_findings *findings, hf_heap_files *files, hf_node_id node, hf_node_id wasted,
                                hf_waste_figures figures) HF_MUST_USE;

/* Counts the sample of a further block that the node wastes. */
hf_error *hf_waste_findings_add_sample(hf_waste_findings *findings, hf_heap_files *files, hf_node_id node,
                                       hf_node_id wasted) HF_MUST_USE;

void hf_waste_findings_finish(hf_waste_findings *findings, size_t limit);
void hf_waste_findings_deinit(hf_waste_findings *findings);

#endif
