/* The heap is sound for a walk only in the hook that ends a major collection, where every capability is stopped. So
 * whoever wants a snapshot leaves a request and asks for a collection. The hook copies the process for the walk. */
#include "recording.h"

#include <errno.h>
#include <stdatomic.h>

#include "core/process_copy.h"
#include "core/session.h"
#include "heap_walk.h"
#include "provenance.h"
#include "recording/notice.h"
#include "recording/options.h"
#include "recording/peak_file.h"

enum {
    GAUGE_INTERVAL_NS = 10000000,
    MAX_COLLECTIONS_FOR_A_REQUEST = 100,
};

/* Each try at the peak needs this much more than the last, which makes their costs a geometric series. */
static const double peak_growth = 1.15;

typedef struct request {
    hf_slice name;
    struct request *next;
    bool is_served;
} request;

static struct {
    atomic_flag has_started;
    atomic_bool is_on;
    char runtime[40];
    hf_snapshot_schedule schedule;
    RtsConfig program; /* with its own hooks */
    request *requests; /* guarded by the platform's lock */

    /* The rest belong to whoever stopped the world. */
    uint64_t next_periodic_time;
    uint64_t next_gauge_time;
    uint64_t tried_bytes;
    hf_peak_file peak_file;
} recorder = {.has_started = ATOMIC_FLAG_INIT};

typedef struct {
    hf_snapshot_description description;
    const GCDetails *collection;
    hf_memory_sizes memory;
    hf_handle file;
    uint64_t process;
    bool is_peak_try;
} job;

static bool append_chunk(void *context, const uint8_t *chunk, uint32_t length)
{
    return !hf_handle_append(&((const job *)context)->file, chunk, length);
}

static void write_snapshot(void *context)
{
    job *work = context;
    uint64_t live_bytes;
    hf_error *error = hf_ghc_walk((hf_chunk_output){append_chunk, work, work->process}, work->description,
                                  work->collection, work->memory, &live_bytes);
    if (work->is_peak_try)
        hf_peak_file_end_try(&recorder.peak_file, !error, live_bytes);
    hf_error_destroy(error);
}

/* False if there is no recording to write to. */
static bool prepare(job *work, hf_slice name, const GCDetails *collection)
{
    hf_platform_lock();
    bool is_recording = hf_session_hold_file();
    if (is_recording) {
        hf_event_writer *writer = hf_session_writer();
        *work = (job){.description = {hf_event_writer_boundary(writer, hf_monotonic_ns()), name},
                      .collection = collection,
                      .memory = {.resident = hf_platform_resident_bytes(),
                                 .mapped_files = hf_platform_mapped_file_bytes(),
                                 .recorder = hf_session_memory()},
                      .file = hf_session_output()->file,
                      .process = writer->output.process};
    }
    hf_platform_unlock();
    return is_recording;
}

static void release_file(void)
{
    hf_platform_lock();
    hf_session_release_file();
    hf_platform_unlock();
}

static void run(job *work)
{
    if (!hf_process_copy_start(write_snapshot, work, (int)work->file.number))
        write_snapshot(work);
    release_file();
}

static void take(hf_slice name, const GCDetails *collection)
{
    job work;
    if (prepare(&work, name, collection))
        run(&work);
}

static void try_peak(const GCDetails *collection)
{
    job work;
    recorder.tried_bytes = collection->live_bytes;
    hf_process_copy_wait(0);
    if (!prepare(&work, hf_slice_of("peak"), collection))
        return;

    work.is_peak_try = hf_output_state_of(hf_output_path(hf_session_output())) != HF_OUTPUT_NOT_A_FILE;
    if (work.is_peak_try &&
        !hf_peak_file_begin_try(&recorder.peak_file, hf_session_output(), work.process, &work.file)) {
        recorder.schedule.at_peak = false;
        release_file();
        return;
    }
    run(&work);
    if (work.is_peak_try)
        hf_handle_close(&work.file);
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
            take(wanted->name, collection);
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
    if (atomic_exchange(&recorder.is_on, false))
        hf_notice("no snapshots: the non-moving collector never stops the world; run without --nonmoving-gc or -xn");
    return false;
}

static void record_gauge(const GCDetails *collection, uint64_t now)
{
    recorder.next_gauge_time = now + GAUGE_INTERVAL_NS;
    hf_platform_lock();
    hf_session_gauge(collection->mem_in_use_bytes);
    hf_platform_unlock();
}

static void after_major_collection(const GCDetails *collection, bool is_periodic_due)
{
    bool was_asked_for = serve_requests(collection);
    if (recorder.schedule.at_peak &&
        (double)collection->live_bytes > (double)recorder.tried_bytes * (was_asked_for ? 1.01 : peak_growth))
        try_peak(collection);
    if (is_periodic_due) {
        take(hf_slice_of("every"), collection);
        recorder.next_periodic_time = hf_monotonic_ns() + recorder.schedule.interval_ns;
    }
}

static void after_collection(const GCDetails *collection)
{
    if (recorder.program.gcDoneHook)
        recorder.program.gcDoneHook(collection);
    if (!recorder.is_on || !can_walk())
        return;

    int program_errno = errno;
    uint64_t now = hf_monotonic_ns();
    bool is_periodic_due = recorder.schedule.interval_ns && now >= recorder.next_periodic_time;
    if (now >= recorder.next_gauge_time)
        record_gauge(collection, now);
    if (collection->gen == oldest_gen->no)
        after_major_collection(collection, is_periodic_due);
    else if (is_periodic_due)
        oldest_gen->max_blocks = 0; /* makes the next collection a major one, which sets the limit anew */
    errno = program_errno;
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
    hf_process_copy_wait(0);
    hf_platform_lock();
    hf_peak_file_finish(&recorder.peak_file, hf_session_output(), hf_session_process());
    hf_platform_unlock();
    hf_session_stop();
}

/* Main has ended, but other threads and stable pointers are still there. */
static void on_exit_of_runtime(void)
{
    if (recorder.schedule.at_exit || recorder.schedule.at_peak)
        ask_for(recorder.schedule.at_exit ? hf_slice_of("exit") : (hf_slice){NULL, 0});
    recorder.is_on = false;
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
    recorder.next_periodic_time = hf_monotonic_ns() + options.snapshots.interval_ns;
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

void holdfast_snapshot(const char *name, size_t length)
{
    ask_for((hf_slice){name, length});
}
