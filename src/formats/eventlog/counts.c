#include "formats/eventlog/counts.h"

enum {
    MAX_THREAD = 1 << 26
};

hf_error *hf_ghc_counts_add_thread(hf_ghc_counts *counts, uint64_t thread, uint8_t bits)
{
    if (thread >= HF_MIN(counts->file_bytes, (uint64_t)MAX_THREAD)) {
        counts->has_too_many_threads = true;
        return NULL;
    }
    HF_TRY(hf_vector_extend(&counts->threads, (size_t)thread + 1));
    counts->threads.items[thread] |= bits;
    return NULL;
}

/* The events of no capability are on the first one's lane. */
static uint64_t count_lanes(const hf_ghc_log *log)
{
    uint64_t lanes = 0;
    for (size_t index = 0; index < log->streams.count; index++)
        lanes += log->streams.items[index].count > 0 && !(index == 1 && lanes == 1);
    return lanes;
}

void hf_ghc_counts_finish(hf_ghc_counts *counts, const hf_ghc_log *log)
{
    hf_timeline_totals totals = {.events = counts->events,
                                 .lanes = count_lanes(log) + counts->has_concurrent_collector,
                                 .duration = counts->events ? counts->last_time - ~counts->inverted_first_time : 0};
    for (size_t thread = 0; thread < counts->threads.count; thread++) {
        totals.tasks += counts->threads.items[thread] != 0;
        totals.unresolved += counts->threads.items[thread] == HF_GHC_THREAD_SEEN;
    }
    log->source->profile.timeline_totals = totals;
    log->source->profile.has_timeline_totals = !counts->has_too_many_threads;
    hf_vector_deinit(&counts->threads);
}
