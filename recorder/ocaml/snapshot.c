#include "snapshot.h"

#include <errno.h>

#include "core/process_copy.h"
#include "snapshot_questions.h"

typedef void domain_handler(void *domain, void *context, int domain_count, void **domains);
typedef int run_on_all_domains(domain_handler *handler, void *context, void (*leader_setup)(void *domain));

enum {
    MAX_YIELDS_FOR_ENDING_DOMAINS = 100000
};

typedef struct {
    hf_stopped_world world;
    hf_error *error;
} attempt;

/* Set by the domain that stops the world, before the others are told. Only one can at a time. */
static void *leader;

static hf_error *write_snapshot(hf_stopped_world *world)
{
    const hf_snapshot_request *request = world->request;
    hf_snapshot_description description = {
        .time = world->moment.time, .name = request->name, .sample_rate = request->sample_rate};
    hf_ocaml_program program = {0};
    uint64_t live_bytes = 0;
    hf_error *error = hf_stopped_world_describe(world, &program);
    if (error)
        hf_snapshot_abandon(request->output, description, error->message);
    else
        error = hf_ocaml_walk(&program, request->output, description, &live_bytes);
    if (request->written)
        request->written(request->context, !error, live_bytes);
    hf_ocaml_program_deinit(&program);
    return error;
}

static void write_in_copy(void *context)
{
    hf_stopped_world *world = context;
    world->is_copy = true;
    hf_error_destroy(write_snapshot(world));
}

static hf_error *while_stopped(hf_stopped_world *world, void *const *domains, size_t domain_count)
{
    const hf_snapshot_request *request = world->request;
    world->domains = domains;
    world->domain_count = domain_count;
    request->stopped(request->context, &world->moment);
    hf_stopped_world_prepare(world);
    return hf_process_copy_start(write_in_copy, world, request->output_descriptor) ? NULL : write_snapshot(world);
}

/* A domain that is ending is no longer stopped with the others, yet hands over its samples and its memory. */
static void await_ending_domains(const hf_ocaml_runtime *runtime, int domain_count)
{
    const volatile intptr_t *running = (const volatile intptr_t *)runtime->caml_num_domains_running;
    for (int yields = 0; *running > domain_count && yields < MAX_YIELDS_FOR_ENDING_DOMAINS; yields++)
        hf_yield_processor();
}

static void become_leader(void *domain)
{
    leader = domain;
}

/* Every domain runs it once all have stopped. The leader returns, and ends `context`, only once all are at the barrier.
 */
static void on_each_domain(void *domain, void *context, int domain_count, void **domains)
{
    attempt *taking = context;
    const hf_ocaml_runtime *runtime = taking->world.runtime;
    if (domain == leader) {
        await_ending_domains(runtime, domain_count);
        taking->error = while_stopped(&taking->world, domains, (size_t)domain_count);
    }
    if (domain_count > 1)
        ((void (*)(int))runtime->caml_enter_global_barrier)(domain_count);
}

hf_error *hf_ocaml_snapshot_take(const hf_ocaml_runtime *runtime, const hf_snapshot_request *request)
{
    int program_errno = errno;
    attempt taking = {.world = {.runtime = runtime, .request = request}};
    hf_process_copy_wait(HF_MAX_PROCESS_COPIES - 1);
    if (runtime->layout.major < 5) {
        taking.error = while_stopped(&taking.world, (void *const *)runtime->Caml_state, 1);
    } else {
        while (!((run_on_all_domains *)runtime->caml_try_run_on_all_domains)(on_each_domain, &taking, become_leader))
            hf_yield_processor();
    }
    errno = program_errno;
    return taking.error;
}

bool hf_ocaml_snapshot_is_writing(void)
{
    return hf_process_copy_wait(HF_MAX_PROCESS_COPIES) > 0;
}

void hf_ocaml_snapshot_wait(void)
{
    hf_process_copy_wait(0);
}
