/* How events lie in a chunk: what event_writer.c stores, read back for the command's readers and for rotation.
 *
 * An event starts with a tag byte and the nanoseconds since the event before. A stack is how many locations to drop
 * from the inner end of the last one, how many follow, and their numbers. A chunk of allocation events starts with the
 * id of its first allocation. Damage fails the cursor. */
#ifndef HF_RECORDING_EVENT_CODEC_H
#define HF_RECORDING_EVENT_CODEC_H

#include "base/cursor.h"
#include "base/vector.h"
#include "model/events.h"
#include "recording/records.h"

#define HF_MAX_EVENT_ID (UINT64_C(1) << 42)
#define HF_MAX_EVENT_WORDS (UINT64_C(1) << 54)
#define HF_MAX_EVENT_SAMPLES (UINT64_C(1) << 40)

/* Moves `time` on. False at the end of the chunk. */
static inline bool hf_event_decode_head(hf_cursor *cursor, uint8_t *tag_out, uint64_t *time)
{
    if (hf_cursor_remaining(cursor) == 0)
        return false;
    *tag_out = hf_cursor_u8(cursor);
    *time += hf_cursor_varint_below(cursor, (UINT64_C(1) << 62) - *time);
    return !cursor->problem;
}

/* Updates `stack`, which is empty at the start of a chunk. The locations after the shared ones are the stream's own
 * numbers. */
static inline hf_error *hf_event_decode_stack(hf_cursor *cursor, hf_u32_vector *stack, hf_stack *stack_out)
{
    hf_cursor local = *cursor;
    size_t shared = stack->count - (size_t)hf_cursor_varint_below(&local, stack->count + 1);
    size_t depth = shared + (size_t)hf_cursor_varint_below(&local, HF_MAX_STACK_DEPTH - shared + 1);
    HF_TRY(hf_vector_reserve(stack, depth));
    for (size_t position = shared; position < depth; position++) {
        uint64_t number = hf_cursor_varint(&local);
        stack->items[position] = number <= UINT32_MAX ? (uint32_t)number : 0;
    }
    stack->count = depth;
    *cursor = local;
    *stack_out = (hf_stack){stack->items, (uint32_t)depth, (uint32_t)shared};
    return NULL;
}

/* Of one stream of allocation events. Zeroed, it is at the start. */
typedef struct {
    uint64_t next_id;
    uint32_t domain;
    bool is_next_carried;
} hf_allocation_decoder;

static inline void hf_allocation_decode_preamble(hf_allocation_decoder *decoder, hf_cursor *cursor)
{
    uint64_t next_id = hf_cursor_varint_below(cursor, HF_MAX_EVENT_ID);
    if (next_id < decoder->next_id)
        hf_cursor_fail(cursor, "allocations are numbered out of order");
    *decoder = (hf_allocation_decoder){HF_MAX(decoder->next_id, next_id)};
}

/* Reads the body of an event whose tag is below HF_EVENT_FIRST_SIZED. It gives all of an allocation but its stack,
 * which comes next, and the id of a promoted or collected block. Ids are the writer's own. */
static inline hf_allocation hf_allocation_decode(hf_allocation_decoder *decoder, hf_cursor *cursor, unsigned tag)
{
    hf_allocation block = {.domain = decoder->domain, .carried = decoder->is_next_carried};
    if (tag <= HF_EVENT_EXTERNAL) {
        block.id = decoder->next_id++;
        block.heap = (hf_heap_kind)(tag - HF_EVENT_MINOR);
        block.words = hf_cursor_varint_below(cursor, HF_MAX_EVENT_WORDS);
        block.samples = hf_cursor_varint_below(cursor, HF_MAX_EVENT_SAMPLES);
        decoder->is_next_carried = false;
    } else if (tag == HF_EVENT_PROMOTION || tag == HF_EVENT_COLLECTION) {
        block.id = decoder->next_id - 1 - hf_cursor_varint_below(cursor, decoder->next_id);
    } else if (tag == HF_EVENT_DOMAIN) {
        decoder->domain = (uint32_t)hf_cursor_varint_below(cursor, UINT32_MAX);
    } else if (tag == HF_EVENT_CARRIED) {
        decoder->next_id += hf_cursor_varint_below(cursor, HF_MAX_EVENT_ID - HF_MIN(decoder->next_id, HF_MAX_EVENT_ID));
        decoder->is_next_carried = true;
    } else {
        hf_cursor_fail(cursor, "an event is of no known kind");
    }
    return block;
}

#endif
