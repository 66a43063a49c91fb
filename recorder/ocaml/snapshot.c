#include "ocaml/snapshot.h"

#include <errno.h>

#include "base/shared_word.h"
#include "core/process_copy.h"
#include "core/session.h"
#include "core/snapshot_requests.h"
#include "ocaml/domain_samples.h"
#include "ocaml/host.h"
#include "ocaml/line_triggers.h"
#include "ocaml/memprof.h"
#include "ocaml/timeline_events.h"
#include "recording/notice.h"

enum {
    /* No allocation has this id. In the set of unreachable ones, it says that the walk came to its end. */
    WALK_IS_WHOLE = 0,

    C_CALL_BYTES = 128, /* more than that function takes to make its call */
};

static struct {
    bool wants_garbage;
    bool has_found_garbage;
    const hf_native_sampler *native;
    hf_shared_word earlier_blocking_hook;
} snapshots;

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
    if (!error)
        hf_id_set_add(&((const hf_stopped_world *)job->context)->unreachable, WALK_IS_WHOLE);
    hf_ocaml_program_deinit(&program);
    return error;
}

/* The collections get the snapshot's own time, so that the samples agree with it. */
static void report_garbage(hf_id_set unreachable, uint64_t time)
{
    hf_process_copy_wait(0);
    if (!hf_id_set_has(&unreachable, WALK_IS_WHOLE)) {
        hf_id_set_destroy(&unreachable);
        return;
    }
    hf_platform_lock();
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_reopen_boundary(writer, time);
    hf_memprof_on_unreachable(unreachable, time);
    snapshots.has_found_garbage = true;
    hf_platform_unlock();
}

static void while_stopped(void *context, void *const *domains, size_t domain_count)
{
    hf_snapshot_job *job = context;
    const hf_pending_sample *pending = job->context;
    hf_stopped_world world = {.domains = domains, .domain_count = domain_count, .native = snapshots.native};
    world.pending = pending ? *pending : (hf_pending_sample){0};
    world.next_id = job->description.sample_rate > 0 ? hf_memprof_next_id() : 0;
    job->context = &world;
    hf_host.collector->prepare(domains, domain_count, &job->memory);
    if (job->is_at_end && world.next_id && snapshots.wants_garbage && !snapshots.has_found_garbage) {
        hf_domain_samples_deliver_stopped(domains, domain_count, hf_memprof_on_collection);
        world.unreachable = hf_id_set_create(world.next_id);
    }
    hf_error *error = hf_snapshot_job_run(job, walk);
    if (world.unreachable.bits)
        report_garbage(world.unreachable, job->description.time);
    job->context = pending;
    if (error)
        explain_once(error);
    hf_error_destroy(error);
}

static void take(hf_snapshot_job *job)
{
    hf_timeline_mark_own_work(HF_TIMELINE_BEGIN, HF_OWN_SPAN_PREFIX "snapshot");
    hf_host.collector->stop_world(while_stopped, job);
    hf_timeline_mark_own_work(HF_TIMELINE_END, HF_OWN_SPAN_PREFIX "snapshot");
}

void hf_ocaml_snapshots_start(const hf_recorder_options *options)
{
    hf_snapshot_schedule schedule = options->snapshots;
    if (hf_host.snapshot_obstacle) {
        if (schedule.chosen && (schedule.at_peak || schedule.at_exit || schedule.interval_ns || schedule.place_count))
            explain_once(hf_host.snapshot_obstacle);
        schedule = (hf_snapshot_schedule){0};
    }
    if (hf_host.runtime.interpreter && schedule.place_count > 0) {
        hf_notice("bytecode cannot be stopped at a line; call Holdfast.snapshot there, or build it with ocamlopt");
        schedule.place_count = 0;
    }
    snapshots.wants_garbage = options->collect;
    snapshots.has_found_garbage = false;
    snapshots.native = hf_native_sampler_find();
    hf_line_triggers_arm(&schedule, hf_ocaml_snapshot_named);
    hf_policy_start(&schedule, options->rate, take);
    hf_snapshot_requests_start(hf_host.snapshot_obstacle ? hf_host.snapshot_obstacle->message : NULL);
}

void hf_ocaml_snapshot_named(hf_slice name)
{
    if (hf_host.snapshot_obstacle)
        explain_once(hf_host.snapshot_obstacle);
    else
        hf_policy_take_named(name, NULL);
}

static bool discard_chunk(void *unused, const uint8_t *chunk, uint32_t length)
{
    (void)unused;
    (void)chunk;
    (void)length;
    return true;
}

void hf_ocaml_snapshots_find_garbage(double sample_rate)
{
    int program_errno = errno;
    hf_snapshot_job job = {.description.sample_rate = sample_rate, .output = {discard_chunk}, .is_at_end = true};
    if (!hf_host.snapshot_obstacle)
        take(&job);
    errno = program_errno;
}

bool hf_ocaml_snapshots_found_garbage(void)
{
    return snapshots.has_found_garbage;
}

static void after_blocking(void)
{
    /* The runtime has read its hook without ordering, so another domain may come here before it sees the earlier one.
     */
    intptr_t earlier;
    while (!(earlier = hf_shared_load(&snapshots.earlier_blocking_hook)))
        continue;
    ((hf_function)earlier)();
    if (hf_policy_is_near_peak())
        hf_policy_after_waiting(NULL);
}

/* It comes late, since the threads library replaces the hook when it starts. It stays, since others may chain to it. */
void hf_ocaml_snapshots_watch_blocking(void)
{
    hf_shared_word *hook = (hf_shared_word *)hf_host.optional.caml_leave_blocking_section_hook;
    hf_platform_lock();
    if (hook && !snapshots.earlier_blocking_hook) {
        hf_shared_store(&snapshots.earlier_blocking_hook, hf_shared_load(hook));
        hf_shared_store(hook, (intptr_t)after_blocking);
    }
    hf_platform_unlock();
}

static void visit_no_threads(hf_function visit, void *context)
{
    (void)visit;
    (void)context;
}

/* OCaml 4 still points to the stack of the thread that ran last, and its hooks expect there to be one. */
static bool forget_ended_threads(char *domain)
{
    hf_platform_lock();
    bool have_ended = hf_platform_has_main_thread_exited();
    hf_platform_unlock();
    if (!have_ended)
        return false;
    const hf_ocaml_offsets *at = &hf_host.runtime.layout.at;
    *(void **)(domain + at->bottom_of_stack) = NULL;
    *(void **)(domain + at->extern_sp) = *(void **)(domain + at->stack_high);
    *(void **)(domain + at->local_roots) = NULL;
    *(void **)hf_host.runtime.caml_scan_roots_hook = NULL;
    *(void (**)(hf_function, void *))hf_host.optional.caml_memprof_th_ctx_iter_hook = visit_no_threads;
    return true;
}

/* In OCaml 5 the outermost C function's return address tells an external that may collect from one that may not. */
static bool is_in_ordinary_external(const char *domain)
{
    const uintptr_t *c_stack = *(const uintptr_t *const *)(domain + hf_host.runtime.layout.at.c_stack);
    return c_stack && c_stack[-1] - hf_host.optional.caml_c_call < C_CALL_BYTES;
}

void hf_ocaml_snapshots_at_foreign_exit(void)
{
    char *domain = hf_host.snapshot_obstacle ? NULL : hf_host.current_domain();
    if (domain && (hf_host.runtime.layout.has_domains ? is_in_ordinary_external(domain) : forget_ended_threads(domain)))
        hf_policy_at_end(NULL);
    else
        hf_policy_miss_end("C code called exit, where the heap may not be sound; call OCaml's exit instead");
}
