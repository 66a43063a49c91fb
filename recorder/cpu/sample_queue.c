#include "cpu/sample_queue.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUFFER_BYTES = 64 << 20
};

typedef struct {
    uint8_t *bytes;
    atomic_size_t used;
    atomic_uint writers;
} buffer;

static buffer buffers[2];
static atomic_uint filling;
static atomic_uint_fast64_t lost;

bool hf_sample_queue_init(void)
{
    for (buffer *each = buffers; each < buffers + 2; each++) {
        if (!each->bytes)
            each->bytes =
                mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (each->bytes == MAP_FAILED)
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
    while (offset + size <= BUFFER_BYTES && !atomic_compare_exchange_weak(&target->used, &offset, offset + size))
        continue;
    if (offset + size <= BUFFER_BYTES) {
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
    full->used = 0;
    return atomic_exchange(&lost, 0);
}
