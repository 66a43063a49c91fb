/* A live process and a core file both become an image, which the one walker reads.
 *
 * A process is stopped until all its threads are well placed: those that are not run on for a moment while the others
 * stay held, and now and then all run, in case one waits for another. It is then copied and released, and the walk
 * reads the copy. Its memory is never written to. */
#include "capture/attach/attach.h"

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

#include <stdio.h>

#include "capture/attach/positions.h"
#include "capture/attach/process_memory.h"
#include "capture/attach/tracee.h"
#include "ocaml/names.h"
#include "os/os.h"
#include "recording/event_writer.h"

#ifdef __linux__
#include "capture/attach/linux/core_file.h"
#endif

/* A collection that moves blocks cannot be settled for, so it is awaited this long whatever the patience. */
#define COLLECTION_TIMEOUT_NS UINT64_C(60000000000)

enum {
    SHORTEST_RUN_NS = 50000,
    RUN_STEP_NS = 37000,
    TRIES_WHILE_HOLDING = 40,
    TRIES_WITH_FOREIGN_CODE = 100,
    MAX_WALKS = 5,
};

typedef struct {
    hf_target target;
    hf_positions positions;
    hf_tracee tracee;
    hf_process_memory memory;
    bool has_contents;
    hf_buffer *recording;
} capture;

static void capture_deinit(capture *state)
{
    hf_tracee_deinit(&state->tracee);
    hf_vector_deinit(&state->positions);
    hf_target_deinit(&state->target);
    hf_process_memory_deinit(&state->memory);
}

static hf_error *locate_threads(capture *state, hf_address_space memory)
{
    HF_TRY(hf_target_find_domains(&state->target, &memory));
    return hf_positions_find(&state->target, &memory, &state->positions);
}

static hf_position_kind worst_position(const capture *state)
{
    hf_position_kind worst = HF_AT_REST;
    for (size_t index = 0; index < state->positions.count; index++)
        worst = HF_MAX(worst, state->positions.items[index].kind);
    return worst;
}

static bool append_chunk(void *recording, const uint8_t *chunk, uint32_t length)
{
    hf_buffer_append(recording, chunk, length);
    return !hf_buffer_error(recording);
}

static void note_position(const hf_target *target, const hf_position *position, hf_event_writer *writer, uint64_t time)
{
    if (position->kind != HF_IN_C_CALL && position->kind != HF_BETWEEN_POINTS)
        return;
    const hf_symbol *symbol = hf_ocaml_symbol_at(&target->program.symbols, position->return_address);
    hf_ocaml_name name = hf_ocaml_symbol_name(symbol ? symbol->name : "unnamed code");
    char note[sizeof name + 256];
    snprintf(note, sizeof note,
             position->kind == HF_IN_C_CALL
                 ? "the stack of system thread %d is exact only up to its call of C: it was in %s, and what only C's "
                   "own variables held is missing"
                 : "the stack of system thread %d is not exact: it was in %s between two safe points, and what only "
                   "its innermost frames held is missing",
             position->thread->id, name.text);
    hf_event_writer_note(writer, time, note);
}

static void each_copied_range(void *context, hf_range_visitor visit, void *visit_context)
{
    const hf_memory_ranges *ranges = &((const hf_image *)context)->copied;
    for (const hf_memory_range *range = ranges->items; range != ranges->items + ranges->count; range++)
        visit(visit_context, range->start, range->end, range->end);
}

static hf_error *write_recording(capture *state, const char *name)
{
    hf_target *target = &state->target;
    hf_process_description process = {
        .pid = target->image.pid,
        .first_id = 1,
        .unix_ns = hf_unix_ns(),
        .word_size = 8 * HF_WORD_BYTES,
        .executable = target->image.executable,
        .command_line = target->image.command_line,
        .runtime = target->runtime.layout.name,
    };
    hf_chunk_output output = {append_chunk, state->recording, hf_unique_number()};
    uint64_t time = hf_monotonic_ns();
    hf_event_writer writer;
    hf_event_writer_init(&writer, output, (hf_code_resolver){0}, time, &process);
    for (size_t index = 0; index < state->positions.count; index++)
        note_position(target, &state->positions.items[index], &writer, time);
    if (target->lacks_finalisers)
        hf_event_writer_note(&writer, time, "the finalisers were not found, so what only they hold is missing");
    hf_event_writer_end(&writer, time);
    hf_event_writer_deinit(&writer);

    uint64_t live_bytes;
    target->program.space = hf_image_space(&target->image);
    target->program.each_range = each_copied_range;
    target->program.range_context = &target->image;
    target->program.memory = (hf_memory_sizes){.resident = target->image.resident_bytes};
    hf_snapshot_description description = {time, hf_slice_of(name), .has_contents = state->has_contents};
    HF_TRY(hf_ocaml_walk(&target->program, output, description, &live_bytes));
    return hf_buffer_error(state->recording);
}

static hf_error *walk_image(capture *state, const char *name)
{
    if (state->target.program.domains.count == 0)
        return hf_error_create(HF_ERROR_ABSENT, "OCaml's runtime is not running in the process");
    if (worst_position(state) == HF_MOVING_BLOCKS) {
        return hf_error_create(HF_ERROR_ABSENT,
                               "the process was caught in a collection that moves blocks, when the heap "
                               "cannot be read; try another moment");
    }
    HF_TRY(hf_target_find_hidden_roots(&state->target));
    HF_TRY(hf_positions_save(&state->target, &state->positions));
    return write_recording(state, name);
}

static hf_error *stop_and_locate(capture *state)
{
    hf_image *image = &state->target.image;
    HF_TRY(hf_tracee_stop(&state->tracee));
    image->threads.count = 0;
    for (size_t index = 0; index < state->tracee.held.count; index++)
        HF_TRY(hf_vector_push(&image->threads, state->tracee.held.items[index].thread));

    hf_process_memory glimpses = {.pid = state->tracee.pid};
    hf_error *error = locate_threads(state, hf_process_memory_space(&glimpses));
    hf_process_memory_deinit(&glimpses);
    return error;
}

/* The runs differ in length, so that they don't keep step with a loop. */
static void run_briefly(capture *state, size_t tries)
{
    size_t turn = tries % TRIES_WHILE_HOLDING;
    for (size_t index = 0; index < state->positions.count; index++) {
        const hf_position *position = &state->positions.items[index];
        if (position->kind != HF_AT_SAFE_POINT || turn == 0)
            hf_tracee_release_thread(&state->tracee, position->thread->id);
    }
    hf_tracee_pause(SHORTEST_RUN_NS + (long)turn * RUN_STEP_NS);
}

/* Lowers its demands as the time runs out. */
static hf_position_kind worst_acceptable(size_t tries, uint64_t waited_ns, uint64_t patience_ns)
{
    if (waited_ns >= patience_ns)
        return waited_ns - patience_ns >= COLLECTION_TIMEOUT_NS ? HF_MOVING_BLOCKS : HF_BETWEEN_POINTS;
    if (waited_ns >= patience_ns / 2)
        return HF_IN_C_CALL;
    return tries > TRIES_WITH_FOREIGN_CODE ? HF_IN_FOREIGN_CODE : HF_AT_SAFE_POINT;
}

static hf_error *stop_at_good_moment(capture *state, uint64_t patience_ns)
{
    uint64_t start = hf_monotonic_ns();
    for (size_t tries = 1;; tries++) {
        HF_TRY(stop_and_locate(state));
        uint64_t waited_ns = hf_monotonic_ns() - start;
        bool has_started = state->target.program.domains.count > 0 || waited_ns >= patience_ns;
        if (state->tracee.is_suspended ||
            (has_started && worst_position(state) <= worst_acceptable(tries, waited_ns, patience_ns)))
            return NULL;
        run_briefly(state, tries);
    }
}

static hf_error *snapshot_process(capture *state, uint64_t patience_ns)
{
    HF_TRY(hf_process_memory_copy_files(&state->memory, &state->target.image, &state->target.program.symbols));
    HF_TRY(hf_target_open(&state->target));

    size_t start = state->recording->length;
    for (size_t walks = 1;; walks++) {
        HF_TRY(stop_at_good_moment(state, patience_ns));
        HF_TRY(hf_process_memory_copy_all(&state->memory, &state->target.image));
        hf_tracee_release(&state->tracee);
        hf_error *error = walk_image(state, "attach");
        if (!error || error->kind != HF_ERROR_DAMAGED || walks == MAX_WALKS || state->tracee.is_suspended)
            return error;
        hf_error_destroy(error);
        state->recording->length = start;
    }
}

hf_error *hf_snapshot_process(int pid, uint64_t patience_ns, bool has_contents, hf_buffer *recording)
{
    capture state = {.tracee.pid = pid, .memory.pid = pid, .has_contents = has_contents, .recording = recording};
    hf_error *error = hf_error_prefix(snapshot_process(&state, patience_ns), "process %d", pid);
    capture_deinit(&state);
    return error;
}

#else

hf_error *hf_snapshot_process(int pid, uint64_t patience_ns, bool has_contents, hf_buffer *recording)
{
    (void)pid;
    (void)patience_ns;
    (void)has_contents;
    (void)recording;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "snapshots of a running process need " HF_KNOWN_SYSTEMS "; "
                                                  "link the holdfast library and call Holdfast.snapshot instead");
}

#endif

#if defined(HF_CAN_SNAPSHOT_FROM_OUTSIDE) && defined(__linux__)

static hf_error *snapshot_core(capture *state, const char *core, const char *executable)
{
    HF_TRY(hf_core_file_read(core, &state->target.image));
    HF_TRY(hf_image_load_files(&state->target.image, executable, "", &state->target.program.symbols));
    HF_TRY(hf_target_open(&state->target));
    HF_TRY(locate_threads(state, hf_image_space(&state->target.image)));
    return walk_image(state, "core");
}

hf_error *hf_snapshot_core(const char *core, const char *executable, bool has_contents, hf_buffer *recording)
{
    capture state = {.has_contents = has_contents, .recording = recording};
    hf_error *error = hf_error_prefix(snapshot_core(&state, core, executable), "%s", core);
    capture_deinit(&state);
    return error;
}

#else

hf_error *hf_snapshot_core(const char *core, const char *executable, bool has_contents, hf_buffer *recording)
{
    (void)core;
    (void)executable;
    (void)has_contents;
    (void)recording;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "snapshots of a core file need Linux on " HF_KNOWN_PROCESSORS "; "
                                                  "link the holdfast library and call Holdfast.snapshot instead");
}

#endif
