#include "ocaml/memprof.h"

#include "core/function_hook.h"
#include "model/events.h"
#include "ocaml/domain_samples.h"
#include "ocaml/ending_domains.h"
#include "ocaml/host.h"
#include "ocaml/interpreter.h"
#include "ocaml/memprof_switch.h"
#include "ocaml/random_streams.h"
#include "ocaml/sampled_buffers.h"
#include "ocaml/stack_ends.h"
#include "ocaml/timeline_events.h"

/* The fields of a Gc.Memprof.allocation. */
enum {
    FIELD_SAMPLES,
    FIELD_WORDS,
    FIELD_SOURCE,
    FIELD_CALLSTACK,
};

/* Guarded by the platform's lock. OCaml 5 goes on reporting the blocks of a stopped profile: their ids lie below
 * `first_id`. */
static struct {
    const hf_memprof_backend *backend;
    double rate;
    uint64_t first_id;
    uint64_t next_id;
    bool wants_safe_point;
    bool has_switched;
    hf_id_set unreachable; /* whose collections have been reported ahead of the runtime */
} sampler = {.first_id = 1, .next_id = 1};

static hf_function_hook start_hook;
static hf_function_hook stop_hook;
static hf_function_hook is_sampling_hook;

/* Without a back end the profile must be running, or the runtime would refuse to stop it. */
static bool should_draw(void)
{
    const hf_memprof_backend *backend = sampler.backend;
    return !backend || !backend->wants_samples || backend->wants_samples();
}

void hf_memprof_follow_wish(void)
{
    hf_platform_lock();
    bool is_ours = sampler.backend != NULL;
    sampler.has_switched |= is_ours;
    hf_platform_unlock();
    if (is_ours)
        hf_memprof_switch(should_draw);
}

static void evict(void)
{
    const hf_memprof_backend *backend = sampler.backend;
    if (!backend)
        return;
    backend->evicted();
    hf_memprof_stop(backend);
}

/* Gc.Memprof.start would raise an exception that the program does not expect, or end our profile without a word. */
static hf_value program_starts_memprof(hf_value rate, hf_value depth, hf_value tracker)
{
    hf_value arguments[] = {rate, depth, tracker};
    hf_host.keeping_roots(evict, arguments, HF_COUNT(arguments));
    hf_function_hook_remove(&start_hook);
    return hf_host.memprof_start(arguments[0], arguments[1], arguments[2]);
}

static hf_value program_stops_memprof(hf_value unit)
{
    evict();
    hf_function_hook_remove(&stop_hook);
    return hf_host.memprof_stop(unit);
}

/* A program that asks first would otherwise leave its own profiling off, or stop ours. */
static hf_value program_asks_if_sampling(hf_value unit)
{
    (void)unit;
    return hf_value_of_int(false);
}

static void set_backend(const hf_memprof_backend *backend, double rate)
{
    hf_platform_lock();
    sampler.rate = rate;
    sampler.backend = backend;
    sampler.first_id = sampler.next_id;
    sampler.wants_safe_point = false;
    sampler.has_switched = false;
    hf_platform_unlock();
}

const char *hf_memprof_start(double rate, const hf_memprof_backend *backend)
{
    evict();
    if (hf_host.memprof_is_sampling && hf_int_of_value(hf_host.memprof_is_sampling(hf_value_of_int(0))))
        return HF_MEMPROF_IS_TAKEN;
    hf_interpreter_prepare();
    hf_random_streams_prepare();
    set_backend(backend, rate);
    const char *obstacle = hf_host.start_memprof(rate, hf_stack_ends_inner_depth());
    if (obstacle) {
        set_backend(NULL, 0);
        return obstacle;
    }
    hf_random_streams_start(rate);
    hf_domain_samples_protect();
    hf_ending_domains_protect();
    hf_function_hook_install(&start_hook, (hf_function)hf_host.memprof_start, (hf_function)program_starts_memprof);
    hf_function_hook_install(&stop_hook, (hf_function)hf_host.memprof_stop, (hf_function)program_stops_memprof);
    hf_function_hook_install(&is_sampling_hook, (hf_function)hf_host.memprof_is_sampling,
                             (hf_function)program_asks_if_sampling);
    return NULL;
}

void hf_memprof_stop(const hf_memprof_backend *backend)
{
    hf_platform_lock();
    bool is_ours = sampler.backend == backend;
    if (is_ours)
        sampler.backend = NULL;
    hf_platform_unlock();
    if (!is_ours)
        return;

    hf_function_hook_remove(&start_hook);
    hf_function_hook_remove(&stop_hook);
    hf_function_hook_remove(&is_sampling_hook);
    if (sampler.has_switched)
        hf_memprof_switch(should_draw);
    hf_random_streams_stop();
    hf_host.stop_memprof();
}

uint64_t hf_memprof_next_id(void)
{
    return sampler.next_id;
}

void hf_memprof_request_safe_point(void)
{
    sampler.wants_safe_point = true;
}

void hf_memprof_catch_up(void)
{
    if (sampler.backend)
        hf_interpreter_without_actions(hf_host.run_memprof_callbacks);
}

void hf_memprof_collect(void)
{
    if (!sampler.backend)
        return;

    /* The cycle under way may have marked what has died since. */
    hf_timeline_mark_own_work(HF_TIMELINE_BEGIN, HF_OWN_SPAN_PREFIX "collection");
    hf_host.finish_major_cycle();
    hf_host.finish_major_cycle();
    hf_timeline_mark_own_work(HF_TIMELINE_END, HF_OWN_SPAN_PREFIX "collection");
    hf_interpreter_without_actions(hf_host.run_memprof_callbacks);
    hf_domain_samples_deliver(hf_memprof_on_collection);
}

static bool is_current(uint64_t id)
{
    return sampler.backend && id >= sampler.first_id && !hf_id_set_has(&sampler.unreachable, id);
}

static void report_collection(uint64_t id, bool from_major_heap)
{
    if (is_current(id))
        sampler.backend->collection(id, from_major_heap);
}

static HF_THREAD_LOCAL bool is_flushing;

void hf_memprof_expect_last_flush(void)
{
    is_flushing = true;
}

static bool is_channel_declared_again(const hf_sampled_block *block)
{
    return is_flushing && block->heap == HF_HEAP_EXTERNAL &&
           block->words == hf_host.runtime.layout.at.channel_bytes / sizeof(hf_value);
}

/* `array` is the Bigarray whose data was sampled, or 0. */
static uint64_t report(hf_sampled_block *block, hf_value raw_backtrace, uintptr_t array)
{
    if (HF_UNLIKELY(!should_draw())) {
        hf_memprof_follow_wish();
        return 0;
    }
    if (is_channel_declared_again(block))
        return 0;
    block->stack = (const uintptr_t *)raw_backtrace;
    block->depth = block->stack[-1] >> HF_HEADER_SIZE_SHIFT;
    if (hf_host.domain_id)
        block->domain = (unsigned)hf_int_of_value(hf_host.domain_id(hf_value_of_int(0)));

    hf_platform_lock();
    const hf_memprof_backend *backend = sampler.backend;
    uint64_t id = backend ? sampler.next_id++ : 0;
    hf_stack_ends_complete(block);
    hf_interpreter_correct_stack(block);
    if (backend)
        backend->allocation(id, block);
    if (backend && array)
        hf_sampled_buffers_follow(id, array, report_collection);
    bool wants_safe_point = backend && sampler.wants_safe_point;
    sampler.wants_safe_point = false;
    hf_platform_unlock();

    if (HF_UNLIKELY(wants_safe_point))
        backend->safe_point(id, block->words);
    return id;
}

uint64_t hf_memprof_on_allocation(intptr_t allocation, bool in_major_heap)
{
    const hf_value *fields = hf_value_fields(allocation);
    hf_sampled_block block = {
        .words = hf_int_of_value(fields[FIELD_WORDS]),
        .samples = hf_int_of_value(fields[FIELD_SAMPLES]),
        .heap = in_major_heap ? HF_HEAP_MAJOR : HF_HEAP_MINOR,
    };
    if (hf_int_of_value(fields[FIELD_SOURCE]) < HF_FIRST_OUTSIDE_SOURCE)
        return report(&block, fields[FIELD_CALLSTACK], 0);

    /* A back end that takes no snapshots reports just what Memprof does. */
    block.heap = HF_HEAP_EXTERNAL;
    hf_platform_lock();
    double rate = sampler.backend && sampler.backend->on_garbage ? sampler.rate : 0;
    hf_platform_unlock();
    uintptr_t array = rate > 0 ? hf_sampled_buffers_find(block.words, block.samples, 1 / rate) : 0;
    return report(&block, fields[FIELD_CALLSTACK], array);
}

uint64_t hf_memprof_on_external(intptr_t raw_backtrace, uint64_t words, uint64_t samples)
{
    hf_sampled_block block = {.words = words, .samples = samples, .heap = HF_HEAP_EXTERNAL};
    return report(&block, raw_backtrace, 0);
}

void hf_memprof_on_unreachable(hf_id_set ids, uint64_t time)
{
    for (uint64_t id = sampler.first_id; id < ids.limit; id++) {
        if (hf_id_set_has(&ids, id) && is_current(id))
            sampler.backend->on_garbage(id, time);
    }
    hf_id_set_destroy(&sampler.unreachable);
    sampler.unreachable = ids;
}

uint64_t hf_memprof_on_promotion(uint64_t id)
{
    hf_platform_lock();
    bool is_followed = is_current(id);
    if (is_followed)
        sampler.backend->promotion(id);
    hf_platform_unlock();
    return is_followed ? id : 0;
}

void hf_memprof_on_collection(uint64_t id, bool from_major_heap)
{
    hf_platform_lock();
    if (!hf_sampled_buffers_defer(id, from_major_heap))
        report_collection(id, from_major_heap);
    hf_platform_unlock();
}
