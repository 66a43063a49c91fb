/* The heap is sound for a walk only in the hook that ends a major collection, where every capability is stopped. So
 * whoever wants a snapshot leaves a request and asks for a collection. The hook copies the process for the walk. */
#include "recording.h"

#include <errno.h>
#include <stdatomic.h>

#include "core/errands.h"
#include "core/process_copy.h"
#include "core/session.h"
#include "core/snapshot_policy.h"
#include "core/snapshot_requests.h"
#include "core/standby.h"
#include "heap_walk.h"
#include "provenance.h"
#include "recording/notice.h"

enum {
    GAUGE_INTERVAL_NS = 10000000,
    MAX_COLLECTIONS_FOR_A_REQUEST = 100,
};

typedef struct request {
    hf_slice name;
    struct request *next;
    bool is_served;
} request;

static struct {
    atomic_flag has_started;
    atomic_bool is_on;
    atomic_bool has_collected; /* so the runtime has started */
    char runtime[40];
    hf_snapshot_schedule schedule;
    RtsConfig program;        /* with its own hooks */
    request *requests;        /* guarded by the platform's lock */
    GCDetails latest;         /* guarded by the lock */
    uint64_t next_gauge_time; /* belongs to whoever stopped the world */
} recorder = {.has_started = ATOMIC_FLAG_INIT};

/* The policy's context is the collection that has just ended. */
static hf_error *walk(const hf_snapshot_job *job, uint64_t *live_bytes_out)
{
    return hf_ghc_walk(job->output, job->description, job->context, job->memory, live_bytes_out);
}

/* If it fails, the recording says why. */
static void take(hf_snapshot_job *job)
{
    hf_error_destroy(hf_snapshot_job_run(job, walk));
}

/* A request without a name only asks for a close look at the peak. Returns whether there was any. */
static bool serve_requests(const GCDetails *collection)
{
    hf_platform_lock();
    request *first = recorder.requests;
    recorder.requests = NULL;
    hf_platform_unlock();

    for (request *wanted = first, *next; wanted; wanted = next) {
        if (wanted->name.text)
            hf_policy_take_named(wanted->name, collection);
        next = wanted->next;
        hf_platform_lock();
        wanted->is_served = true;
        hf_platform_unlock();
    }
    return first != NULL;
}

/* The flags are known only once the runtime has started. */
static bool can_walk(void)
{
    if (!RtsFlags.GcFlags.useNonmoving)
        return true;
    hf_policy_miss_end(NULL);
    if (atomic_exchange(&recorder.is_on, false))
        hf_notice("no snapshots: the non-moving collector never stops the world; run without --nonmoving-gc or -xn");
    return false;
}

/* The runtime maps its heap by itself, and all of it is taken to have been touched. */
static uint64_t survey_heaps(hf_survey *survey, const hf_allocator_memory *allocator)
{
    (void)allocator;
    uint64_t nurseries = (uint64_t)RtsFlags.GcFlags.minAllocAreaSize * BLOCK_SIZE * enabled_capabilities;
    survey->flags = HF_SURVEY_HAS_HEAPS;
    survey->bytes[HF_SURVEY_MINOR_HEAPS] = HF_MIN(nurseries, recorder.latest.mem_in_use_bytes);
    survey->bytes[HF_SURVEY_MAJOR_HEAP] = recorder.latest.mem_in_use_bytes - survey->bytes[HF_SURVEY_MINOR_HEAPS];
    survey->bytes[HF_SURVEY_MAJOR_USED] = recorder.latest.live_bytes;
    return 0;
}

static void after_collection(const GCDetails *collection)
{
    if (recorder.program.gcDoneHook)
        recorder.program.gcDoneHook(collection);
    if (!recorder.is_on || !can_walk())
        return;

    int program_errno = errno;
    uint64_t now = hf_monotonic_ns();
    bool is_major = collection->gen == oldest_gen->no;
    hf_platform_lock();
    recorder.latest = *collection;
    bool is_watching = hf_session_is_sampling();
    bool wants_gauge = is_watching && now >= recorder.next_gauge_time;
    if (wants_gauge) {
        recorder.next_gauge_time = now + GAUGE_INTERVAL_NS;
        hf_session_gauge(collection->mem_in_use_bytes);
    }
    hf_policy_on_heap_bytes(collection->live_bytes, is_major);
    if (!is_major && ((is_watching && hf_policy_is_due(now)) || hf_errands_are_waiting()))
        oldest_gen->max_blocks = 0; /* makes the next collection a major one, which sets the limit anew */
    hf_platform_unlock();

    if (wants_gauge)
        hf_policy_tend();
    if (is_major && serve_requests(collection) && is_watching)
        hf_policy_at_mark(collection);
    if (is_major)
        hf_errands_run(collection, false);
    if (is_major && is_watching)
        hf_policy_at_safe_point(collection);
    recorder.has_collected = true;
    errno = program_errno;
}

/* Each collection looks for errands by itself. */
static void nudge(void)
{
}

/* Only the threaded runtime lets another thread collect. */
static void collect_for_errands(void)
{
    if (!recorder.is_on || !recorder.has_collected || !hf_errands_are_waiting())
        return;
    performMajorGC();
    hs_thread_done();
}

/* False once it is served. With `gives_up`, a request that is still listed is dropped. */
static bool is_waiting(request *wanted, bool gives_up)
{
    hf_platform_lock();
    bool waits = !wanted->is_served;
    for (request **link = &recorder.requests; waits && gives_up && *link; link = &(*link)->next) {
        if (*link == wanted) {
            *link = wanted->next;
            waits = false;
            break;
        }
    }
    hf_platform_unlock();
    return waits;
}

static void ask_for(hf_slice name)
{
    if (!recorder.is_on || !can_walk())
        return;
    hf_process_copy_wait(HF_MAX_PROCESS_COPIES - 1);
    hf_platform_lock();
    request wanted = {name, recorder.requests, false};
    recorder.requests = &wanted;
    hf_platform_unlock();

    /* The runtime may let another capability's minor collection stand in for the one asked for. */
    for (unsigned count = 0; is_waiting(&wanted, count >= MAX_COLLECTIONS_FOR_A_REQUEST || !recorder.is_on); count++)
        performMajorGC();
}

/* Also runs when the process exits behind the runtime's back, so it must not call the runtime. */
static void close_recording(void)
{
    recorder.is_on = false;
    hf_policy_miss_end("the program ended without its runtime's knowledge, as by calling C's exit");
    hf_policy_complete_recording();
    hf_process_copy_release();
    hf_session_stop();
}

/* Main has ended, but other threads and stable pointers are still there. */
static void on_exit_of_runtime(void)
{
    if ((recorder.schedule.at_exit || recorder.schedule.at_peak) &&
        (recorder.schedule.chosen || hf_session_has_sampled()))
        ask_for(recorder.schedule.at_exit ? hf_slice_of("exit") : (hf_slice){NULL, 0});
    hf_policy_miss_end(NULL);
    recorder.is_on = false;
    while (hf_errands_have_borrower())
        hf_yield_processor();
    if (recorder.program.onExitHook)
        recorder.program.onExitHook();
}

static hf_error *start(const char *path, RtsConfig *configuration)
{
    if (!configuration || rts_isDynamic() || !markStablePtrTable || !markCAFs)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "GHC's dynamic runtime hides its roots; link without -dynamic");

    hf_recorder_options options;
    HF_TRY(hf_recorder_options_from_variables(&options));
    snprintf(recorder.runtime, sizeof recorder.runtime, "GHC %d.%d.%d%s", __GLASGOW_HASKELL__ / 100,
             __GLASGOW_HASKELL__ % 100, __GLASGOW_HASKELL_PATCHLEVEL1__, rts_isProfiled() ? " profiled" : "");
    HF_TRY(hf_session_start_shared(path, &(hf_session_program){.runtime = recorder.runtime, .first_id = 1}));
    atexit(close_recording);
    hf_provenance_prepare();

    recorder.schedule = options.snapshots;
    hf_surveys_start(survey_heaps, true);
    hf_policy_start(&options.snapshots, 0, take);
    hf_standby_serve(NULL);
    static hf_runtime_access access = {nudge};
    access.borrow = rtsSupportsBoundThreads() ? collect_for_errands : NULL;
    hf_errands_start(&access);
    hf_snapshot_requests_start(NULL);
    recorder.program = *configuration;
    configuration->gcDoneHook = after_collection;
    configuration->onExitHook = on_exit_of_runtime;
    recorder.is_on = true;
    return NULL;
}

void hf_ghc_start(RtsConfig *configuration)
{
    const char *path = atomic_flag_test_and_set(&recorder.has_started) ? NULL : hf_recorder_variable(HF_VARIABLE_FILE);
    hf_error *error = path ? start(path, configuration) : NULL;
    if (error)
        hf_notice("not recording: %s", error->message);
    hf_error_destroy(error);
}

bool holdfast_is_recording(void)
{
    hf_ghc_start(&rtsConfig);
    return recorder.is_on;
}

void holdfast_keep_contents(bool keeps)
{
    hf_session_keep_contents(keeps);
}

void holdfast_snapshot(const char *name, size_t length)
{
    ask_for((hf_slice){name, length});
}
