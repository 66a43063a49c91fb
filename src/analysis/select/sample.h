/* A sample of any measure, with its whole life: the one form in which filters, stores and exports see events.
 *
 * An allocation ends with its collection or its process, and a band with the next census. A CPU sample has no end. */
#ifndef HF_ANALYSIS_SELECT_SAMPLE_H
#define HF_ANALYSIS_SELECT_SAMPLE_H

#include "analysis/select/moment.h"

typedef enum {
    HF_SAMPLE_MINOR = 1 << HF_HEAP_MINOR,
    HF_SAMPLE_MAJOR = 1 << HF_HEAP_MAJOR,
    HF_SAMPLE_EXTERNAL = 1 << HF_HEAP_EXTERNAL,
    HF_SAMPLE_NATIVE = 1 << HF_HEAP_NATIVE,
    HF_SAMPLE_PROMOTED = 1 << 4,
    HF_SAMPLE_COLLECTED = 1 << 5, /* for a band: another census came */
    HF_SAMPLE_CARRIED = 1 << 6,
} hf_sample_flags;

typedef struct {
    hf_instant start; /* its order counts the measure's samples from 1 */
    hf_instant end;   /* HF_INSTANT_NEVER until it has one */
    uint64_t count;   /* times that it was hit; hf_scale says what one stands for */
    uint64_t bytes;   /* an allocated block's size, header included */
    uint32_t process;
    uint32_t thread; /* an allocation's domain; a CPU sample's index into the profile's threads */
    unsigned flags;  /* hf_sample_flags */
} hf_sample;

static inline hf_sample hf_sample_of_allocation(const hf_profile *profile, const hf_allocation *allocation,
                                                uint64_t order)
{
    uint64_t words = allocation->words + (allocation->heap < HF_HEAP_EXTERNAL);
    return (hf_sample){.start = {allocation->time, order},
                       .end = HF_INSTANT_NEVER,
                       .count = allocation->samples,
                       .bytes = words * (profile->word_size / 8),
                       .process = allocation->process,
                       .thread = allocation->domain,
                       .flags = 1u << allocation->heap | (allocation->carried ? HF_SAMPLE_CARRIED : 0u)};
}

static inline hf_sample hf_sample_of_band(const hf_census *census, const hf_band *band, uint64_t order)
{
    return (hf_sample){.start = {census->time, order}, .end = HF_INSTANT_NEVER, .count = band->bytes};
}

static inline hf_sample hf_sample_of_cpu(const hf_cpu_sample *event, uint64_t order)
{
    return (hf_sample){.start = {event->time, order},
                       .end = HF_INSTANT_NEVER,
                       .count = event->samples,
                       .process = event->process,
                       .thread = event->thread};
}

/* Otherwise it was still live when the events ended. */
static inline bool hf_sample_has_ended(const hf_sample *sample)
{
    return sample->end.order != UINT64_MAX;
}

/* The next two are for allocations. */

static inline hf_heap_kind hf_sample_heap(const hf_sample *sample)
{
    if (sample->flags & HF_SAMPLE_NATIVE)
        return HF_HEAP_NATIVE;
    if (sample->flags & HF_SAMPLE_EXTERNAL)
        return HF_HEAP_EXTERNAL;
    return sample->flags & HF_SAMPLE_MAJOR ? HF_HEAP_MAJOR : HF_HEAP_MINOR;
}

/* Without the header. */
static inline uint64_t hf_sample_words(const hf_profile *profile, const hf_sample *sample)
{
    return sample->bytes / (profile->word_size / 8) - !(sample->flags & (HF_SAMPLE_EXTERNAL | HF_SAMPLE_NATIVE));
}

#endif
