/* One value, or a selection of blocks: its largest parts, and where it stands in the heap. */
#ifndef HF_ANALYSIS_INSPECT_INSPECTION_H
#define HF_ANALYSIS_INSPECT_INSPECTION_H

#include "analysis/inspect/entries.h"
#include "analysis/inspect/steps.h"
#include "analysis/inspect/subject.h"

typedef struct {
    hf_value_part part;
    hf_part_weight weight;
} hf_weighed_part;

typedef struct {
    uint64_t count;
    uint64_t bytes;
    uint64_t alone_bytes;
} hf_parts_sum;

enum {
    HF_SIZE_CLASSES = 28,
    HF_MAX_REFERRERS = 20,
    HF_MAX_SHARED_BLOCKS = 3,
};

/* The least size in a class: 0, 1, 30, 100, 300, 1,000 and so on. */
uint64_t hf_size_class_start(size_t size_class);

typedef struct {
    hf_node_id node; /* a block or a root */
    uint32_t field;  /* the first that points there */
    bool is_weak;
} hf_referrer;

typedef struct {
    hf_heap *heap;
    const char *name;
    size_t width; /* of a printed value */
    hf_inspected subject;

    /* For a selection, whose blocks may retain one another, they are its blocks' own. */
    uint64_t bytes;

    hf_outside_total outside[HF_OUTSIDE_KIND_COUNT]; /* the part of `bytes` that is outside the heap */

    hf_parts_kind kind;
    hf_node_id whole; /* whose parts they are: the block, or the container in it; otherwise 0 */
    size_t offset;    /* how many larger parts come before `parts` */
    hf_vector(hf_weighed_part) parts;
    hf_parts_sum total;
    hf_parts_sum by_size[HF_SIZE_CLASSES];

    /* With what its parts hold alone, these add up to `bytes`, but for a selection. */
    uint64_t structure_bytes;                    /* its own blocks, such as a container's cells */
    uint64_t shared_bytes;                       /* what several of its parts hold, and nothing else */
    hf_node_id shared[HF_MAX_SHARED_BLOCKS + 1]; /* the largest of that, if it is notable, up to a 0 */

    /* Of a block. */
    hf_access_path path;
    hf_vector(hf_referrer) referrers; /* the first, from roots on */
    uint64_t referrer_count;

    hf_shelf *shelf; /* that has the parts' labels, if they came from the index; see kept_survey.c */
} hf_inspection;

/* The caller sets `heap`, `name`, `width` and `offset`. The graph must have its samples and fields. */
hf_error *hf_inspection_compute(hf_inspection *inspection, const hf_settings *settings, size_t limit) HF_MUST_USE;
void hf_inspection_deinit(hf_inspection *inspection);

/* The parts that `parts` lacks. */
hf_parts_sum hf_inspection_rest(const hf_inspection *inspection);

/* The subject if it is one block, or 0. */
static inline hf_node_id hf_inspected_block(const hf_inspection *inspection)
{
    return inspection->subject.kind == HF_SUBJECT_BLOCK ? inspection->subject.nodes.items[0] : 0;
}

#endif
