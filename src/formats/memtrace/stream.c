/* Nearly all the time of reading a trace is spent here. The cursor stays in a local variable, and the cache keeps a
 * location beside each code, so that only a cache miss looks a code up.
 *
 * Every backtrace changes the cache that later ones are coded against. Once an event is lost, sizes, times and ids can
 * still be trusted but backtraces cannot, and each is replaced by one frame that says so. */
#include "formats/memtrace/stream.h"

#include <inttypes.h>

enum {
    MAX_DEPTH = 1 << 22,
    MAX_CODEWORD_YIELD = 256,
};

/* Of a block's words or samples. It leaves room to add them up. */
#define MAX_AMOUNT (UINT64_C(1) << 44)

struct hf_memtrace_stream {
    hf_memtrace_playback *playback;
    const hf_memtrace_packets *packets;
    size_t next_packet;
    uint64_t packet_offset;
    hf_buffer storage;
    hf_memtrace_header header;
    hf_cursor cursor;
    uint64_t next_id;
    uint64_t clock; /* the last event's time as it was written */
    hf_allocation allocation;

    bool decodes_stacks;
    hf_u32_vector stack;
    uint16_t next[HF_MEMTRACE_BUCKETS];
    hf_location_id locations[HF_MEMTRACE_BUCKETS];
    uint64_t codes[HF_MEMTRACE_BUCKETS];
};

hf_error *hf_memtrace_stream_create(hf_memtrace_playback *playback, uint32_t domain, hf_memtrace_stream **stream_out)
{
    hf_memtrace_stream *stream = hf_new(hf_memtrace_stream);
    *stream_out = stream;
    if (!stream)
        return &hf_out_of_memory;
    stream->playback = playback;
    stream->packets = &playback->trace->domains.items[domain].event_packets;
    stream->cursor = hf_cursor_over(NULL, 0, 0);
    stream->allocation.domain = domain;
    stream->decodes_stacks = playback->sink->allocation && !playback->sink->skip_stacks;

    /* A writer's cache starts full of code 0, so it finds that code there without a miss. */
    const uint64_t *location = hf_map_find(&playback->trace->locations, 0);
    for (size_t bucket = 0; location && bucket < HF_MEMTRACE_BUCKETS; bucket++)
        stream->locations[bucket] = (hf_location_id)*location;
    return hf_vector_reserve(&stream->stack, MAX_CODEWORD_YIELD);
}

void hf_memtrace_stream_destroy(hf_memtrace_stream *stream)
{
    if (!stream)
        return;
    hf_buffer_deinit(&stream->storage);
    hf_vector_deinit(&stream->stack);
    hf_free(stream);
}

static void give_up_stacks(hf_memtrace_stream *stream)
{
    stream->decodes_stacks = false;
    stream->allocation.stack = (hf_stack){&stream->playback->trace->damaged_location, 1, 0};
}

static void warn_of_damage(hf_memtrace_stream *stream, const char *problem, uint64_t offset, const char *loss)
{
    const hf_source *source = stream->playback->trace->source;
    hf_warn(source->warnings, "%s: %s at byte %" PRIu64 "; %slater stacks show as " HF_NAME_DAMAGED, source->name,
            problem, offset, loss);
    give_up_stacks(stream);
}

static hf_location_id location_of_code(hf_memtrace_stream *stream, uint64_t code)
{
    hf_memtrace_playback *playback = stream->playback;
    const uint64_t *location = hf_map_find(&playback->trace->locations, code);
    if (location)
        return (hf_location_id)*location;

    const hf_source *source = playback->trace->source;
    if (!playback->warned_of_code)
        hf_warn(source->warnings,
                "%s: stacks from byte %" PRIu64 " on use code whose location is missing; it shows as " HF_NAME_DAMAGED,
                source->name, stream->packet_offset);
    playback->warned_of_code = true;
    return playback->trace->damaged_location;
}

/* A negative number comes back in two's complement. */
static HF_ALWAYS_INLINE uint64_t read_number(hf_cursor *cursor)
{
    uint8_t first = hf_cursor_u8(cursor);
    if (first < HF_MEMTRACE_U16_FOLLOWS)
        return first;
    if (first == HF_MEMTRACE_U16_FOLLOWS)
        return hf_cursor_u16(cursor);
    if (first == HF_MEMTRACE_I32_FOLLOWS)
        return (uint64_t)(int64_t)(int32_t)hf_cursor_u32(cursor);
    return hf_cursor_u64(cursor);
}

static HF_ALWAYS_INLINE void skip_codewords(hf_cursor *cursor, unsigned count)
{
    static const uint8_t operand_bytes[] = {[HF_MEMTRACE_TAG_RUN] = 1, [HF_MEMTRACE_TAG_MISS] = 8};
    for (; count > 0 && hf_cursor_remaining(cursor) > 0; count--)
        hf_cursor_bytes(cursor, operand_bytes[hf_cursor_u16(cursor) & HF_MEMTRACE_TAG_MASK]);
    if (HF_UNLIKELY(count > 0))
        hf_cursor_fail(cursor, "a backtrace runs past its packet");
}

/* Adds to the stack what the codewords yield. */
static HF_ALWAYS_INLINE hf_error *run_codewords(hf_memtrace_stream *stream, hf_cursor *cursor, unsigned count)
{
    size_t depth = stream->stack.count;
    size_t bucket = 0;
    for (; count > 0; count--) {
        if (HF_UNLIKELY(depth + MAX_CODEWORD_YIELD > stream->stack.capacity)) {
            if (depth > MAX_DEPTH || cursor->problem)
                break;
            HF_TRY(hf_vector_reserve(&stream->stack, depth + MAX_CODEWORD_YIELD));
        }
        unsigned codeword = hf_cursor_u16(cursor);
        stream->next[bucket] = (uint16_t)(codeword >> HF_MEMTRACE_TAG_BITS);
        bucket = codeword >> HF_MEMTRACE_TAG_BITS;

        unsigned predicted = codeword & HF_MEMTRACE_TAG_MASK;
        if (HF_UNLIKELY(predicted == HF_MEMTRACE_TAG_MISS)) {
            stream->codes[bucket] = hf_cursor_u64(cursor);
            stream->locations[bucket] = location_of_code(stream, stream->codes[bucket]);
            predicted = 0;
        } else if (predicted == HF_MEMTRACE_TAG_RUN) {
            predicted = hf_cursor_u8(cursor);
        }

        hf_location_id *stack = stream->stack.items;
        stack[depth++] = stream->locations[bucket];
        for (; predicted > 0; predicted--) {
            bucket = stream->next[bucket];
            stack[depth++] = stream->locations[bucket];
        }
    }
    if (HF_UNLIKELY(depth > MAX_DEPTH))
        hf_cursor_fail(cursor, "a stack is over four million calls deep");
    stream->stack.count = depth;
    return NULL;
}

/* A writer that cut a backtrace short still counts the next one's prefix against the whole of it. What follows such a
 * prefix has no known place, so the previous backtrace stands for this one too. */
static HF_ALWAYS_INLINE hf_error *read_stack(hf_memtrace_stream *stream, hf_cursor *cursor, uint64_t prefix,
                                             unsigned codewords)
{
    size_t kept = (size_t)HF_MIN(prefix, stream->stack.count);
    stream->stack.count = kept;
    HF_TRY(run_codewords(stream, cursor, codewords));
    if (HF_UNLIKELY(prefix > kept))
        stream->stack.count = kept;

    bool follows_own = stream->playback->last_domain == stream->allocation.domain;
    stream->allocation.stack =
        (hf_stack){stream->stack.items, (uint32_t)stream->stack.count, follows_own ? (uint32_t)kept : 0};
    return NULL;
}

static HF_ALWAYS_INLINE hf_error *read_long_form(hf_memtrace_playback *playback, hf_cursor *cursor,
                                                 hf_allocation *allocation)
{
    allocation->words = read_number(cursor);
    allocation->samples = read_number(cursor);
    uint8_t heap = hf_cursor_u8(cursor);
    if (HF_UNLIKELY(allocation->words > MAX_AMOUNT || allocation->samples > MAX_AMOUNT || heap > HF_HEAP_EXTERNAL)) {
        hf_cursor_fail(cursor, "an allocation has an impossible size or source");
        return NULL;
    }
    allocation->heap = (hf_heap_kind)heap;
    return hf_profile_count_samples(&playback->trace->source->profile, allocation->samples, &playback->samples);
}

static HF_ALWAYS_INLINE hf_error *play_allocation(hf_memtrace_stream *stream, hf_cursor *cursor, unsigned kind,
                                                  uint64_t time)
{
    hf_allocation *allocation = &stream->allocation;
    bool is_short = kind > HF_MEMTRACE_SHORT && kind <= HF_MEMTRACE_SHORT + HF_MEMTRACE_MAX_SHORT_WORDS;
    if (is_short) {
        allocation->words = kind - HF_MEMTRACE_SHORT;
        allocation->samples = 1;
        allocation->heap = HF_HEAP_MINOR;
    } else if (kind == HF_MEMTRACE_ALLOCATION) {
        HF_TRY(read_long_form(stream->playback, cursor, allocation));
    } else {
        hf_cursor_fail(cursor, "an event is of an unknown or misplaced kind");
    }
    if (HF_UNLIKELY(stream->next_id == stream->header.end_id))
        hf_cursor_fail(cursor, "a packet has more allocations than it declares");

    uint64_t prefix = read_number(cursor);
    unsigned codewords = is_short ? hf_cursor_u8(cursor) : hf_cursor_u16(cursor);
    if (stream->decodes_stacks)
        HF_TRY(read_stack(stream, cursor, prefix, codewords));
    else
        skip_codewords(cursor, codewords);
    if (HF_UNLIKELY(cursor->problem))
        return NULL;

    allocation->time = time;
    allocation->id = stream->next_id++;
    stream->playback->last_domain = allocation->domain;
    const hf_sink *sink = stream->playback->sink;
    return sink->allocation ? sink->allocation(sink->context, allocation) : NULL;
}

static HF_ALWAYS_INLINE hf_error *play_event(hf_memtrace_stream *stream, hf_cursor *cursor, unsigned kind,
                                             uint64_t time)
{
    if (kind != HF_MEMTRACE_PROMOTION && kind != HF_MEMTRACE_COLLECTION)
        return play_allocation(stream, cursor, kind, time);

    const hf_sink *sink = stream->playback->sink;
    hf_error *(*deliver)(void *, const hf_block_event *) =
        kind == HF_MEMTRACE_PROMOTION ? sink->promotion : sink->collection;
    uint64_t distance = read_number(cursor);
    if (!deliver || HF_UNLIKELY(cursor->problem))
        return NULL;
    return deliver(sink->context, &(hf_block_event){.time = time, .id = stream->next_id - 1 - distance});
}

/* memtrace reads the wall clock, which can be set back. A time before its packet's first then decodes as one far in
 * the future, so of the times that have the event's low bits this takes the nearest to the event before. */
static uint64_t time_outside_packet(const hf_memtrace_stream *stream, uint32_t word)
{
    uint64_t ahead = (word - stream->clock) & HF_MEMTRACE_TIME_MASK;
    uint64_t behind = HF_MEMTRACE_TIME_MASK + 1 - ahead;
    if (ahead <= behind)
        return stream->clock + ahead;
    return stream->clock > behind ? stream->clock - behind : 0;
}

static void warn_of_clock(hf_memtrace_stream *stream, uint64_t offset)
{
    const hf_source *source = stream->playback->trace->source;
    if (!stream->playback->warned_of_clock)
        hf_warn(source->warnings,
                "%s: the clock goes backwards at byte %" PRIu64 "; all events are kept, and time stands still until "
                "it has caught up",
                source->name, offset);
    stream->playback->warned_of_clock = true;
}

/* Plays the open packet's events from before `end_time`. If one is left, `*next_time_out` is its time. */
static hf_error *play_packet(hf_memtrace_stream *stream, uint64_t end_time, uint64_t *next_time_out)
{
    hf_memtrace_playback *playback = stream->playback;
    uint64_t start_time = playback->trace->start_time;
    hf_cursor cursor = stream->cursor;
    while (hf_cursor_remaining(&cursor) > 0) {
        const uint8_t *event = cursor.next;
        uint32_t word = hf_cursor_u32(&cursor);
        uint64_t time = hf_memtrace_event_time(&stream->header, word);
        if (HF_UNLIKELY(time > stream->header.last_time))
            time = time_outside_packet(stream, word);
        if (HF_UNLIKELY(cursor.problem))
            break;
        if (HF_UNLIKELY(time >= end_time)) {
            cursor.next = event;
            *next_time_out = time;
            break;
        }

        stream->clock = time;
        if (HF_UNLIKELY(time < playback->latest_time))
            warn_of_clock(stream, hf_cursor_offset(&cursor) - sizeof word);
        else
            playback->latest_time = time;
        HF_TRY(play_event(stream, &cursor, word >> HF_MEMTRACE_TIME_BITS, (playback->latest_time - start_time) * 1000));
    }
    stream->cursor = cursor;
    return NULL;
}

static bool cache_matches(const hf_memtrace_stream *stream)
{
    const hf_memtrace_header *header = &stream->header;
    return header->check_bucket >= HF_MEMTRACE_BUCKETS || (stream->next[header->check_bucket] == header->check_next &&
                                                           stream->codes[header->check_bucket] == header->check_code);
}

static hf_error *open_packet(hf_memtrace_stream *stream)
{
    const hf_memtrace_packet *packet = &stream->packets->items[stream->next_packet++];
    HF_TRY(hf_memtrace_packet_load(stream->playback->trace->input, packet, &stream->storage, &stream->header,
                                   &stream->cursor));
    stream->packet_offset = packet->offset;
    stream->next_id = stream->header.first_id;
    stream->clock = stream->header.first_time;
    if (packet->follows_loss)
        give_up_stacks(stream);
    if (stream->decodes_stacks && !cache_matches(stream))
        warn_of_damage(stream, "the backtrace cache differs from the writer's", packet->offset, "");
    return hf_profile_count_samples(&stream->playback->trace->source->profile,
                                    stream->header.end_id - stream->header.first_id, &stream->playback->samples);
}

static void close_packet(hf_memtrace_stream *stream)
{
    if (stream->next_id != stream->header.end_id)
        hf_cursor_fail(&stream->cursor, "a packet has fewer allocations than it declares");
    if (stream->cursor.problem)
        warn_of_damage(stream, stream->cursor.problem, stream->cursor.problem_offset,
                       "the rest of its packet is lost, and ");
}

hf_error *hf_memtrace_stream_play(hf_memtrace_stream *stream, hf_memtrace_turn limit, hf_memtrace_turn *next_out)
{
    for (;;) {
        bool wins_ties = stream->packet_offset < limit.offset && limit.time != UINT64_MAX;
        HF_TRY(play_packet(stream, limit.time + wins_ties, &next_out->time));
        next_out->offset = stream->packet_offset;
        if (hf_cursor_remaining(&stream->cursor) > 0)
            return NULL;

        close_packet(stream);
        if (stream->next_packet == stream->packets->count) {
            *next_out = HF_MEMTRACE_NEVER;
            return NULL;
        }
        HF_TRY(open_packet(stream));
    }
}
