/* An eventlog's threads, collections and messages. A lane is a capability, and a task a Haskell thread.
 *
 * The runtime writes a collection's start and end late, with the times that it had noted, and says in between which
 * generation it was. So a pause is delivered whole at its end, with the length between those two times. */
#include "formats/eventlog/log.h"

#include <stdio.h>

#include "formats/timeline_output.h"

enum {
    STOP_STATUSES = 21,
    NAMED_GENERATIONS = 8,
};

/* By stop status; NULL where the thread could run on. */
static const char *const wait_reasons[STOP_STATUSES] = {
    [6] = "foreign call", [7] = "MVar", [8] = "black hole", [9] = "read",     [10] = "write",
    [11] = "delay",       [12] = "STM", [13] = "process",   [18] = "throwTo", [20] = "MVar",
};

typedef struct {
    uint64_t running; /* one more than the thread; 0 for none */
    uint64_t allocated;
    uint64_t gc_start;
    bool in_gc;
} capability_state;

typedef struct {
    hf_ghc_log *log;
    hf_timeline_output output;
    capability_state *capabilities;
    uint32_t collector_lane; /* for the concurrent collector, after those of the capabilities */
    unsigned open_phases[3]; /* of that collector, which announces a phase again within itself */
    uint64_t generation;
    uint64_t generation_time; /* when the last collection's was given */

    hf_string_id waits[STOP_STATUSES];
    hf_string_id pauses[NAMED_GENERATIONS + 1]; /* the last is for an unknown generation */
} reading;

static hf_error *emit(reading *read, hf_timeline_kind kind, uint64_t task, uint64_t other, hf_string_id name)
{
    return hf_timeline_emit(&read->output,
                            (hf_timeline_event){.kind = kind, .task = task, .other = other, .name = name}, HF_NO_NAME);
}

static hf_error *emit_text(reading *read, hf_timeline_kind kind, uint64_t task, hf_cursor *payload)
{
    hf_string_id name;
    HF_TRY(hf_ghc_intern_text(read->log, hf_ghc_rest(payload), &name));
    return emit(read, kind, task, HF_NO_TASK, name);
}

static hf_error *emit_counter(reading *read, const char *name, uint64_t value, bool of_runtime)
{
    hf_timeline_event counter = {.kind = HF_TIMELINE_COUNTER,
                                 .task = HF_NO_TASK,
                                 .other = HF_NO_TASK,
                                 .value = (double)value,
                                 .of_runtime = of_runtime};
    return hf_timeline_emit(&read->output, counter, hf_slice_of(name));
}

static hf_error *stop_thread(reading *read, uint64_t thread, uint64_t status)
{
    if (status == HF_GHC_THREAD_FINISHED)
        HF_TRY(emit(read, HF_TIMELINE_RESOLVE, thread, thread, 0));
    if (status < STOP_STATUSES && read->waits[status])
        HF_TRY(emit(read, HF_TIMELINE_WAIT, thread, HF_NO_TASK, read->waits[status]));
    return emit(read, HF_TIMELINE_SWITCH, HF_NO_TASK, HF_NO_TASK, 0);
}

static hf_error *thread_event(reading *read, hf_ghc_event *event, capability_state *capability)
{
    uint64_t thread = hf_ghc_number(&event->payload, 4);
    uint64_t running = capability->running ? capability->running - 1 : HF_NO_TASK;
    switch (event->type) {
    case HF_GHC_CREATE_THREAD:
        return hf_timeline_emit_tasks(&read->output, HF_TIMELINE_CREATE, running, thread, hf_slice_of("thread"));
    case HF_GHC_RUN_THREAD:
        capability->running = thread + 1;
        return emit(read, HF_TIMELINE_SWITCH, thread, HF_NO_TASK, 0);
    case HF_GHC_STOP_THREAD:
        capability->running = 0;
        return stop_thread(read, thread, hf_ghc_number(&event->payload, 2));
    case HF_GHC_WAKE_THREAD:
        return emit(read, HF_TIMELINE_SIGNAL, running, thread, 0);
    default:
        return emit_text(read, HF_TIMELINE_LABEL, thread, &event->payload);
    }
}

static hf_error *end_collection(reading *read, uint64_t time, capability_state *capability)
{
    bool knows_generation = read->generation_time >= capability->gc_start && read->generation < NAMED_GENERATIONS;
    hf_timeline_event pause = {.kind = HF_TIMELINE_SPAN,
                               .task = HF_NO_TASK,
                               .other = HF_NO_TASK,
                               .name = read->pauses[knows_generation ? read->generation : NAMED_GENERATIONS],
                               .span = HF_SPAN_GC_PAUSE,
                               .duration = time - HF_MIN(time, capability->gc_start)};
    capability->in_gc = false;
    return hf_timeline_emit(&read->output, pause, HF_NO_NAME);
}

static hf_error *heap_event(reading *read, hf_ghc_event *event, capability_state *capability)
{
    hf_ghc_number(&event->payload, 4);
    uint64_t bytes = hf_ghc_number(&event->payload, 8);
    if (event->type != HF_GHC_HEAP_ALLOCATED)
        return emit_counter(read, event->type == HF_GHC_HEAP_SIZE ? "heap_size_bytes" : "live_bytes", bytes, false);

    uint64_t added = bytes - HF_MIN(bytes, capability->allocated);
    capability->allocated = bytes;
    return emit_counter(read, "minor_allocated", added, true);
}

static hf_error *concurrent_phase(reading *read, unsigned type)
{
    static const char *const names[] = {"concurrent mark", "synchronisation", "concurrent sweep"};
    unsigned step = type - HF_GHC_MARK_BEGIN;
    bool stops_program = type == HF_GHC_SYNC_BEGIN || type == HF_GHC_SYNC_END;
    read->output.lane = read->collector_lane;
    unsigned *open = &read->open_phases[step / 2];
    bool is_inner = step % 2 == 0 ? (*open)++ > 0 : *open > 0 && --*open > 0;
    if (is_inner)
        return emit(read, HF_TIMELINE_OTHER, HF_NO_TASK, HF_NO_TASK, 0);
    return hf_timeline_emit_span(&read->output, step % 2 == 0, stops_program ? HF_SPAN_GC_PAUSE : HF_SPAN_GC_PHASE,
                                 HF_NO_TASK, hf_slice_of(names[step / 2]));
}

static hf_error *visit(void *context, hf_ghc_event *event, unsigned number)
{
    reading *read = context;
    bool has_capability = number != HF_GHC_NO_CAPABILITY;
    capability_state *capability = &read->capabilities[has_capability ? number + 1 : 0];
    hf_timeline_record(&read->output, event->time, has_capability ? number : 0);
    switch (event->type) {
    case HF_GHC_CREATE_THREAD:
    case HF_GHC_RUN_THREAD:
    case HF_GHC_STOP_THREAD:
    case HF_GHC_WAKE_THREAD:
    case HF_GHC_THREAD_LABEL:
        return thread_event(read, event, capability);
    case HF_GHC_USER_MESSAGE:
    case HF_GHC_USER_MARKER:
        return emit_text(read, HF_TIMELINE_NOTE, capability->running ? capability->running - 1 : HF_NO_TASK,
                         &event->payload);
    case HF_GHC_HEAP_ALLOCATED:
    case HF_GHC_HEAP_SIZE:
    case HF_GHC_HEAP_LIVE:
        return heap_event(read, event, capability);
    case HF_GHC_GC_START:
        capability->in_gc = true;
        capability->gc_start = event->time;
        break;
    case HF_GHC_GC_STATS:
        hf_ghc_number(&event->payload, 4);
        read->generation = hf_ghc_number(&event->payload, 2);
        read->generation_time = event->time;
        break;
    case HF_GHC_GC_END:
        if (capability->in_gc)
            return end_collection(read, event->time, capability);
        break;
    default:
        if (event->type >= HF_GHC_MARK_BEGIN && event->type <= HF_GHC_SWEEP_END)
            return concurrent_phase(read, event->type);
    }
    return emit(read, HF_TIMELINE_OTHER, HF_NO_TASK, HF_NO_TASK, 0);
}

static hf_error *intern_names(reading *read)
{
    hf_code *code = &read->log->source->profile.code;
    for (size_t status = 0; status < STOP_STATUSES; status++) {
        if (wait_reasons[status])
            HF_TRY(hf_code_intern_name(code, hf_slice_of(wait_reasons[status]), &read->waits[status]));
    }
    for (int generation = 0; generation < NAMED_GENERATIONS; generation++) {
        char name[32];
        (void)snprintf(name, sizeof name, "generation %d", generation);
        HF_TRY(hf_code_intern_name(code, hf_slice_of(name), &read->pauses[generation]));
    }
    return hf_code_intern_name(code, hf_slice_of("collection"), &read->pauses[NAMED_GENERATIONS]);
}

hf_error *hf_ghc_read_timeline(hf_ghc_log *log, const hf_sink *sink)
{
    reading read = {.log = log,
                    .output = {log->source, sink},
                    .capabilities = hf_array_new(capability_state, log->streams.count),
                    .collector_lane = (uint32_t)HF_MAX(log->streams.count, (size_t)2) - 1,
                    .generation = NAMED_GENERATIONS};
    hf_error *error = read.capabilities ? intern_names(&read) : &hf_out_of_memory;
    if (!error)
        error = hf_ghc_merge(log, HF_GHC_HAS_EVENTS, visit, &read);
    hf_free(read.capabilities);
    return error;
}
