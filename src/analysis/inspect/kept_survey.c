#include "analysis/inspect/kept_survey.h"

#include <stdio.h>

#include "analysis/heap/kept.h"

typedef struct {
    hf_inspection *inspection;
    hf_inspection before;
    size_t limit;
    hf_value_survey *survey;
} survey_job;

static hf_error *compute(void *context, hf_shelf *shelf)
{
    (void)shelf;
    const survey_job *job = context;
    return job->survey(job->inspection, job->limit);
}

static void pack(void *context, hf_packer *packer)
{
    hf_inspection *inspection = ((survey_job *)context)->inspection;
    hf_pack_value(packer, &inspection->bytes);
    hf_pack_value(packer, &inspection->outside);
    hf_pack_value(packer, &inspection->kind);
    hf_pack_value(packer, &inspection->whole);
    hf_pack_value(packer, &inspection->offset);
    hf_pack_value(packer, &inspection->total);
    hf_pack_value(packer, &inspection->by_size);
    hf_pack_value(packer, &inspection->structure_bytes);
    hf_pack_value(packer, &inspection->shared_bytes);
    hf_pack_value(packer, &inspection->shared);
    hf_pack_value(packer, &inspection->referrer_count);
    hf_pack_vector(packer, &inspection->referrers);
    hf_pack_vector(packer, &inspection->parts);
    for (size_t index = 0; index < inspection->parts.count; index++) {
        hf_slice *label = &inspection->parts.items[index].part.label;
        *label = hf_pack_slice(packer, *label);
    }
}

static void discard(void *context)
{
    const survey_job *job = context;
    hf_vector_deinit(&job->inspection->parts);
    hf_vector_deinit(&job->inspection->referrers);
    *job->inspection = job->before;
}

hf_error *hf_survey_once(hf_inspection *inspection, size_t limit, hf_value_survey *survey)
{
    /* With contents, the parts hold values of the program. */
    const hf_heap *heap = inspection->heap;
    hf_node_id block = hf_inspected_block(inspection);
    if (block == 0 || heap->graph.has_contents ||
        hf_retained_bytes(&heap->retained, block) < hf_amount_weight(heap->total) / HF_KEPT_ONE_IN)
        return survey(inspection, limit);

    static const hf_result_type type = {compute, pack, discard};
    char key[80];
    (void)snprintf(key, sizeof key, "survey %lu %zu %zu", (unsigned long)block, inspection->offset, limit);
    survey_job job = {inspection, *inspection, limit, survey};
    return hf_result_obtain(heap->source, heap->snapshot, hf_slice_of(key), &type, &job, &inspection->shelf);
}
