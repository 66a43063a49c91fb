#include "snapshot.h"

#include <errno.h>

#include "core/process_copy.h"
#include "ocaml/host.h"
#include "root_scan.h"

typedef struct {
    hf_stopped_world world;
    hf_error *error;
} attempt;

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

static void while_stopped(void *context, void *const *domains, size_t domain_count)
{
    attempt *taking = context;
    hf_stopped_world *world = &taking->world;
    const hf_snapshot_request *request = world->request;
    world->domains = domains;
    world->domain_count = domain_count;
    request->stopped(request->context, &world->moment);
    world->memory = (hf_memory_sizes){.resident = world->moment.resident,
                                      .mapped_files = world->moment.mapped_files,
                                      .recorder = world->moment.recorder};
    hf_host.collector->prepare(domains, domain_count, &world->memory);
    if (!hf_process_copy_start(write_in_copy, world, request->output_descriptor))
        taking->error = write_snapshot(world);
}

hf_error *hf_ocaml_snapshot_take(const hf_snapshot_request *request)
{
    int program_errno = errno;
    attempt taking = {.world = {.request = request}};
    hf_process_copy_wait(HF_MAX_PROCESS_COPIES - 1);
    hf_host.collector->stop_world(while_stopped, &taking);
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
