/* Four threads use the structures that the samplers of CPU time and of C's memory share, while the main one drains
 * them. It prints how many samples and events arrived. With an argument it also has a race of its own. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "cpu/sample_queue.h"
#include "native/block_table.h"
#include "native/ledger.h"

enum {
    THREADS = 4,
    ROUNDS = 20000,
    ADDRESSES = 100,
};

static atomic_uint started;
static atomic_uint finished;
static bool races;
static volatile unsigned unguarded;
static uint64_t samples;
static uint64_t events;

static void *work(void *unused)
{
    uintptr_t first = (started++ + 1) * (uintptr_t)0x100000;
    for (uintptr_t round = 0; round < ROUNDS; round++) {
        uintptr_t address = first + round % ADDRESSES * 16;
        hf_native_block block;
        if (hf_block_table_is_near(address) && hf_block_table_may_have(address) && hf_ledger_take(address, &block))
            hf_ledger_end(block);
        hf_ledger_begin((hf_native_block){.address = address, .bytes = 16, .samples = 1}, false, &address, 1);
        hf_sample_queue_push(&(hf_queued_sample){.time = round, .samples = 1, .depth = 1}, &round);
        if (races)
            unguarded++;
    }
    finished++;
    return unused;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void count_sample(const hf_queued_sample *sample, uintptr_t *keys)
{
    samples += keys[0] == sample->time;
}

static void count_event(const hf_native_event *event)
{
    events += event->id != 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    races = argc > 1;
    if (!hf_sample_queue_init())
        return 1;
    pthread_t threads[THREADS];
    for (size_t index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, work, NULL);
    for (bool is_last = false; !is_last;) {
        is_last = finished == THREADS;
        hf_sample_queue_drain(count_sample);
        hf_ledger_drain(count_event);
    }
    for (size_t index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    printf("%llu %llu\n", (unsigned long long)samples, (unsigned long long)events);
    return 0;
}
