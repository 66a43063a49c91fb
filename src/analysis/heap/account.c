#include "analysis/heap/account.h"

hf_snapshot_sizes hf_snapshot_sizes_of(const hf_heap *heap)
{
    const hf_snapshot_entry *entry = hf_heap_entry(heap);
    hf_snapshot_sizes sizes = {entry->process, entry->time, heap->total, heap->graph.memory};
    memcpy(sizes.outside, heap->graph.outside, sizeof sizes.outside);
    return sizes;
}

static uint64_t excess(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

/* So that no sum of rows overflows, whatever a file says. */
static int64_t bounded(uint64_t bytes)
{
    return (int64_t)HF_MIN(bytes, (uint64_t)INT64_MAX / HF_ACCOUNT_MAX_ROWS);
}

static void add_row(hf_account *account, const char *key, const char *name, int64_t bytes)
{
    if (bytes != 0)
        account->rows[account->row_count++] = (hf_account_row){key, name, bytes};
}

hf_account hf_account_of(const hf_memory_sizes *memory, hf_amount live)
{
    uint64_t live_in_major = excess(live.bytes, memory->live_in_minor_heaps);
    uint64_t unused = excess(memory->major_heap, live_in_major);
    uint64_t free_bytes = HF_MIN(memory->major_free, unused);

    hf_account account = {.resident_bytes = (uint64_t)bounded(memory->resident)};
    add_row(&account, "live", "live blocks", bounded(live.bytes));
    if (memory->major_free == 0)
        add_row(&account, "garbage_and_free", "uncollected garbage and free heap", bounded(unused));
    else
        add_row(&account, "garbage", "uncollected garbage", bounded(unused - free_bytes));
    add_row(&account, "free", "free heap", bounded(free_bytes));
    add_row(&account, "minor_heaps", "minor heaps, less their live blocks",
            bounded(excess(memory->minor_heaps, memory->live_in_minor_heaps)));
    add_row(&account, "stacks", "stacks", bounded(memory->stacks));
    add_row(&account, "outside", "buffers outside the heap", bounded(live.outside_bytes));
    add_row(&account, "mapped_files", "code and static data", bounded(memory->mapped_files));
    add_row(&account, "recorder", "the recorder", bounded(memory->recorder));
    if (account.resident_bytes == 0)
        return account;

    int64_t remainder = (int64_t)account.resident_bytes;
    for (size_t index = 0; index < account.row_count; index++)
        remainder -= account.rows[index].bytes;
    add_row(&account, "other", remainder > 0 ? "unexplained: C allocations, runtime tables" : "reserved, not resident",
            remainder);
    return account;
}
