/* A number for each block that is live while events stream by. Each process has its own table, so that its end costs
 * no more than its blocks. A zeroed set is empty. */
#ifndef HF_ANALYSIS_SELECT_LIVE_BLOCKS_H
#define HF_ANALYSIS_SELECT_LIVE_BLOCKS_H

#include "analysis/select/moment.h"

typedef hf_vector(hf_map) hf_live_blocks;

void hf_live_blocks_deinit(hf_live_blocks *live);

static inline hf_error *hf_live_blocks_add(hf_live_blocks *live, uint32_t process, uint64_t id, uint64_t value)
{
    HF_TRY(hf_vector_extend(live, (size_t)process + 1));
    return hf_map_put(&live->items[process], id, value);
}

/* NULL if the block is not in the set. */
static inline const uint64_t *hf_live_blocks_find(const hf_live_blocks *live, const hf_block_event *event)
{
    return event->process < live->count ? hf_map_find(&live->items[event->process], event->id) : NULL;
}

static inline bool hf_live_blocks_remove(hf_live_blocks *live, const hf_block_event *event, uint64_t *value_out)
{
    return event->process < live->count && hf_map_remove(&live->items[event->process], event->id, value_out);
}

/* Removes the blocks of a process, and calls `visit` with the number of each. */
hf_error *hf_live_blocks_drain(hf_live_blocks *live, uint32_t process, hf_instant end,
                               hf_error *(*visit)(void *context, uint64_t value, hf_instant end),
                               void *context) HF_MUST_USE;

#endif
