#include "native/block_table.h"

#include "base/compiler.h"
#include "native/pages.h"

enum {
    SLAB_ENTRIES = 1024
};

typedef struct hf_block_entry {
    hf_block_link next;
    _Atomic uintptr_t address; /* the block's, for those who read without a turn */
    hf_native_block block;
    bool is_mapping;

    /* In the list of mappings. The first also links the vacant entries. */
    struct hf_block_entry *older;
    struct hf_block_entry *newer;
} entry;

hf_block_link hf_block_buckets[1 << HF_BLOCK_BUCKET_BITS];

static entry *vacant;
static entry *newest_mapping;
static _Atomic uint64_t slab_count;

/* An entry that is used again leads a reader into another chain, who notices by this count. */
static _Atomic uint64_t removals;

bool hf_block_table_may_have(uintptr_t address)
{
    uint64_t before = removals;
    for (const entry *item = *hf_block_bucket(address); item; item = item->next) {
        if (item->address == address || removals != before)
            return true;
    }
    return removals != before;
}

void hf_block_table_each(void (*visit)(void *context, const hf_native_block *block), void *context)
{
    for (size_t bucket = 0; bucket < HF_COUNT(hf_block_buckets); bucket++) {
        for (const entry *item = hf_block_buckets[bucket]; item; item = item->next) {
            hf_native_block block = item->block;
            if (block.samples > 0)
                visit(context, &block);
        }
    }
}

/* Each entry may have touched a page of buckets. */
uint64_t hf_block_table_memory(void)
{
    return slab_count ? slab_count * SLAB_ENTRIES * sizeof(entry) + sizeof hf_block_buckets : 0;
}

static void vacate(entry *item)
{
    item->older = vacant;
    vacant = item;
}

static entry *claim_entry(void)
{
    entry *slab = vacant ? NULL : hf_pages_map(SLAB_ENTRIES * sizeof *slab);
    for (size_t index = 0; slab && index < SLAB_ENTRIES; index++)
        vacate(&slab[index]);
    slab_count += slab != NULL;

    entry *item = vacant;
    vacant = item ? item->older : NULL;
    return item;
}

static void list_mapping(entry *item)
{
    item->older = newest_mapping;
    item->newer = NULL;
    if (newest_mapping)
        newest_mapping->newer = item;
    newest_mapping = item;
}

bool hf_block_table_add(hf_native_block block, bool is_mapping)
{
    entry *item = claim_entry();
    if (!item)
        return false;
    hf_block_link *bucket = hf_block_bucket(block.address);
    item->block = block;
    item->is_mapping = is_mapping;
    item->address = block.address;
    item->next = *bucket;
    *bucket = item;
    if (is_mapping)
        list_mapping(item);
    return true;
}

/* The link that leads to the entry, or the chain's last. A block may start where a mapping does. */
static hf_block_link *find_link(uintptr_t address, bool is_mapping)
{
    hf_block_link *link = hf_block_bucket(address);
    for (entry *item; (item = *link) && (item->block.address != address || item->is_mapping != is_mapping);)
        link = &item->next;
    return link;
}

static bool take(hf_block_link *link, hf_native_block *block_out)
{
    entry *item = *link;
    if (!item)
        return false;
    *block_out = item->block;
    *link = item->next;
    removals++;
    if (item->is_mapping && item->older)
        item->older->newer = item->newer;
    if (item->is_mapping)
        *(item->newer ? &item->newer->older : &newest_mapping) = item->older;
    vacate(item);
    return true;
}

bool hf_block_table_take(uintptr_t address, hf_native_block *block_out)
{
    return take(find_link(address, false), block_out);
}

bool hf_block_table_take_mapping(uintptr_t address, size_t bytes, hf_native_block *block_out)
{
    if (take(find_link(address, true), block_out))
        return true;
    for (const entry *item = newest_mapping; item; item = item->older) {
        if (item->block.address < address + bytes && address < item->block.address + item->block.bytes)
            return take(find_link(item->block.address, true), block_out);
    }
    return false;
}

void hf_block_table_repair(void)
{
    vacant = NULL;
    newest_mapping = NULL;
    for (size_t bucket = 0; bucket < HF_COUNT(hf_block_buckets); bucket++) {
        for (entry *item = hf_block_buckets[bucket]; item; item = item->next) {
            if (item->is_mapping)
                list_mapping(item);
        }
    }
}
