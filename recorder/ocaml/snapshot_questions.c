/* The runtime answers by calling a function with each root's value and address. OCaml 4 gives that function no context,
 * so the question under way is kept in a static variable; the world is stopped, so there is one at most. */
#include "snapshot_questions.h"

#include "core/process_copy.h"

typedef void action_4(uintptr_t value, const uintptr_t *slot);
typedef void action_5(void *context, uintptr_t value, const uintptr_t *slot);
typedef void scan_4(action_4 *action);
typedef void scan_all_4(action_4 *action, int with_globals);
typedef void scan_globals_5(action_5 *action, void *context);
typedef void scan_hook_5(action_5 *action, int flags, void *context, void *domain);
typedef void scan_all_5(action_5 *action, int flags, void *context, void *domain, int with_finalised_values);
typedef void scan_samples_5(action_5 *action, int flags, void *context, void *domain, bool with_blocks);
typedef void scan_names(void (*action)(const void *unused, const char *name));

enum {
    ONLY_YOUNG_VALUES = 1,

    /* The words of OCaml 5's struct heap_stats. */
    POOL_WORDS = 0,
    POOL_USED_WORDS = 2,
    LARGE_WORDS = 5,
    STATISTICS_ROOM = 32,
};

typedef struct {
    hf_error *(*answer)(uintptr_t value, uintptr_t slot);
    const hf_stopped_world *world;
    hf_ocaml_program *program;
    hf_error *error;
    uintptr_t previous_slot;
    uintptr_t running_thread;
    hf_ocaml_sample_visitor visit_sample;
    void *walker;
} question;

static question asked;

static void on_root_4(uintptr_t value, const uintptr_t *slot)
{
    if (!asked.error && asked.answer)
        asked.error = asked.answer(value, (uintptr_t)slot);
    asked.previous_slot = (uintptr_t)slot;
}

static void on_root_5(void *context, uintptr_t value, const uintptr_t *slot)
{
    (void)context;
    on_root_4(value, slot);
}

static uintptr_t word_at(uintptr_t address)
{
    return *(const uintptr_t *)address;
}

static void add_major_heap(hf_memory_sizes *memory, const intptr_t *statistics)
{
    memory->major_heap += (uint64_t)(statistics[POOL_WORDS] + statistics[LARGE_WORDS]) * HF_WORD_BYTES;
    memory->major_free += (uint64_t)(statistics[POOL_WORDS] - statistics[POOL_USED_WORDS]) * HF_WORD_BYTES;
}

void hf_stopped_world_prepare(hf_stopped_world *world)
{
    const hf_ocaml_runtime *runtime = world->runtime;
    world->memory = (hf_memory_sizes){.resident = world->moment.resident,
                                      .mapped_files = world->moment.mapped_files,
                                      .recorder = world->moment.recorder};
    if (runtime->layout.major < 5)
        return;

    intptr_t statistics[STATISTICS_ROOM] = {0};
    ((void (*)(intptr_t *))runtime->caml_accum_orphan_heap_stats)(statistics);
    add_major_heap(&world->memory, statistics);
    asked = (question){0};
    for (size_t index = 0; index < world->domain_count; index++) {
        uintptr_t heap = word_at((uintptr_t)world->domains[index] + runtime->layout.at.shared_heap);
        ((void (*)(uintptr_t, intptr_t *))runtime->caml_collect_heap_stats_sample)(heap, statistics);
        add_major_heap(&world->memory, statistics);

        /* Any scan adopts the entries of ended domains, and frees those of discarded profiles. */
        ((scan_samples_5 *)runtime->caml_memprof_scan_roots)(on_root_5, ONLY_YOUNG_VALUES, NULL, world->domains[index],
                                                             false);
    }
}

/* The threads library reports two fields of each thread's record, starting with the running thread's. Other libraries
 * may share its hook. */
static hf_error *answer_thread(uintptr_t value, uintptr_t slot)
{
    (void)value;
    uintptr_t record = asked.previous_slot;
    if (!asked.running_thread && record && slot == record + asked.world->runtime->layout.private_at->thread_last_exn)
        asked.running_thread = record;
    return NULL;
}

static uintptr_t running_thread(const hf_ocaml_runtime *runtime, void *domain)
{
    uintptr_t hook = word_at(runtime->caml_scan_roots_hook);
    asked.answer = answer_thread;
    asked.running_thread = 0;
    asked.previous_slot = 0;
    if (hook && runtime->layout.private_at && runtime->layout.major < 5)
        ((scan_4 *)hook)(on_root_4);
    else if (hook && runtime->layout.private_at)
        ((scan_hook_5 *)hook)(on_root_5, 0, NULL, domain);
    return asked.running_thread;
}

/* A value is reported only once its finaliser is due, and lies right after the function. */
static hf_error *answer_finaliser(uintptr_t value, uintptr_t slot)
{
    bool is_value = slot == asked.previous_slot + HF_WORD_BYTES;
    hf_u64_vector *values = is_value ? &asked.program->finalising_values : &asked.program->finaliser_functions;
    return hf_vector_push(values, value);
}

static hf_error *answer_other_root(uintptr_t value, uintptr_t slot)
{
    (void)slot;
    return value & 1 ? NULL : hf_vector_push(&asked.program->other_roots, value);
}

static void ask_for_other_roots(const hf_stopped_world *world)
{
    const hf_ocaml_runtime *runtime = world->runtime;
    asked.answer = answer_other_root;
    if (runtime->layout.major < 5) {
        ((scan_all_4 *)runtime->caml_do_roots)(on_root_4, 1);
        return;
    }
    for (size_t index = 0; index < world->domain_count; index++) {
        ((scan_all_5 *)runtime->caml_do_roots)(on_root_5, 0, NULL, world->domains[index], 0);
        ((scan_samples_5 *)runtime->caml_memprof_scan_roots)(on_root_5, 0, NULL, world->domains[index], false);
    }

    /* It takes a lock that a thread outside the runtime may have held when the copy was made. It adds only Dynlink's
     * modules, which symbols reveal on the systems that have copies. */
    if (!world->is_copy)
        ((scan_globals_5 *)runtime->caml_scan_global_roots)(on_root_5, NULL);
}

/* The name lies two words after the root. The first argument should be the root, but is its value in OCaml 5.3. */
static void on_registered_name(const void *unused, const char *name)
{
    (void)unused;
    uintptr_t slot = (uintptr_t)name - 2 * (uintptr_t)HF_WORD_BYTES;
    if (!asked.error)
        asked.error = hf_map_put(&asked.program->registered_names, slot, (uintptr_t)name);
}

static void report_sample(uintptr_t user_data_slot)
{
    const hf_ocaml_private_layout *at = asked.world->runtime->layout.private_at;
    const hf_snapshot_request *request = asked.world->request;
    uintptr_t user_data = word_at(user_data_slot);
    hf_ocaml_sample sample = {word_at(user_data_slot + (uintptr_t)at->sample_block),
                              word_at(user_data_slot + (uintptr_t)at->sample_words), user_data / 2};
    if (sample.id == 0 && sample.words == request->pending_words)
        sample.id = request->pending_id;
    if (user_data & 1 && sample.id > 0 && sample.id < asked.world->moment.next_id)
        asked.visit_sample(asked.walker, sample);
}

/* OCaml 4 reports each entry's user data. OCaml 5 mixes in other roots, so an entry is known by its block, which is
 * reported right after its user data. */
static hf_error *answer_sample(uintptr_t value, uintptr_t slot)
{
    (void)value;
    const hf_ocaml_layout *layout = &asked.world->runtime->layout;
    if (layout->major < 5)
        report_sample(slot);
    else if (slot == asked.previous_slot + (uintptr_t)layout->private_at->sample_block)
        report_sample(asked.previous_slot);
    return NULL;
}

static void each_sample(void *context, hf_ocaml_sample_visitor visit, void *walker)
{
    const hf_stopped_world *world = context;
    const hf_ocaml_runtime *runtime = world->runtime;
    asked = (question){.answer = answer_sample, .world = world, .visit_sample = visit, .walker = walker};
    if (runtime->layout.major < 5) {
        ((scan_4 *)runtime->caml_memprof_do_roots)(on_root_4);
        return;
    }
    for (size_t index = 0; index < world->domain_count; index++)
        ((scan_samples_5 *)runtime->caml_memprof_scan_roots)(on_root_5, 0, NULL, world->domains[index], true);
}

static size_t allocated_bytes(void *context, uintptr_t address)
{
    (void)context;
    return hf_malloc_block_bytes(address);
}

hf_error *hf_stopped_world_describe(hf_stopped_world *world, hf_ocaml_program *program)
{
    const hf_ocaml_runtime *runtime = world->runtime;
    program->runtime = runtime;
    program->memory = world->memory;
    program->each_sample = runtime->layout.private_at ? each_sample : NULL;
    program->allocated_bytes = allocated_bytes;
    program->context = world;
    HF_TRY(hf_symbols_load_own(&program->symbols));

    asked = (question){.world = world, .program = program};
    for (size_t index = 0; index < world->domain_count; index++) {
        hf_ocaml_domain domain = {(uintptr_t)world->domains[index], running_thread(runtime, world->domains[index])};
        HF_TRY(hf_vector_push(&program->domains, domain));
    }
    if (runtime->layout.major < 5) {
        asked.answer = answer_finaliser;
        ((scan_4 *)runtime->caml_final_do_roots)(on_root_4);
    }
    ((scan_names *)runtime->caml_iterate_named_values)(on_registered_name);
    ask_for_other_roots(world);
    return asked.error;
}
