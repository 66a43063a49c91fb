#include "native/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "core/random.h"
#include "core/session.h"
#include "native/callers.h"
#include "native/capture.h"
#include "native/ledger.h"
#include "native/loader.h"
#include "native/writer.h"
#include "recording/notice.h"
#include "recording/options.h"

enum {
    WRITE_INTERVAL_MS = 100,

    /* How often a thread asks again while nothing is sampled. */
    IDLE_WORDS = 1 << 14,
};

typedef struct {
    uint64_t random;
    bool has_gap; /* otherwise the countdown is not a drawn one */
    bool is_inside;
    bool is_in_ledger;
} thread_state;

typedef struct {
    int errno_value;
    int cancel_state;
} callers_state;

_Thread_local intptr_t hf_native_countdown;
static _Thread_local thread_state thread __attribute__((tls_model("initial-exec")));

static atomic_bool is_on;
static atomic_bool stands_by; /* it then draws no samples, but follows those that it has */
static pid_t sampled_process;
static uint64_t seed;
static _Atomic uint64_t thread_count;
static hf_native_sampler offered;

static bool is_sampled_process(void)
{
    return is_on && getpid() == sampled_process;
}

static callers_state go_inside(void)
{
    callers_state caller = {errno};
    thread.is_inside = true;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    return caller;
}

static void come_out(callers_state caller)
{
    pthread_setcancelstate(caller.cancel_state, NULL);
    thread.is_inside = false;
    errno = caller.errno_value;
}

static intptr_t draw_gap(void)
{
    if (!thread.random)
        thread.random = hf_random_mix(seed, thread_count++);
    thread.has_gap = true;
    return (intptr_t)hf_random_gap(&thread.random, offered.rate);
}

/* For a block that took the countdown to `countdown`. The words after its first sample get their fair share, rounded at
 * random, so a large block costs no more than a small one, and is measured better than the errors say. */
static uint64_t count_samples(intptr_t countdown, size_t bytes)
{
    if (!thread.has_gap)
        countdown = draw_gap() - (intptr_t)((bytes + sizeof(uintptr_t) - 1) / sizeof(uintptr_t));
    hf_native_countdown = countdown < 0 ? draw_gap() : countdown;
    if (countdown >= 0)
        return 0;
    return 1 + (uint64_t)((double)(-countdown - 1) * offered.rate + hf_random_fraction(&thread.random));
}

/* The allocations of the sampler itself must leave no trace in the countdown, or a seed would not repeat. */
static void write_queued(bool is_patient)
{
    intptr_t countdown = hf_native_countdown;
    hf_native_writer_flush(is_patient);
    hf_native_countdown = countdown;
    if (hf_native_writer_is_broken())
        is_on = false;
}

static void enter_block(hf_native_block block, bool is_mapping, hf_captured_stack stack)
{
    thread.is_in_ledger = true;
    hf_ledger_begin(block, is_mapping, stack.keys, stack.depth);
    thread.is_in_ledger = false;
}

static void record(hf_native_block block, bool is_mapping, uintptr_t caller)
{
    uintptr_t fallback[2] = {caller};
    if (hf_callers_are_counted_elsewhere(fallback, 1))
        return;
    if (block.samples == 0) {
        enter_block(block, is_mapping, (hf_captured_stack){0});
        return;
    }
    intptr_t countdown = hf_native_countdown;
    hf_captured_stack stack = hf_capture_stack(fallback);
    hf_native_countdown = countdown;
    if (!hf_callers_are_counted_elsewhere(stack.keys, stack.depth))
        enter_block(block, is_mapping, stack);
    hf_capture_release(stack);
}

void *hf_native_allocated(void *block, size_t bytes, uintptr_t caller)
{
    if (thread.is_inside || thread.is_in_ledger || stands_by || !is_sampled_process()) {
        thread.has_gap &= thread.is_inside;
        hf_native_countdown = is_on && !stands_by ? 0 : IDLE_WORDS;
        return block;
    }

    callers_state state = go_inside();
    uint64_t samples = count_samples(hf_native_countdown, bytes);
    if (block && samples > 0)
        record((hf_native_block){(uintptr_t)block, bytes, samples}, false, caller);
    if (hf_ledger_is_crowded())
        write_queued(false);
    come_out(state);
    return block;
}

bool hf_native_take(const void *address, hf_native_block *block_out)
{
    if (!hf_block_table_may_have((uintptr_t)address) || thread.is_in_ledger || !is_sampled_process())
        return false;
    thread.is_in_ledger = true;
    bool is_taken = hf_ledger_take((uintptr_t)address, block_out);
    thread.is_in_ledger = false;
    return is_taken;
}

void hf_native_settle(hf_native_block block, bool is_freed)
{
    int kept = errno;
    thread.is_in_ledger = true;
    (is_freed ? hf_ledger_end : hf_ledger_restore)(block);
    thread.is_in_ledger = false;
    errno = kept;
}

void hf_native_end(const void *address)
{
    hf_native_block block;
    if (hf_native_take(address, &block))
        hf_native_settle(block, true);
}

static bool follows_mappings(uintptr_t caller)
{
    return is_on && !thread.is_inside && !thread.is_in_ledger && !hf_callers_maps_for_itself(caller) &&
           is_sampled_process();
}

static size_t whole_pages(size_t bytes)
{
    size_t page_bytes = (size_t)getpagesize();
    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

/* Nothing is written from here: a signal handler may map memory while its thread is in malloc. */
static void record_mapping(uintptr_t start, uintptr_t end, uintptr_t caller)
{
    if (start >= end)
        return;
    uint64_t samples =
        !stands_by && hf_native_is_due(end - start) ? count_samples(hf_native_countdown, end - start) : 0;
    record((hf_native_block){start, end - start, samples}, true, caller);
}

void hf_native_mapped(const void *address, size_t bytes, uintptr_t caller)
{
    if (!follows_mappings(caller))
        return;
    callers_state state = go_inside();
    record_mapping((uintptr_t)address, (uintptr_t)address + whole_pages(bytes), caller);
    come_out(state);
}

static bool end_one_mapping(uintptr_t start, size_t bytes, hf_native_block *mapping_out)
{
    thread.is_in_ledger = true;
    bool is_found = hf_ledger_take_mapping(start, bytes, mapping_out);
    if (is_found)
        hf_ledger_end(*mapping_out);
    thread.is_in_ledger = false;
    return is_found;
}

bool hf_native_before_unmap(const void *address, size_t bytes, uintptr_t caller)
{
    uintptr_t start = (uintptr_t)address;
    uintptr_t end = start + whole_pages(bytes);
    if (start != whole_pages(start) || end <= start || end > INTPTR_MAX || !follows_mappings(caller))
        return false;

    callers_state state = go_inside();
    bool has_found = false;
    for (hf_native_block mapping; start < end && end_one_mapping(start, end - start, &mapping);) {
        has_found = true;
        record_mapping(mapping.address, start, caller);
        record_mapping(end, mapping.address + mapping.bytes, caller);
        if (mapping.address <= start)
            start = mapping.address + mapping.bytes;
    }
    come_out(state);
    return has_found;
}

static void flush(void)
{
    if (thread.is_inside || thread.is_in_ledger || !is_sampled_process())
        return;
    callers_state state = go_inside();
    write_queued(true);
    come_out(state);
}

/* Its frames are named while it is still there. */
int hf_native_unload(int (*close)(void *library), void *library)
{
    if (!is_sampled_process())
        return close(library);
    int kept = errno;
    hf_loader_begin_unloading();
    errno = kept;
    flush();
    int result = close(library);
    flush();
    hf_loader_end_unloading();
    return result;
}

bool hf_native_sees(void (*attempt)(const void *context), const void *context)
{
    hf_native_countdown = INTPTR_MAX;
    attempt(context);
    bool is_seen = hf_native_countdown != INTPTR_MAX;
    hf_native_countdown = 0;
    return is_seen;
}

/* The thread stays inside for good, since it also takes the platform's lock between ticks. */
static void tick(void)
{
    thread.is_inside = true;
    if (is_on)
        write_queued(false);
}

static void start_ticker(void)
{
    if (!hf_platform_start_ticker(tick, WRITE_INTERVAL_MS))
        hf_notice("cannot start a thread; if the program is killed, its last samples of C's memory will be missing");
}

static void in_forked_child(void)
{
    if (!is_on)
        return;
    callers_state state = go_inside();
    hf_ledger_forked();
    hf_capture_forked();
    is_on = hf_loader_forked();
    if (is_on)
        start_ticker();
    else
        hf_notice(
            "C's memory is not sampled in a fork that cannot start a thread, or was made during another's dlopen");

    sampled_process = getpid();
    seed = hf_random_mix(seed, hf_platform_fork_count());
    thread_count = 0;
    thread.random = 0;
    thread.has_gap = false;
    hf_native_countdown = 0;
    come_out(state);
}

static uint64_t choose_seed(void)
{
    const char *text = hf_recorder_variable(HF_VARIABLE_SEED);
    uint64_t fixed = 0;
    hf_error *error = text ? hf_parse_seed(text, &fixed) : NULL;
    bool is_fixed = text && !error;
    hf_error_destroy(error);
    return is_fixed ? hf_random_mix(~fixed, hf_random_place_in_run("native")) : hf_unique_number();
}

static uint64_t own_bytes(void)
{
    return hf_ledger_memory() + hf_capture_memory() + hf_native_writer_memory();
}

HF_EXPORTED const hf_native_sampler *holdfast_native_sampler(void);

const hf_native_sampler *holdfast_native_sampler(void)
{
    return is_on ? &offered : NULL;
}

/* For core/standby.c. */
HF_EXPORTED void holdfast_native_switch(bool samples);

void holdfast_native_switch(bool samples)
{
    stands_by = !samples;
}

hf_error *hf_native_prepare(uintptr_t allocator)
{
    if (!hf_platform_find_function("gnu_get_libc_version") || !hf_capture_init())
        return hf_error_create(HF_ERROR_UNRECOGNISED, "the program's C library is not glibc");
    hf_loader_hold(NULL, false);
    hf_callers_init(allocator);
    return NULL;
}

hf_error *hf_native_start(const char *path)
{
    offered = (hf_native_sampler){hf_recorder_native_rate(), hf_block_table_each, own_bytes, flush};
    seed = choose_seed();
    stands_by = hf_recorder_switch(HF_VARIABLE_STANDBY);
    HF_TRY(hf_native_writer_start(path, offered.rate));
    hf_platform_on_fork(in_forked_child);
    hf_loader_init();
    start_ticker();
    sampled_process = getpid();
    hf_native_countdown = 0;
    is_on = true;
    return NULL;
}

void hf_native_stop(void)
{
    if (thread.is_inside || thread.is_in_ledger || !is_sampled_process())
        return;
    callers_state state = go_inside();
    write_queued(true);
    is_on = false;
    hf_session_stop();
    come_out(state);
}
