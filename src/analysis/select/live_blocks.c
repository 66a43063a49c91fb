#include "analysis/select/live_blocks.h"

void hf_live_blocks_deinit(hf_live_blocks *live)
{
    for (size_t process = 0; process < live->count; process++)
        hf_map_deinit(&live->items[process]);
    hf_vector_deinit(live);
}

hf_error *hf_live_blocks_drain(hf_live_blocks *live, uint32_t process, hf_instant end,
                               hf_error *(*visit)(void *context, uint64_t value, hf_instant end), void *context)
{
    if (process >= live->count)
        return NULL;

    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&live->items[process], &position));)
        HF_TRY(visit(context, entry->value, end));
    hf_map_deinit(&live->items[process]);
    return NULL;
}
