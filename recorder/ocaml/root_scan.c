#include "ocaml/snapshot.h"

#include "ocaml/domain_samples.h"
#include "ocaml/host.h"
#include "ocaml/sampled_buffers.h"
#include "ocaml/stack_ends.h"
#include "ocaml/stripped_symbols.h"

typedef struct {
    hf_ocaml_program *program;
    hf_error *error;
    uintptr_t previous_slot;
    uintptr_t running_thread;
    hf_map own_slots; /* in our Memprof entries, which hold stacks until their callbacks run */
} root_scan;

/* The runtime gives no context with registered names. The world is stopped, so there is one scan at most. */
static root_scan *naming;

/* The threads library reports two fields of each thread's record, starting with the running thread's. */
static void on_thread_root(void *context, hf_value root, volatile hf_value *slot)
{
    (void)root;
    root_scan *scan = context;
    uintptr_t record = scan->previous_slot;
    if (!scan->running_thread && record && (uintptr_t)slot == record + hf_host.runtime.layout.at.thread_last_exn)
        scan->running_thread = record;
    scan->previous_slot = (uintptr_t)slot;
}

/* A value is reported only once its finaliser is due, and lies right after the function. */
static void on_finaliser_root(void *context, hf_value root, volatile hf_value *slot)
{
    root_scan *scan = context;
    bool is_value = (uintptr_t)slot == scan->previous_slot + HF_WORD_BYTES;
    hf_u64_vector *values = is_value ? &scan->program->finalising_values : &scan->program->finaliser_functions;
    if (!scan->error)
        scan->error = hf_vector_push(values, (uintptr_t)root);
    scan->previous_slot = (uintptr_t)slot;
}

static void on_own_root(void *context, hf_value root, volatile hf_value *slot)
{
    root_scan *scan = context;
    if (!scan->error && !(root & 1))
        scan->error = hf_map_put(&scan->own_slots, (uintptr_t)slot, 1);
}

static void on_other_root(void *context, hf_value root, volatile hf_value *slot)
{
    root_scan *scan = context;
    if (!scan->error && !(root & 1) && !hf_map_find(&scan->own_slots, (uintptr_t)slot))
        scan->error = hf_vector_push(&scan->program->other_roots, (uintptr_t)root);
}

/* The first argument should be the root, but is its value in OCaml 5. */
static void on_registered_name(const void *unused, const char *name)
{
    (void)unused;
    uintptr_t slot = (uintptr_t)name - HF_NAMED_VALUE_NAME * (uintptr_t)HF_WORD_BYTES;
    if (!naming->error)
        naming->error = hf_map_put(&naming->program->registered_names, slot, (uintptr_t)name);
}

typedef struct {
    const hf_stopped_world *world;
    hf_ocaml_sample_visitor visit;
    void *walker;
} sample_scan;

/* Until the callback of its allocation runs, an entry's user data is its stack: an array, or in OCaml 5 perhaps a
 * tagged pointer to memory from malloc. */
static bool find_pending_stack(const volatile hf_value *slot, hf_ocaml_sample *sample)
{
    const hf_ocaml_layout *layout = &hf_host.runtime.layout;
    uintptr_t user_data = (uintptr_t)*slot;
    const uintptr_t *words = (const uintptr_t *)(user_data & ~(uintptr_t)1);
    if (layout->has_domains && hf_domain_sample_has_flag(slot, layout->at.sample_allocation_reported))
        return false;
    if (!(user_data & 1)) {
        sample->stack = words;
        sample->depth = words[-1] >> HF_HEADER_SIZE_SHIFT;
    } else if (words && layout->has_domains) {
        sample->stack = words + HF_STASHED_STACK_ENTRIES;
        sample->depth = words[HF_STASHED_STACK_DEPTH];
    }
    sample->is_cut = sample->depth == hf_stack_ends_inner_depth();
    return sample->stack != NULL;
}

static void on_sample(void *context, volatile hf_value *slot)
{
    const sample_scan *scan = context;
    const hf_ocaml_offsets *at = &hf_host.runtime.layout.at;
    hf_address_space own = {0};
    hf_ocaml_sample sample = {
        .block = hf_space_word(&own, (uintptr_t)slot + (uintptr_t)at->sample_block),
        .words = hf_space_word(&own, (uintptr_t)slot + (uintptr_t)at->sample_words),
        .count = hf_space_word(&own, (uintptr_t)slot + (uintptr_t)at->sample_count),
    };
    if (find_pending_stack(slot, &sample)) {
        scan->visit(scan->walker, sample);
        return;
    }
    sample.id = hf_int_of_value(*slot);
    if (sample.id == 0 && sample.words == scan->world->pending.words)
        sample.id = scan->world->pending.id;
    if (*slot & 1 && sample.id > 0 && sample.id < scan->world->next_id && !hf_sampled_buffers_has(sample.id))
        scan->visit(scan->walker, sample);
}

static void each_sample(void *context, hf_ocaml_sample_visitor visit, void *walker)
{
    const hf_stopped_world *world = context;
    for (size_t index = 0; world->next_id && index < world->domain_count; index++)
        hf_host.collector->each_sample(world->domains[index], on_sample, &(sample_scan){world, visit, walker});
    if (world->next_id)
        hf_sampled_buffers_each(visit, walker);
}

static void on_unreachable_sample(void *context, uint64_t id)
{
    hf_id_set_add(&((const hf_stopped_world *)context)->unreachable, id);
}

static size_t allocated_bytes(void *context, uintptr_t address)
{
    (void)context;
    return hf_malloc_block_bytes(address);
}

static void each_range(void *unused, hf_range_visitor visit, void *context)
{
    (void)unused;
    hf_each_anonymous_range(visit, context);
}

static void on_c_block(void *context, const hf_native_block *block)
{
    root_scan *scan = context;
    if (!scan->error)
        scan->error =
            hf_vector_push(&scan->program->c_blocks, (hf_ocaml_c_block){block->address, block->bytes, block->id});
}

static hf_error *list_c_blocks(const hf_native_sampler *native, hf_ocaml_program *program)
{
    root_scan scan = {.program = program};
    program->c_rate = native->rate;
    native->each_block(on_c_block, &scan);
    return scan.error;
}

hf_error *hf_scan_roots(const hf_stopped_world *world, bool is_in_copy, hf_ocaml_program *program)
{
    const hf_collector *collector = hf_host.collector;
    program->runtime = &hf_host.runtime;
    program->each_sample = each_sample;
    program->unreachable_sample = on_unreachable_sample;
    program->allocated_bytes = allocated_bytes;
    program->context = (void *)world;

    /* In the program itself, threads that run C may unmap memory at any time. */
    program->each_range = is_in_copy ? each_range : NULL;
    if (world->native)
        HF_TRY(list_c_blocks(world->native, program));
    HF_TRY(hf_ocaml_load_own_symbols(&program->symbols));

    for (size_t index = 0; index < world->domain_count; index++) {
        root_scan threads = {0};
        collector->scan_threads(world->domains[index], on_thread_root, &threads);
        hf_ocaml_domain domain = {(uintptr_t)world->domains[index], threads.running_thread};
        HF_TRY(hf_vector_push(&program->domains, domain));
    }

    root_scan scan = {.program = program};
    collector->scan_finalisers(on_finaliser_root, &scan);
    naming = &scan;
    collector->each_registered_name(on_registered_name);
    naming = NULL;
    for (size_t index = 0; index < world->domain_count; index++) {
        collector->scan_memprof(world->domains[index], world->next_id ? on_own_root : on_other_root, &scan);
        collector->scan_all(world->domains[index], is_in_copy, on_other_root, &scan);
    }
    hf_map_deinit(&scan.own_slots);
    return scan.error;
}
