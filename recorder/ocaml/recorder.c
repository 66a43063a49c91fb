#include "ocaml/recorder.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/system.h"
#include "core/process_copy.h"
#include "core/session.h"
#include "core/standby.h"
#include "model/events.h"
#include "ocaml/event_rings.h"
#include "ocaml/exit_hooks.h"
#include "ocaml/heap_survey.h"
#include "ocaml/host.h"
#include "ocaml/interpreter.h"
#include "ocaml/main_unit.h"
#include "ocaml/memprof.h"
#include "ocaml/random_streams.h"
#include "ocaml/runtime_access.h"
#include "ocaml/snapshot.h"
#include "ocaml/timeline_events.h"
#include "recording/notice.h"

/* A gauge costs as much as several samples, so it waits for some unless they are slow to come. */
enum {
    GAUGE_INTERVAL_NS = 10000000,
    GAUGE_SAMPLES = 100,
    GAUGE_PATIENCE_NS = 100000000,
};

/* Fields of Gc.stat. */
enum {
    STAT_MAJOR_COLLECTIONS = 4,
    STAT_HEAP_WORDS,
};

/* The fields of Gc.control that mean the same in every version. */
static const struct {
    const char *name;
    unsigned field;
} gc_parameters[] = {
    {"minor_heap_size", 0}, {"space_overhead", 2}, {"custom_major_ratio", 8}, {"custom_minor_ratio", 9}};

static struct {
    bool is_on; /* changed with the lock held, like the next four */
    bool is_stopping;
    bool has_heap_grown;
    uint64_t gauge_time;
    uint64_t gauge_id;
    hf_recorder_options options;
    uint64_t gc_values[HF_COUNT(gc_parameters)];
    char gc_settings[256];
} recorder;

static bool is_gauge_due(uint64_t id, uint64_t now)
{
    if (hf_random_streams_are_fixed())
        return id - recorder.gauge_id >= GAUGE_SAMPLES;
    uint64_t wait = id - recorder.gauge_id >= GAUGE_SAMPLES ? GAUGE_INTERVAL_NS : GAUGE_PATIENCE_NS;
    return now >= recorder.gauge_time + wait;
}

/* Whether they have changed. `control` is a Gc.control. */
static bool update_gc_settings(hf_value control)
{
    bool has_changed = false;
    for (size_t index = 0; index < HF_COUNT(gc_parameters); index++) {
        uint64_t value = hf_int_of_value(hf_value_fields(control)[gc_parameters[index].field]);
        has_changed |= value != recorder.gc_values[index];
        recorder.gc_values[index] = value;
    }
    size_t length = 0;
    for (size_t index = 0; has_changed && index < HF_COUNT(gc_parameters); index++) {
        length += (size_t)snprintf(recorder.gc_settings + length, sizeof recorder.gc_settings - length, "%s%s=%.0f",
                                   index ? " " : "", gc_parameters[index].name, (double)recorder.gc_values[index]);
    }
    return has_changed;
}

static void record_gauge(void)
{
    const hf_value *statistics = hf_value_fields(hf_host.gc_quick_stat(hf_value_of_int(0)));
    hf_value heap_words = statistics[STAT_HEAP_WORDS];
    hf_value major_cycles = statistics[STAT_MAJOR_COLLECTIONS];
    hf_value control = hf_host.gc_get(hf_value_of_int(0));
    hf_platform_lock();
    recorder.gauge_time = hf_monotonic_ns();
    recorder.gauge_id = hf_memprof_next_id() - 1;
    hf_session_gauge(hf_int_of_value(heap_words) * sizeof(hf_value));
    hf_policy_on_major_cycles(hf_int_of_value(major_cycles));
    hf_event_writer *writer = hf_session_writer();
    if (writer && update_gc_settings(control))
        hf_event_writer_gc_settings(writer, recorder.gauge_time, recorder.gc_settings);
    hf_platform_unlock();
    hf_event_rings_follow_fork();
    hf_policy_tend();
}

/* Its first sample then brings a gauge. */
static void in_forked_child(void)
{
    recorder.gauge_time = 0;
    recorder.gauge_id = hf_memprof_next_id() - GAUGE_SAMPLES;
}

static uint64_t bytes_of(uint64_t samples)
{
    return (uint64_t)((double)samples * sizeof(hf_value) / recorder.options.rate);
}

static void on_allocation(uint64_t id, const hf_sampled_block *block)
{
    hf_event_writer *writer = hf_session_writer();
    uint64_t now = hf_monotonic_ns();
    if (writer)
        hf_event_writer_allocation(writer, now, block);
    uint64_t major_bytes = block->heap == HF_HEAP_MAJOR ? bytes_of(block->samples) : 0;
    if (major_bytes > 0)
        hf_ocaml_survey_on_major_allocation(major_bytes);
    recorder.has_heap_grown = hf_surveys_on_growth(major_bytes);
    if (!writer || hf_policy_on_allocation(id, block, now) || is_gauge_due(id, now) || recorder.has_heap_grown)
        hf_memprof_request_safe_point();
}

static void on_promotion(uint64_t id)
{
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_promotion(writer, hf_monotonic_ns(), id);
    hf_surveys_on_growth(bytes_of(1));
    hf_policy_on_promotion(id);
}

static void on_collection(uint64_t id, bool from_major_heap)
{
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_collection(writer, hf_monotonic_ns(), id);
    hf_policy_on_collection(id, from_major_heap);
}

static void on_unreachable(uint64_t id, uint64_t time)
{
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_collection(writer, time, id);
}

static void at_safe_point(uint64_t id, uint64_t words);
static void on_eviction(void);

static const hf_memprof_backend backend = {
    on_allocation, on_promotion, on_collection, on_unreachable, at_safe_point, on_eviction, hf_session_is_sampling,
};

/* Also runs when the process exits behind the runtime's back, so it must not call the runtime. */
static void close_recording(void)
{
    hf_timeline_stop();
    hf_policy_miss_end(NULL);
    hf_policy_complete_recording();
    hf_session_stop();
    hf_platform_lock();
    recorder.is_on = false;
    recorder.is_stopping = false;
    hf_platform_unlock();
}

/* A process that has only ever stood by takes no snapshot that was not asked for. */
static bool wants_last_snapshots(void)
{
    return recorder.options.snapshots.chosen || hf_session_has_sampled();
}

static void at_exit_of_process(void)
{
    if (recorder.is_on && wants_last_snapshots())
        hf_ocaml_snapshots_at_foreign_exit();
    close_recording();
    hf_process_copy_release();
}

/* True for the one caller that gets to stop the recording. */
static bool claim_stop(void)
{
    hf_platform_lock();
    bool is_ours = recorder.is_on && !recorder.is_stopping;
    recorder.is_stopping |= is_ours;
    hf_platform_unlock();
    return is_ours;
}

static void stop_at_once(void)
{
    if (!claim_stop())
        return;
    hf_memprof_stop(&backend);
    close_recording();
}

static void at_safe_point(uint64_t id, uint64_t words)
{
    hf_platform_lock();
    bool can_write = hf_session_writer() != NULL;
    bool wants_gauge = is_gauge_due(id, hf_monotonic_ns());
    if (recorder.has_heap_grown && !wants_gauge)
        hf_surveys_follow_heaps();
    recorder.has_heap_grown = false;
    hf_platform_unlock();
    if (!can_write) {
        stop_at_once();
        return;
    }
    if (wants_gauge)
        record_gauge();
    if (hf_policy_is_near_peak())
        hf_ocaml_snapshots_watch_blocking();
    hf_policy_at_safe_point(&(hf_pending_sample){id, words});
}

static void on_eviction(void)
{
    hf_notice("the program uses Gc.Memprof itself, which has room for one client, so the recording ends here; turn "
              "off its own profiling (is MEMTRACE set?) to record all of it");
    stop_at_once();
}

/* A fork that has recorded nothing leaves no trace if it calls exec. */
static void before_exec(void)
{
    hf_platform_lock();
    bool has_events = recorder.is_on && hf_session_process() != 0;
    hf_platform_unlock();
    if (has_events && wants_last_snapshots())
        hf_policy_before_exec(NULL);
    hf_event_rings_drain();
    hf_event_rings_remove_file();
    hf_policy_complete_recording();
    hf_process_copy_release();
    hf_session_flush();
}

static void before_immediate_exit(void)
{
    hf_recorder_stop();
    hf_event_rings_remove_file();
    hf_process_copy_release();
}

/* It costs as much as a snapshot, so a run that wants none is spared, and so is a fork without samples of its own. */
static bool wants_collection_at_end(void)
{
    const hf_snapshot_schedule *snapshots = &recorder.options.snapshots;
    hf_platform_lock();
    const hf_event_writer *writer = hf_session_writer();
    bool has_samples = writer && writer->next_id > writer->first_id;
    hf_platform_unlock();
    return recorder.options.collect && (snapshots->at_peak || snapshots->at_exit) && has_samples &&
           !hf_ocaml_snapshots_found_garbage();
}

static void survey_now(void)
{
    hf_platform_lock();
    hf_session_survey(HF_SURVEY_NOW);
    hf_platform_unlock();
}

static void take_last_snapshots(void)
{
    hf_memprof_catch_up();
    if (wants_last_snapshots())
        survey_now();
    record_gauge();
    if (wants_last_snapshots())
        hf_policy_at_end(NULL);
}

static void note(const char *text)
{
    hf_platform_lock();
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_note(writer, hf_monotonic_ns(), text);
    hf_platform_unlock();
}

static void note_missing_collection(void)
{
    note("garbage was not collected at the end, so the samples count some as live there: the "
         "recorder cannot patch code on this processor or system. End with Holdfast.stop ()");
}

static void start_sampling(const hf_errand *errand)
{
    (void)errand;
    hf_platform_lock();
    hf_session_set_sampling(true);
    hf_platform_unlock();
    hf_memprof_follow_wish();
}

static void at_end_of_main_unit(void)
{
    if (!recorder.is_on || !wants_last_snapshots())
        return;
    hf_memprof_catch_up();
    survey_now();
    hf_policy_at_mark(NULL);
    if (recorder.options.snapshots.at_exit)
        hf_ocaml_snapshot_named(hf_slice_of("end-of-main"));
}

typedef hf_error *(*session_starter)(const char *path, const hf_session_program *program);

static hf_error *start(session_starter start_session, const char *path, const hf_recorder_options *options)
{
    static bool has_exit_handler;
    hf_runtime_access_start();
    update_gc_settings(hf_host.gc_get(hf_value_of_int(0)));
    hf_session_program program = {hf_host.name, recorder.gc_settings, options->rate, 0, hf_host.resolver};
    hf_interpreter_prepare();
    program.executable = hf_interpreter_executable();
    program.resolver_bytes = hf_interpreter_memory();

    /* The file is touched only once sampling is known to work. No callback runs before we return. */
    const char *obstacle = options->rate > 0 ? hf_memprof_start(options->rate, &backend) : NULL;
    if (obstacle)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "%s", obstacle);
    program.first_id = hf_memprof_next_id();
    program.samples_independently = hf_random_streams_are_independent();
    hf_error *error = start_session(path, &program);
    if (error) {
        hf_memprof_stop(&backend);
        return error;
    }

    recorder.options = *options;
    recorder.is_on = true;
    if (hf_interpreter_missing_names())
        note(hf_interpreter_missing_names());
    hf_ocaml_survey_start(options->rate > 0);
    hf_ocaml_snapshots_start(options);
    hf_main_unit_watch(at_end_of_main_unit);
    hf_exit_hooks_install((hf_exit_handlers){before_exec, before_immediate_exit, hf_recorder_stop});
    hf_platform_on_fork(in_forked_child);
    if (options->timeline)
        hf_timeline_start();
    if (!has_exit_handler)
        has_exit_handler = atexit(at_exit_of_process) == 0;
    record_gauge();
    if (!hf_session_is_sampling() && options->rate > 0)
        hf_memprof_follow_wish();
    hf_standby_serve(options->rate > 0 ? start_sampling : NULL);
    return NULL;
}

void hf_recorder_refuse(hf_error *error)
{
    if (error)
        hf_notice("not recording: %s", error->message);
    hf_error_destroy(error);
}

void hf_recorder_start_from_variables(void)
{
    hf_random_streams_init();
    const char *path = hf_recorder_variable(HF_VARIABLE_FILE);
    if (!path)
        return;
    hf_recorder_options options;
    hf_error *error = hf_recorder_options_from_variables(&options);
    hf_recorder_refuse(error ? error : start(hf_session_start_shared, path, &options));
}

void hf_recorder_start(const char *path, const hf_recorder_options *options)
{
    if (recorder.is_on)
        hf_notice("already recording to %s, so Holdfast.start leaves %s alone", hf_output_path(hf_session_output()),
                  path);
    else
        hf_recorder_refuse(start(hf_session_start, path, options));
}

bool hf_recorder_is_on(void)
{
    return recorder.is_on;
}

void hf_recorder_mark(hf_slice name)
{
    bool collects = recorder.options.collect && hf_session_has_sampled();
    if (collects)
        hf_memprof_collect();
    hf_platform_lock();
    hf_session_survey(collects ? HF_SURVEY_NOW : HF_SURVEY_IF_DUE);
    hf_event_writer *writer = hf_session_writer();
    if (writer)
        hf_event_writer_mark(writer, hf_monotonic_ns(), name);
    hf_platform_unlock();
    record_gauge();
    if (hf_session_is_sampling())
        hf_policy_at_mark(NULL);
}

void hf_recorder_snapshot(hf_slice name)
{
    /* A block that C code has just allocated has no id until its callback has run. */
    hf_memprof_catch_up();
    hf_ocaml_snapshot_named(name);
}

void hf_recorder_at_exit(void)
{
    if (!recorder.is_on)
        return;
    take_last_snapshots();
    hf_memprof_expect_last_flush();
#ifdef HF_PORTABLE
    if (wants_collection_at_end())
        hf_ocaml_snapshots_find_garbage(recorder.options.rate);
#endif
    if (!hf_exit_hooks_see_last_handler() && wants_collection_at_end())
        note_missing_collection();
}

void hf_recorder_stop(void)
{
    if (!recorder.is_on)
        return;

    /* The pauses that follow are not the program's own. */
    hf_timeline_stop();
    take_last_snapshots();
    if (wants_collection_at_end())
        hf_memprof_collect();
    stop_at_once();
}
