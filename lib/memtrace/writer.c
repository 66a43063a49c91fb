/* Two packets are open at once: one of events, and one of the locations that they use first, which is written ahead
 * of it. A key's code is a small number, so the trace shows no addresses and each location is defined once. */
#include "memtrace/writer.h"

#include "memtrace/layout.h"
#include "memtrace/location_writer.h"
#include "model/events.h"

enum {
    VERSION = 2,
    EVENT_BYTES = 40,    /* at most, but for codewords and frames */
    CODEWORD_BYTES = 10, /* at most */
    MAX_RUN = 255,
};

/* The key of a bucket that was never filled. */
#define NO_KEY (HF_ELIDED_KEY - 1)

typedef struct {
    uint16_t bucket;
    uint16_t next;
    uint64_t code;
} cache_check;

typedef struct {
    size_t length; /* of the events, which start after room for the header */
    uint8_t bytes[HF_MEMTRACE_MAX_PACKET_BYTES];
} packet;

typedef struct {
    uintptr_t key;
    uint32_t last_use; /* the low bits of an id */
    uint16_t next;
} cache_entry;

struct hf_memtrace_writer {
    hf_memtrace_output output;
    uint64_t pid;
    bool failed;
    uint64_t time;
    uint64_t next_id;

    /* Of the open packet of events. */
    uint64_t first_time;
    uint64_t first_id;
    cache_check check;

    hf_map external_blocks; /* the set of the ids of those that are live */
    hf_map codes;           /* by key */
    hf_location_writer location_writer;
    size_t last_bucket;
    size_t depth;
    uintptr_t stack[HF_MEMTRACE_MAX_WRITTEN_DEPTH]; /* the last allocation's, outermost first */
    cache_entry cache[HF_MEMTRACE_BUCKETS];
    packet locations;
    packet events;
};

static uint8_t *packet_end(packet *open)
{
    return open->bytes + HF_MEMTRACE_HEADER_BYTES + open->length;
}

static void packet_extend_to(packet *open, const uint8_t *end)
{
    open->length = (size_t)(end - open->bytes) - HF_MEMTRACE_HEADER_BYTES;
}

static bool packet_has_room(const packet *open, size_t length)
{
    return HF_MEMTRACE_HEADER_BYTES + open->length + length <= HF_MEMTRACE_MAX_PACKET_BYTES;
}

/* Any other packet than that of the events takes no time and no ids. */
static void write_packet(hf_memtrace_writer *writer, packet *open)
{
    if (open->length == 0 || writer->failed)
        return;
    bool has_events = open == &writer->events;
    cache_check check = has_events ? writer->check : (cache_check){.bucket = HF_MEMTRACE_NO_CHECK};
    size_t size = HF_MEMTRACE_HEADER_BYTES + open->length;

    uint8_t *bytes = hf_store_u32(open->bytes, HF_MEMTRACE_MAGIC);
    bytes = hf_store_u32(bytes, (uint32_t)size * 8);
    bytes = hf_store_u64(bytes, writer->first_time);
    bytes = hf_store_u64(bytes, has_events ? writer->time : writer->first_time);
    bytes = hf_store_u32(bytes, 0);
    bytes = hf_store_u16(bytes, VERSION);
    bytes = hf_store_u64(bytes, writer->pid);
    bytes = hf_store_u16(bytes, check.bucket);
    bytes = hf_store_u16(bytes, check.next);
    bytes = hf_store_u64(bytes, check.code);
    bytes = hf_store_u64(bytes, writer->first_id);
    hf_store_u64(bytes, has_events ? writer->next_id : writer->first_id);

    writer->failed = !writer->output.append(writer->output.context, open->bytes, size);
    open->length = 0;
}

void hf_memtrace_writer_flush(hf_memtrace_writer *writer)
{
    write_packet(writer, &writer->locations);
    write_packet(writer, &writer->events);
}

bool hf_memtrace_writer_failed(const hf_memtrace_writer *writer)
{
    return writer->failed;
}

static uint8_t *store_event_start(uint8_t *bytes, unsigned kind, uint64_t time)
{
    return hf_store_u32(bytes, (uint32_t)kind << HF_MEMTRACE_TIME_BITS | (uint32_t)(time & HF_MEMTRACE_TIME_MASK));
}

static uint8_t *store_number(uint8_t *bytes, uint64_t number)
{
    if (number < HF_MEMTRACE_U16_FOLLOWS) {
        *bytes = (uint8_t)number;
        return bytes + 1;
    }
    if (number <= UINT16_MAX) {
        *bytes = HF_MEMTRACE_U16_FOLLOWS;
        return hf_store_u16(bytes + 1, (uint16_t)number);
    }
    if (number <= INT32_MAX) {
        *bytes = HF_MEMTRACE_I32_FOLLOWS;
        return hf_store_u32(bytes + 1, (uint32_t)number);
    }
    *bytes = HF_MEMTRACE_I64_FOLLOWS;
    return hf_store_u64(bytes + 1, number);
}

static void write_info(hf_memtrace_writer *writer, const hf_process_description *process)
{
    uint64_t rate_bits;
    memcpy(&rate_bits, &process->sample_rate, sizeof rate_bits);

    uint8_t *bytes = store_event_start(packet_end(&writer->locations), HF_MEMTRACE_INFO, writer->first_time);
    bytes = hf_store_u64(bytes, rate_bits);
    *bytes++ = (uint8_t)process->word_size;
    bytes = hf_memtrace_store_text(bytes, process->executable);
    bytes = hf_memtrace_store_text(bytes, process->host);
    bytes = hf_memtrace_store_text(bytes, process->gc_settings);
    bytes = hf_store_u64(bytes, process->pid);
    packet_extend_to(&writer->locations, hf_memtrace_store_text(bytes, process->context));
    write_packet(writer, &writer->locations);
}

hf_memtrace_writer *hf_memtrace_writer_create(hf_memtrace_output output, hf_code_resolver resolver,
                                              const hf_process_description *process)
{
    hf_memtrace_writer *writer = hf_new(hf_memtrace_writer);
    if (!writer)
        return NULL;
    writer->output = output;
    writer->location_writer.resolver = resolver;
    writer->pid = process->pid;
    writer->time = process->unix_ns / 1000;
    writer->first_time = writer->time;
    for (size_t bucket = 0; bucket < HF_MEMTRACE_BUCKETS; bucket++)
        writer->cache[bucket].key = NO_KEY;
    write_info(writer, process);
    return writer;
}

void hf_memtrace_writer_destroy(hf_memtrace_writer *writer)
{
    if (!writer)
        return;
    hf_map_deinit(&writer->external_blocks);
    hf_map_deinit(&writer->codes);
    hf_location_writer_deinit(&writer->location_writer);
    hf_free(writer);
}

static void open_packet(hf_memtrace_writer *writer, uint64_t time)
{
    hf_memtrace_writer_flush(writer);
    writer->first_time = time;
    writer->first_id = writer->next_id;

    const cache_entry *entry = &writer->cache[writer->last_bucket];
    const uint64_t *code = hf_map_find(&writer->codes, entry->key);
    writer->check = (cache_check){(uint16_t)writer->last_bucket, entry->next, code ? *code : 0};
}

/* Returns where the event's body goes, or NULL after a failure. */
static uint8_t *begin_event(hf_memtrace_writer *writer, unsigned kind, uint64_t time, size_t new_slots)
{
    time = HF_MAX(time, writer->time);
    if (writer->events.length == 0 || time - writer->first_time > HF_MEMTRACE_TIME_MASK ||
        !packet_has_room(&writer->events, EVENT_BYTES + new_slots * CODEWORD_BYTES))
        open_packet(writer, time);
    writer->time = time;
    return writer->failed ? NULL : store_event_start(packet_end(&writer->events), kind, time);
}

static void define_code(hf_memtrace_writer *writer, uintptr_t key, uint64_t code)
{
    if (!packet_has_room(&writer->locations, EVENT_BYTES + HF_MEMTRACE_MAX_LOCATION_BYTES))
        write_packet(writer, &writer->locations);
    if (writer->failed)
        return;
    uint8_t *bytes = store_event_start(packet_end(&writer->locations), HF_MEMTRACE_LOCATION, writer->first_time);
    bytes = hf_location_writer_store(&writer->location_writer, hf_store_u64(bytes, code), key);
    if (bytes)
        packet_extend_to(&writer->locations, bytes);
    else
        writer->failed = true;
}

static uint64_t code_of(hf_memtrace_writer *writer, uintptr_t key)
{
    uint64_t *code = hf_map_slot(&writer->codes, key);
    if (!code) {
        writer->failed = true;
        return 0;
    }
    if (*code == 0) {
        *code = writer->codes.count;
        define_code(writer, key, *code);
    }
    return *code;
}

/* A key lives in one of two neighbouring buckets: this is the one that has it, or else the longer unused. */
static size_t bucket_for(const hf_memtrace_writer *writer, uintptr_t key)
{
    size_t first = (size_t)(hf_hash_u64(key) % HF_MEMTRACE_BUCKETS);
    size_t second = first ^ 1;
    if (writer->cache[first].key == key)
        return first;
    if (writer->cache[second].key == key)
        return second;
    return writer->cache[first].last_use <= writer->cache[second].last_use ? first : second;
}

static uint8_t *store_codeword(uint8_t *bytes, size_t bucket, unsigned tag)
{
    return hf_store_u16(bytes, (uint16_t)(bucket << HF_MEMTRACE_TAG_BITS | tag));
}

static uint8_t *store_hit(uint8_t *bytes, size_t bucket, unsigned predicted)
{
    if (predicted < HF_MEMTRACE_TAG_RUN)
        return store_codeword(bytes, bucket, predicted);
    bytes = store_codeword(bytes, bucket, HF_MEMTRACE_TAG_RUN);
    *bytes = (uint8_t)predicted;
    return bytes + 1;
}

/* Codes the stack from slot `shared` on. */
static uint8_t *store_backtrace(hf_memtrace_writer *writer, uint8_t *bytes, size_t shared, unsigned *codewords_out)
{
    cache_entry *cache = writer->cache;
    const uintptr_t *key = writer->stack + shared;
    const uintptr_t *end = writer->stack + writer->depth;
    size_t previous = 0;
    for (*codewords_out = 0; key < end; ++*codewords_out) {
        size_t bucket = bucket_for(writer, *key);
        cache[previous].next = (uint16_t)bucket;
        cache[bucket].last_use = (uint32_t)writer->next_id + 1;
        previous = bucket;
        if (cache[bucket].key != *key) {
            cache[bucket].key = *key;
            bytes = hf_store_u64(store_codeword(bytes, bucket, HF_MEMTRACE_TAG_MISS), code_of(writer, *key++));
            continue;
        }

        const uintptr_t *run = ++key;
        const uintptr_t *run_limit = end - run > MAX_RUN ? run + MAX_RUN : end;
        for (; key < run_limit && cache[cache[previous].next].key == *key; key++)
            previous = cache[previous].next;
        bytes = store_hit(bytes, bucket, (unsigned)(key - run));
    }
    writer->last_bucket = previous;
    return bytes;
}

uint64_t hf_memtrace_writer_allocation(hf_memtrace_writer *writer, uint64_t time, const hf_sampled_block *block)
{
    if (block->heap == HF_HEAP_EXTERNAL && !writer->failed && !hf_map_slot(&writer->external_blocks, writer->next_id))
        writer->failed = true;

    size_t shared = hf_stack_replace(writer->stack, &writer->depth, block->stack, block->depth,
                                     HF_MEMTRACE_MAX_WRITTEN_DEPTH, HF_MEMTRACE_MAX_WRITTEN_DEPTH / 2 - 1);
    size_t new_slots = writer->depth - shared;
    bool is_short = block->words >= 1 && block->words <= HF_MEMTRACE_MAX_SHORT_WORDS && block->samples == 1 &&
                    block->heap == HF_HEAP_MINOR && new_slots <= UINT8_MAX;
    unsigned kind = is_short ? HF_MEMTRACE_SHORT + (unsigned)block->words : HF_MEMTRACE_ALLOCATION;
    uint8_t *bytes = begin_event(writer, kind, time, new_slots);
    if (!bytes)
        return writer->next_id++;

    if (!is_short) {
        bytes = store_number(store_number(bytes, block->words), block->samples);
        *bytes++ = (uint8_t)block->heap;
    }
    uint8_t *count = store_number(bytes, shared);
    unsigned codewords;
    packet_extend_to(&writer->events, store_backtrace(writer, count + (is_short ? 1 : 2), shared, &codewords));
    if (is_short)
        *count = (uint8_t)codewords;
    else
        hf_store_u16(count, (uint16_t)codewords);
    return writer->next_id++;
}

static void write_block_event(hf_memtrace_writer *writer, unsigned kind, uint64_t time, uint64_t id)
{
    uint8_t *bytes = id < writer->next_id ? begin_event(writer, kind, time, 0) : NULL;
    if (bytes)
        packet_extend_to(&writer->events, store_number(bytes, writer->next_id - 1 - id));
}

void hf_memtrace_writer_promotion(hf_memtrace_writer *writer, uint64_t time, uint64_t id)
{
    if (!hf_map_find(&writer->external_blocks, id))
        write_block_event(writer, HF_MEMTRACE_PROMOTION, time, id);
}

void hf_memtrace_writer_collection(hf_memtrace_writer *writer, uint64_t time, uint64_t id)
{
    if (writer->external_blocks.count > 0)
        hf_map_remove(&writer->external_blocks, id, NULL);
    write_block_event(writer, HF_MEMTRACE_COLLECTION, time, id);
}
