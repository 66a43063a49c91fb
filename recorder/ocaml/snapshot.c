#include "ocaml/snapshot.h"

#include "ocaml/host.h"
#include "ocaml/line_triggers.h"
#include "ocaml/memprof.h"
#include "recording/notice.h"

static void explain_once(const hf_error *obstacle)
{
    static bool has_explained;
    if (!has_explained)
        hf_notice("%s. Allocations are still recorded", obstacle->message);
    has_explained = true;
}

static hf_error *walk(const hf_snapshot_job *job, uint64_t *live_bytes_out)
{
    hf_ocaml_program program = {.memory = job->memory};
    hf_error *error = hf_scan_roots(job->context, job->is_in_copy, &program);
    if (error)
        hf_snapshot_abandon(job->output, job->description, error->message);
    else
        error = hf_ocaml_walk(&program, job->output, job->description, live_bytes_out);
    hf_ocaml_program_deinit(&program);
    return error;
}

static void while_stopped(void *context, void *const *domains, size_t domain_count)
{
    hf_snapshot_job *job = context;
    const hf_pending_sample *pending = job->context;
    hf_stopped_world world = {.domains = domains, .domain_count = domain_count};
    world.pending = pending ? *pending : (hf_pending_sample){0};
    world.next_id = job->description.sample_rate > 0 ? hf_memprof_next_id() : 0;
    job->context = &world;
    hf_host.collector->prepare(domains, domain_count, &job->memory);
    hf_error *error = hf_snapshot_job_run(job, walk);
    job->context = pending;
    if (error)
        explain_once(error);
    hf_error_destroy(error);
}

static void take(hf_snapshot_job *job)
{
    hf_host.collector->stop_world(while_stopped, job);
}

void hf_ocaml_snapshots_start(const hf_recorder_options *options)
{
    hf_snapshot_schedule schedule = options->snapshots;
    if (hf_host.snapshot_obstacle) {
        if (schedule.chosen && (schedule.at_peak || schedule.at_exit || schedule.interval_ns || schedule.place_count))
            explain_once(hf_host.snapshot_obstacle);
        schedule = (hf_snapshot_schedule){0};
    }
    hf_line_triggers_arm(&schedule, hf_ocaml_snapshot_named);
    hf_policy_start(&schedule, options->rate, take);
}

void hf_ocaml_snapshot_named(hf_slice name)
{
    if (hf_host.snapshot_obstacle)
        explain_once(hf_host.snapshot_obstacle);
    else
        hf_policy_take_named(name, NULL);
}
