/* Counts an eventlog's timeline in the file's own order, while it is opened, to save a merged reading of it all.
 * Zeroed counts are empty. */
#ifndef HF_FORMATS_EVENTLOG_COUNTS_H
#define HF_FORMATS_EVENTLOG_COUNTS_H

#include "formats/eventlog/log.h"

typedef struct {
    uint64_t file_bytes; /* `threads` takes no more */
    uint64_t events;
    uint64_t inverted_first_time;
    uint64_t last_time;
    hf_vector(uint8_t) threads; /* by number, HF_GHC_THREAD_ bits */
    bool has_too_many_threads;
    bool has_concurrent_collector;
} hf_ghc_counts;

enum {
    HF_GHC_THREAD_SEEN = 1 << 0,
    HF_GHC_THREAD_ENDED = 1 << 1,
};

hf_error *hf_ghc_counts_add_thread(hf_ghc_counts *counts, uint64_t thread, uint8_t bits) HF_MUST_USE;

/* For any event but a block marker. */
static inline hf_error *hf_ghc_counts_add(hf_ghc_counts *counts, const hf_ghc_event *event)
{
    const uint64_t of_threads = 1u << HF_GHC_CREATE_THREAD | 1u << HF_GHC_RUN_THREAD | 1u << HF_GHC_STOP_THREAD |
                                1u << HF_GHC_WAKE_THREAD | UINT64_C(1) << HF_GHC_THREAD_LABEL;
    counts->events++;
    counts->inverted_first_time = HF_MAX(counts->inverted_first_time, ~event->time);
    counts->last_time = HF_MAX(counts->last_time, event->time);
    if (event->type > HF_GHC_THREAD_LABEL || !(of_threads >> event->type & 1)) {
        counts->has_concurrent_collector |= event->type >= HF_GHC_MARK_BEGIN && event->type <= HF_GHC_SWEEP_END;
        return NULL;
    }

    hf_cursor payload = event->payload;
    uint64_t thread = hf_ghc_number(&payload, 4);
    bool ends = event->type == HF_GHC_STOP_THREAD && hf_ghc_number(&payload, 2) == HF_GHC_THREAD_FINISHED;
    if (!ends && thread < counts->threads.count && counts->threads.items[thread])
        return NULL;
    return hf_ghc_counts_add_thread(counts, thread, HF_GHC_THREAD_SEEN | (ends ? HF_GHC_THREAD_ENDED : 0));
}

/* Puts the totals in the log's profile, unless threads' numbers ran too high to be kept, and frees the counts. */
void hf_ghc_counts_finish(hf_ghc_counts *counts, const hf_ghc_log *log);

#endif
