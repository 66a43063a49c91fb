#include "native/ledger.h"

#include <pthread.h>
#include <string.h>

#include "base/compiler.h"
#include "native/block_table.h"
#include "native/pages.h"

enum {
    CROWDED_BYTES = 128 << 10,
    FIRST_QUEUE_BYTES = 512 << 10, /* more than any event */
    MAX_QUEUE_BYTES = 64 << 20,    /* for allocations; ends may pass it */
};

typedef struct {
    uint8_t *bytes;
    size_t capacity;
    _Atomic size_t length;
    _Atomic size_t most; /* that it has held */
} queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static queue queues[2]; /* one fills while the other is drained */
static queue *_Atomic filling = queues;
static uint64_t next_id = 1;
static uint64_t first_own_id = 1;
static bool has_lost;

static size_t size_of(size_t depth)
{
    return sizeof(hf_native_event) + depth * sizeof(uintptr_t);
}

static bool make_room(size_t bytes)
{
    queue *events = filling;
    if (events->length + bytes <= events->capacity)
        return true;
    size_t capacity = HF_MAX(2 * events->capacity, (size_t)FIRST_QUEUE_BYTES);
    uint8_t *grown = hf_pages_resize(events->bytes, events->capacity, capacity);
    if (!grown)
        return false;
    events->bytes = grown;
    events->capacity = capacity;
    return true;
}

static hf_native_event *push(hf_native_block block, size_t depth)
{
    queue *events = filling;
    hf_native_event *event = (hf_native_event *)(void *)(events->bytes + events->length);
    *event = (hf_native_event){hf_monotonic_ns(), block.id, block.bytes, block.samples, depth};
    events->length += size_of(depth);
    return event;
}

static void end(hf_native_block block)
{
    if (block.id < first_own_id)
        return;
    if (make_room(size_of(0)))
        push((hf_native_block){.id = block.id}, 0);
    else
        has_lost = true;
}

void hf_ledger_begin(hf_native_block block, bool is_mapping, const uintptr_t *stack, size_t depth)
{
    pthread_mutex_lock(&lock);

    /* It was freed by a way that we do not see, such as an allocator's own interface. */
    hf_native_block earlier;
    if (!is_mapping && hf_block_table_take(block.address, &earlier))
        end(earlier);

    block.id = block.samples ? next_id : 0;
    bool has_room = !block.samples || (filling->length < MAX_QUEUE_BYTES && make_room(size_of(depth)));
    if (!has_room || !hf_block_table_add(block, is_mapping)) {
        has_lost = true;
    } else if (block.samples) {
        next_id++;
        memcpy(push(block, depth)->stack, stack, depth * sizeof *stack);
    }
    pthread_mutex_unlock(&lock);
}

bool hf_ledger_take(uintptr_t address, hf_native_block *block_out)
{
    pthread_mutex_lock(&lock);
    bool is_found = hf_block_table_take(address, block_out);
    pthread_mutex_unlock(&lock);
    return is_found;
}

bool hf_ledger_take_mapping(uintptr_t address, size_t bytes, hf_native_block *block_out)
{
    pthread_mutex_lock(&lock);
    bool is_found = hf_block_table_take_mapping(address, bytes, block_out);
    pthread_mutex_unlock(&lock);
    return is_found;
}

void hf_ledger_end(hf_native_block block)
{
    pthread_mutex_lock(&lock);
    end(block);
    pthread_mutex_unlock(&lock);
}

void hf_ledger_restore(hf_native_block block)
{
    pthread_mutex_lock(&lock);
    has_lost |= !hf_block_table_add(block, false);
    pthread_mutex_unlock(&lock);
}

bool hf_ledger_is_crowded(void)
{
    return filling->length >= CROWDED_BYTES;
}

bool hf_ledger_drain(void (*visit)(const hf_native_event *event))
{
    pthread_mutex_lock(&lock);
    queue *events = filling;
    filling = &queues[events == queues];
    bool has_lost_any = has_lost;
    has_lost = false;
    pthread_mutex_unlock(&lock);

    size_t length = events->length;
    for (size_t offset = 0; offset < length;) {
        const hf_native_event *event = (const hf_native_event *)(const void *)(events->bytes + offset);
        visit(event);
        offset += size_of(event->depth);
    }
    events->most = HF_MAX(events->most, length);
    events->length = 0;
    return has_lost_any;
}

uint64_t hf_ledger_memory(void)
{
    return queues[0].most + queues[1].most + hf_block_table_memory();
}

void hf_ledger_forked(void)
{
    if (pthread_mutex_trylock(&lock) != 0) {
        hf_block_table_repair();
        memset(queues, 0, sizeof queues);

        /* The interrupted turn may have put a block with this id in the table. */
        next_id++;
    }
    pthread_mutex_init(&lock, NULL);
    queues[0].length = 0;
    queues[1].length = 0;
    first_own_id = next_id;
    has_lost = false;
}
