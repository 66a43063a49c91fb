#include "cpu/sample_queue.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "os/os.h"

/* A buffer that was well filled grows. A program with limited address space starts with less. */
enum {
    FIRST_BYTES = 8 << 20,
    FIRST_BYTES_UNDER_A_LIMIT = 512 << 10,
    MAX_BYTES = 64 << 20,
    GROWTH = 4,
};

typedef struct {
    uint8_t *bytes;
    size_t capacity;
    atomic_size_t used;
    atomic_uint writers;
} buffer;

static buffer buffers[2];
static atomic_uint filling;
static atomic_uint_fast64_t lost;

/* The buffer stays as it is if there is no room. */
static void enlarge(buffer *empty, size_t capacity)
{
    void *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return;
    if (empty->bytes)
        munmap(empty->bytes, empty->capacity);
    empty->bytes = bytes;
    empty->capacity = capacity;
}

bool hf_sample_queue_init(void)
{
    bool is_limited = hf_process_limit(HF_LIMIT_ADDRESS_SPACE) != UINT64_MAX;
    for (buffer *each = buffers; each < buffers + 2; each++) {
        if (!each->bytes)
            enlarge(each, is_limited ? FIRST_BYTES_UNDER_A_LIMIT : FIRST_BYTES);
        if (!each->bytes)
            return false;
        each->used = 0;
        each->writers = 0;
    }
    lost = 0;
    return true;
}

static size_t size_of(const hf_queued_sample *sample)
{
    return sizeof *sample + sample->depth * sizeof(uintptr_t);
}

/* A writer that announces itself after the buffers were swapped tries again, as the drain may have missed it. */
static buffer *enter(void)
{
    for (;;) {
        unsigned index = filling;
        buffers[index].writers++;
        if (filling == index)
            return &buffers[index];
        buffers[index].writers--;
    }
}

void hf_sample_queue_push(const hf_queued_sample *sample, const uintptr_t *keys)
{
    buffer *target = enter();
    size_t size = size_of(sample);
    size_t offset = target->used;
    while (offset + size <= target->capacity && !atomic_compare_exchange_weak(&target->used, &offset, offset + size))
        continue;
    if (offset + size <= target->capacity) {
        memcpy(target->bytes + offset, sample, sizeof *sample);
        memcpy(target->bytes + offset + sizeof *sample, keys, size - sizeof *sample);
    } else {
        lost += sample->samples;
    }
    target->writers--;
}

uint64_t hf_sample_queue_drain(void (*visit)(const hf_queued_sample *sample, uintptr_t *keys))
{
    buffer *full = &buffers[atomic_fetch_xor(&filling, 1)];
    while (full->writers)
        sched_yield();
    for (size_t offset = 0; offset < full->used;) {
        hf_queued_sample *sample = (void *)(full->bytes + offset);
        offset += size_of(sample);
        visit(sample, (uintptr_t *)(sample + 1));
    }
    if (full->used > full->capacity / GROWTH && full->capacity < MAX_BYTES)
        enlarge(full, HF_MIN(full->capacity * GROWTH, (size_t)MAX_BYTES));
    full->used = 0;
    return atomic_exchange(&lost, 0);
}
