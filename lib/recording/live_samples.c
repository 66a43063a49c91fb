#include "recording/live_samples.h"

#include <string.h>

#include "recording/records.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

typedef struct {
    uint64_t words;
    uint64_t samples;
    uint32_t domain;
    uint32_t depth;
    uint8_t tag;
    bool is_promoted;
    uint32_t locations[];
} live_block;

static live_block *block_at(uint64_t value)
{
    return (live_block *)(uintptr_t)value;
}

void hf_live_samples_deinit(hf_live_samples *live)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&live->blocks, &position));)
        hf_free(block_at(entry->value));
    hf_map_deinit(&live->blocks);
    hf_vector_deinit(&live->stack);
}

static hf_error *follow_allocation(hf_live_samples *live, hf_cursor *payload, uint64_t id, uint8_t tag, uint32_t domain)
{
    uint64_t words = hf_cursor_varint(payload);
    uint64_t samples = hf_cursor_varint(payload);
    live->stack.count -= (size_t)hf_cursor_varint_below(payload, live->stack.count + 1);
    for (uint64_t added = hf_cursor_varint_below(payload, HF_MAX_STACK_DEPTH + 1); added > 0; added--)
        HF_TRY(hf_vector_push(&live->stack, (uint32_t)hf_cursor_varint(payload)));
    uint32_t depth = (uint32_t)live->stack.count;

    live_block *block = hf_allocate(1, sizeof *block + depth * sizeof *block->locations);
    if (!block)
        return &hf_out_of_memory;
    *block = (live_block){words, samples, domain, depth, tag, false};
    if (depth > 0)
        memcpy(block->locations, live->stack.items, depth * sizeof *block->locations);
    hf_error *error = hf_map_put(&live->blocks, id, (uintptr_t)block);
    if (error)
        hf_free(block);
    return error;
}

static void follow_block_event(hf_live_samples *live, unsigned tag, uint64_t id)
{
    const uint64_t *found = hf_map_find(&live->blocks, id);
    if (found && tag == HF_EVENT_PROMOTION) {
        block_at(*found)->is_promoted = true;
    } else if (found) {
        hf_free(block_at(*found));
        hf_map_remove(&live->blocks, id, NULL);
    }
}

hf_error *hf_live_samples_follow(hf_live_samples *live, hf_cursor payload)
{
    uint64_t next_id = hf_cursor_varint(&payload);
    uint32_t domain = 0;
    live->stack.count = 0;
    while (hf_cursor_remaining(&payload) > 0 && !payload.problem) {
        uint8_t tag = hf_cursor_u8(&payload);
        hf_cursor_varint(&payload);
        if (tag <= HF_EVENT_EXTERNAL)
            HF_TRY(follow_allocation(live, &payload, next_id++, tag, domain));
        else if (tag == HF_EVENT_PROMOTION || tag == HF_EVENT_COLLECTION)
            follow_block_event(live, tag, next_id - 1 - hf_cursor_varint(&payload));
        else if (tag == HF_EVENT_DOMAIN)
            domain = (uint32_t)hf_cursor_varint(&payload);
        else
            hf_cursor_string(&payload);
    }
    return hf_cursor_error(&payload);
}

/* All of them happen at the chunk's time. */
static void append_event(hf_buffer *chunk, unsigned tag, uint64_t first_field)
{
    hf_buffer_u8(chunk, (uint8_t)tag);
    hf_buffer_varint(chunk, 0);
    hf_buffer_varint(chunk, first_field);
}

static void append_block(hf_buffer *chunk, const live_block *block, const live_block *previous, uint64_t skipped_ids)
{
    if (block->domain != previous->domain)
        append_event(chunk, HF_EVENT_DOMAIN, block->domain);
    append_event(chunk, HF_EVENT_CARRIED, skipped_ids);
    append_event(chunk, block->tag, block->words);
    hf_buffer_varint(chunk, block->samples);

    uint32_t shared = 0;
    while (shared < HF_MIN(block->depth, previous->depth) && block->locations[shared] == previous->locations[shared])
        shared++;
    hf_buffer_varint(chunk, previous->depth - shared);
    hf_buffer_varint(chunk, block->depth - shared);
    for (uint32_t position = shared; position < block->depth; position++)
        hf_buffer_varint(chunk, block->locations[position]);
    if (block->is_promoted)
        append_event(chunk, HF_EVENT_PROMOTION, 0);
}

/* Fills a chunk, and gives the number of the entries that are in it. */
static size_t append_blocks(hf_buffer *chunk, const hf_map_entry *entries, size_t count)
{
    static const live_block nothing;
    hf_chunk_begin(chunk);
    hf_buffer_varint(chunk, entries[0].key);
    append_block(chunk, block_at(entries[0].value), &nothing, 0);
    size_t index = 1;
    for (; index < count && chunk->length < CHUNK_BYTES; index++)
        append_block(chunk, block_at(entries[index].value), block_at(entries[index - 1].value),
                     entries[index].key - entries[index - 1].key - 1);
    return index;
}

static int compare_ids(const void *left, const void *right)
{
    return HF_COMPARE(((const hf_map_entry *)left)->key, ((const hf_map_entry *)right)->key);
}

bool hf_live_samples_write(const hf_live_samples *live, const hf_chunk_output *output, uint64_t time,
                           uint32_t *sequence)
{
    hf_map_entry *entries = hf_array_new(hf_map_entry, live->blocks.count + 1);
    if (!entries)
        return false;
    size_t count = 0;
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&live->blocks, &position));)
        entries[count++] = *entry;
    hf_sort(entries, count, sizeof *entries, compare_ids);

    hf_buffer chunk = {0};
    bool is_written = true;
    for (size_t done = 0; is_written && done < count;) {
        done += append_blocks(&chunk, entries + done, count - done);
        is_written = hf_chunk_finish(&chunk, output, HF_CHUNK_ALLOCATION_EVENTS, time, (*sequence)++);
    }
    hf_buffer_deinit(&chunk);
    hf_free(entries);
    return is_written;
}
