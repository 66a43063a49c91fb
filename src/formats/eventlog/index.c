#include "formats/eventlog/log.h"

#include <inttypes.h>

#include "formats/cost_centres.h"
#include "formats/eventlog/counts.h"

enum {
    MAX_MARKS = 100000,
    CAPSET_BYTES = 4,
};

typedef struct {
    hf_ghc_log *log;
    hf_profile *profile;
    hf_ghc_walker walker;
    hf_ghc_counts counts;
    hf_ghc_run run;
    size_t stream;
    uint64_t block_end; /* UINT64_MAX outside a block */
} indexer;

/* Ends the current run, and starts one of no capability where the walker stands. */
static hf_error *end_run(indexer *state, uint64_t end)
{
    state->run.end = end;
    if (end > state->run.start) {
        HF_TRY(hf_vector_extend(&state->log->streams, state->stream + 1));
        HF_TRY(hf_vector_push(&state->log->streams.items[state->stream], state->run));
    }
    state->run = (hf_ghc_run){.start = hf_cursor_offset(&state->walker.view), .contents = HF_GHC_HAS_EVENTS};
    state->stream = 0;
    state->block_end = UINT64_MAX;
    return NULL;
}

static hf_error *begin_block(indexer *state, hf_cursor *payload, uint64_t offset)
{
    uint64_t size = hf_ghc_number(payload, 4);
    hf_ghc_number(payload, 8); /* its last time */
    uint64_t capability = hf_ghc_number(payload, 2);
    if (capability >= HF_GHC_MAX_CAPABILITIES && capability != HF_GHC_NO_CAPABILITY)
        return hf_error_create(HF_ERROR_LIMIT,
                               "the block at byte %" PRIu64 " is of capability %" PRIu64 ", and at most %d can be read",
                               offset, capability, HF_GHC_MAX_CAPABILITIES);

    HF_TRY(end_run(state, offset));
    state->stream = capability == HF_GHC_NO_CAPABILITY ? 0 : (size_t)capability + 1;
    state->block_end = offset + size;
    return NULL;
}

static hf_error *read_arguments(indexer *state, hf_slice arguments)
{
    hf_buffer *line = &state->log->name;
    line->length = 0;
    for (size_t index = 0; index < arguments.length; index++)
        hf_buffer_u8(line, arguments.text[index] ? (uint8_t)arguments.text[index] : ' ');
    hf_slice text = hf_slice_of(hf_buffer_text(line));
    HF_TRY(hf_buffer_error(line));

    hf_process *process = &state->profile->processes.items[0];
    const char *first_end = memchr(arguments.text, 0, arguments.length);
    HF_TRY(hf_code_intern_name(&state->profile->code, text, &process->command_line));
    text.length = first_end ? (size_t)(first_end - arguments.text) : text.length;
    return hf_code_intern_name(&state->profile->code, text, &process->executable);
}

static hf_error *describe_process(indexer *state, hf_ghc_event *event)
{
    hf_process *process = &state->profile->processes.items[0];
    hf_cursor *payload = &event->payload;
    hf_cursor_bytes(payload, CAPSET_BYTES);
    if (event->type == HF_GHC_RUNTIME)
        return hf_code_intern_name(&state->profile->code, hf_ghc_rest(payload), &process->runtime);
    if (event->type == HF_GHC_ARGUMENTS)
        return read_arguments(state, hf_ghc_rest(payload));

    if (event->type == HF_GHC_PID) {
        process->pid = hf_ghc_number(payload, 4);
    } else if (event->type == HF_GHC_PARENT_PID) {
        process->parent_pid = hf_ghc_number(payload, 4);
    } else {
        uint64_t now = hf_ghc_number(payload, 8) * 1000000000;
        now += hf_ghc_number(payload, 4);
        state->profile->start_unix_ns = now - HF_MIN(now, event->time);
    }
    return NULL;
}

static hf_error *add_mark(indexer *state, hf_ghc_event *event)
{
    hf_source *source = state->log->source;
    if (state->profile->marks.count > MAX_MARKS)
        return NULL;

    hf_mark mark = {.time = event->time};
    if (state->profile->marks.count == MAX_MARKS)
        hf_warn(source->warnings, "%s: it has over %d markers; the others are on the timeline, but are not marks",
                source->name, MAX_MARKS);
    HF_TRY(hf_ghc_intern_text(state->log, hf_ghc_rest(&event->payload), &mark.name));
    return hf_vector_push(&state->profile->marks, mark);
}

/* A thread of the profile is a capability. */
static hf_error *note_time_sample(indexer *state, hf_cursor *payload)
{
    uint64_t capability = hf_ghc_number(payload, 4);
    state->run.contents |= HF_GHC_HAS_TIME_SAMPLES;
    state->profile->contents |= HF_HAS_CPU;
    while (capability < HF_GHC_MAX_CAPABILITIES && state->profile->threads.count <= capability) {
        hf_thread thread = {.id = state->profile->threads.count};
        state->log->name.length = 0;
        hf_buffer_printf(&state->log->name, "capability %" PRIu64, thread.id);
        HF_TRY(hf_buffer_error(&state->log->name));
        HF_TRY(
            hf_code_intern_name(&state->profile->code, hf_slice_of(hf_buffer_text(&state->log->name)), &thread.name));
        HF_TRY(hf_vector_push(&state->profile->threads, thread));
    }
    return NULL;
}

static void note_breakdown(indexer *state, uint64_t number)
{
    static const char letters[] = " cmdyrbTie";
    char letter = letters[number < strlen(letters) ? number : 0];
    state->log->bands_are_info_tables = letter == 'i';
    state->profile->census_bands = hf_ghc_census_bands(letter);
}

static hf_error *note_profiling(indexer *state, hf_ghc_event *event, uint64_t offset)
{
    switch (event->type) {
    case HF_GHC_COST_CENTRE:
    case HF_GHC_INFO_TABLE:
        return hf_ghc_note_definition(state->log, event, offset);
    case HF_GHC_TIME_SAMPLE:
        return note_time_sample(state, &event->payload);
    case HF_GHC_TIME_PROFILE:
        state->profile->cpu_period_ns = hf_ghc_number(&event->payload, 8);
        return NULL;
    case HF_GHC_HEAP_PROFILE:
        hf_cursor_bytes(&event->payload, 1 + 8); /* the profile's number and its period */
        note_breakdown(state, hf_ghc_number(&event->payload, 4));
        return NULL;
    default:
        state->log->has_late_censuses |= event->type == HF_GHC_LATE_CENSUS_BEGIN;
        state->run.contents |= HF_GHC_HAS_CENSUS;
        state->profile->contents |= HF_HAS_CENSUS;
        return NULL;
    }
}

static hf_error *note_event(indexer *state, hf_ghc_event *event, uint64_t offset)
{
    switch (event->type) {
    case HF_GHC_BLOCK:
        return begin_block(state, &event->payload, offset);
    case HF_GHC_RUNTIME:
    case HF_GHC_ARGUMENTS:
    case HF_GHC_PID:
    case HF_GHC_PARENT_PID:
    case HF_GHC_WALL_CLOCK:
        return describe_process(state, event);
    case HF_GHC_USER_MARKER:
        return add_mark(state, event);
    case HF_GHC_HEAP_SIZE:
        state->run.contents |= HF_GHC_HAS_GAUGES;
        return NULL;
    default:
        return event->type >= HF_GHC_HEAP_PROFILE && event->type <= HF_GHC_INFO_TABLE
                   ? note_profiling(state, event, offset)
                   : NULL;
    }
}

/* Goes as far as the events are sound. */
static hf_error *walk(indexer *state)
{
    for (;;) {
        uint64_t offset = hf_cursor_offset(&state->walker.view);
        if (HF_UNLIKELY(offset >= state->block_end))
            HF_TRY(end_run(state, offset));

        hf_ghc_event event;
        bool found;
        HF_TRY(hf_ghc_walker_next(&state->walker, &event, &found));
        if (!found)
            return NULL;
        if (event.type != HF_GHC_BLOCK)
            HF_TRY(hf_ghc_counts_add(&state->counts, &event));
        if (event.type >= HF_GHC_BLOCK)
            HF_TRY(note_event(state, &event, offset));
    }
}

/* Says why the walk stopped, and gives the offset at which it can go on, which may be the file's size. */
static uint64_t explain_stop(indexer *state, uint64_t offset)
{
    const hf_source *source = state->log->source;
    uint64_t size = hf_input_size(state->log->input);
    hf_cursor rest = state->walker.view;
    uint64_t type = hf_ghc_number(&rest, 2);
    if (type == HF_GHC_END_OF_DATA && (state->block_end >= size || offset + 2 == size)) {
        state->log->is_whole = true;
        if (offset + 2 < size)
            hf_warn(source->warnings, "%s: the log ends at byte %" PRIu64 "; left out the %" PRIu64 " bytes after it",
                    source->name, offset + 2, size - offset - 2);
        return size;
    }
    if (rest.problem || state->log->sizes.of_type[type] != HF_GHC_UNDECLARED) {
        hf_warn(source->warnings,
                "%s: the log is cut at byte %" PRIu64
                ", or is still being written; each capability's latest events may be missing",
                source->name, size);
        return size;
    }

    uint64_t resume = HF_MIN(state->block_end, size);
    hf_warn(source->warnings,
            "%s: the event at byte %" PRIu64 " is of a type that the header does not list; lost %" PRIu64 " bytes",
            source->name, offset, resume - offset);
    return resume;
}

static hf_error *walk_all(indexer *state)
{
    uint64_t size = hf_input_size(state->log->input);
    uint64_t offset;
    HF_TRY(hf_ghc_read_header(state->log->input, &state->log->sizes, &offset));
    hf_ghc_walker_seek(&state->walker, offset, size);
    HF_TRY(end_run(state, 0));
    do {
        HF_TRY(walk(state));
        uint64_t stop = hf_cursor_offset(&state->walker.view);
        offset = explain_stop(state, stop);
        hf_ghc_walker_seek(&state->walker, offset, size);
        HF_TRY(end_run(state, stop));
    } while (offset < size);
    return NULL;
}

static int compare_marks(const void *first_item, const void *second_item)
{
    const hf_mark *first = first_item;
    const hf_mark *second = second_item;
    return first->time != second->time ? HF_COMPARE(first->time, second->time) : HF_COMPARE(first->name, second->name);
}

hf_error *hf_ghc_index(hf_ghc_log *log)
{
    hf_profile *profile = &log->source->profile;
    profile->contents = HF_HAS_TIMELINE;
    profile->code.dotted_modules = true;
    HF_TRY(hf_vector_push(&profile->processes, (hf_process){0}));

    indexer state = {.log = log,
                     .profile = profile,
                     .walker = {log->input, &log->sizes},
                     .counts.file_bytes = hf_input_size(log->input)};
    hf_error *error = walk_all(&state);
    hf_ghc_walker_deinit(&state.walker);
    hf_ghc_counts_finish(&state.counts, log);
    profile->marks.count = HF_MIN(profile->marks.count, (size_t)MAX_MARKS);
    hf_vector_sort(&profile->marks, compare_marks);
    return error;
}
