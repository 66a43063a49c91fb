#include "export/stacks.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/heap/names.h"
#include "analysis/heap/retained_stacks.h"
#include "base/invariant.h"
#include "query/parts.h"
#include "render/heap/words.h"

const hf_option hf_retained_options[] = {
    {"retained", NULL, "export a snapshot's bytes by the path that retains them, instead of samples"},
    {0},
};

typedef struct {
    hf_export *job;
    const hf_stack_format *format;
    hf_stack_export sum; /* of several inputs */
    hf_profile sum_profile;

    /* Of the input that is being read. */
    hf_stack_export *own;
    size_t column;
    bool keeps_order;
    hf_numbering tracks; /* by process and thread */
} gatherer;

void hf_stack_export_init(hf_stack_export *stacks, const hf_selection *selection, bool has_all_columns)
{
    const hf_profile *profile = &selection->source->profile;
    bool is_live = selection->filter.at.kind != HF_MOMENT_NONE || selection->filter.measure == HF_MEASURE_CENSUS;
    *stacks = (hf_stack_export){.table = {&profile->code, NULL, 1, {selection->scale}},
                                .column_names = {is_live ? "inuse_space" : "alloc_space"},
                                .measure = selection->filter.measure,
                                .name = selection->source->name,
                                .profile = profile};
    if (stacks->measure == HF_MEASURE_CPU)
        stacks->column_names[0] = "cpu";
    if (!hf_measure_has_blocks(stacks->measure) || !has_all_columns)
        return;

    static const char *const names[HF_MAX_COLUMNS] = {"alloc_objects", "alloc_space", "inuse_objects", "inuse_space"};
    hf_scale blocks = {HF_UNIT_BLOCKS, 1};
    stacks->table = (hf_stack_table){&profile->code, NULL, 4, {blocks, selection->scale, blocks, selection->scale}};
    memcpy((void *)stacks->column_names, (const void *)names, sizeof names);
    stacks->main_column = is_live ? HF_LIVE_BYTES : HF_ALLOCATED_BYTES;
}

void hf_stack_export_deinit(hf_stack_export *stacks)
{
    hf_stack_table_deinit(&stacks->table);
    for (size_t index = 0; index < stacks->tracks.count; index++)
        hf_vector_deinit(&stacks->tracks.items[index].samples);
    hf_vector_deinit(&stacks->tracks);
}

hf_error *hf_mixed_census_error(const hf_source *source)
{
    return hf_error_create(HF_ERROR_USAGE, "%s: censuses and sampled allocations cannot go in one export",
                           source->name);
}

static hf_error *write_stacks(const gatherer *state, const hf_stack_export *stacks)
{
    HF_VALIDATE(hf_stack_table_fault(&stacks->table));
    if (stacks->table.rows.count == 0)
        hf_warn(state->job->request.warnings, "%s: there is nothing to count, so the export is empty", stacks->name);
    return state->format->write(stacks, state->job);
}

/* The sum covers the time from the earliest input's start to the latest one's end. */
static void cover_time(gatherer *state, const hf_stack_export *added)
{
    uint64_t *start = &state->sum_profile.start_unix_ns;
    uint64_t added_start = added->profile->start_unix_ns;
    if (added_start == 0)
        return;
    uint64_t end = HF_MAX(*start + state->sum.to, added_start + added->to);
    *start = *start ? HF_MIN(*start, added_start + added->from) : added_start + added->from;
    state->sum.to = end - *start;
}

static hf_error *write_or_add(gatherer *state, const hf_source *source, const hf_stack_export *own)
{
    if (state->job->request.file_count == 1)
        return write_stacks(state, own);

    hf_stack_export *sum = &state->sum;
    if (!sum->name) {
        *sum = (hf_stack_export){.main_column = own->main_column, own->measure, "several files", &state->sum_profile};
        memcpy((void *)sum->column_names, (const void *)own->column_names, sizeof sum->column_names);
    }
    if (own->measure != sum->measure)
        return hf_mixed_census_error(source);
    cover_time(state, own);
    return hf_stack_table_add(&sum->table, &own->table);
}

static hf_error *add_to_track(gatherer *state, const hf_sample *sample, hf_stack_id stack)
{
    uint64_t number;
    HF_TRY(hf_numbering_use(&state->tracks, hf_pair(sample->process, sample->thread), &number));
    if (number == state->own->tracks.count)
        HF_TRY(hf_vector_push(&state->own->tracks, (hf_sample_track){sample->process, sample->thread}));
    hf_sample_track *track = &state->own->tracks.items[number];
    return hf_vector_push(&track->samples, (hf_timed_sample){sample->start.time, stack, sample->count});
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the sink's type decides. */
static hf_error *add_sample(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag)
{
    (void)tag;
    gatherer *state = context;
    hf_stack_table *table = &state->own->table;
    hf_stack_id id;
    double *sums;
    HF_TRY(hf_stack_builder_add(&table->builder, stack, &id));
    HF_TRY(hf_stack_table_row(table, id, &sums));
    sums[state->column] += (double)sample->count;
    if (state->column > 0)
        sums[state->column - 1] += hf_sample_blocks(sample, table->scales[state->column]);
    state->own->to = HF_MAX(state->own->to, sample->start.time);
    return state->keeps_order ? add_to_track(state, sample, id) : NULL;
}

static hf_error *fill_column(gatherer *state, hf_selection *selection, const hf_bounds *bounds, size_t column)
{
    state->column = column;
    HF_TRY(hf_sample_stream_read(selection->source, bounds, &selection->filter.frames,
                                 &(hf_sample_sink){state, state->format->form, add_sample}));
    state->own->from = HF_MIN(bounds->earliest_start.time, state->own->to);
    return NULL;
}

/* The main column is what `top` counts. With all columns, allocations have what was allocated up to the filter's
 * moment, or else the end, and what was live then. */
static hf_error *fill_columns(gatherer *state, hf_selection *selection)
{
    HF_TRY(fill_column(state, selection, &selection->bounds, state->own->main_column));
    if (state->own->table.column_count == 1)
        return NULL;

    bool has_moment = state->own->main_column == HF_LIVE_BYTES;
    hf_filter filter = selection->filter;
    filter.at = (hf_moment){.kind = has_moment ? HF_MOMENT_NONE : HF_MOMENT_END};
    hf_bounds other = hf_filter_bind(&filter, selection->bounds.peak);
    other.latest_start = selection->bounds.latest_start;
    other.needs_start = true;
    return fill_column(state, selection, &other, has_moment ? HF_ALLOCATED_BYTES : HF_LIVE_BYTES);
}

static hf_error *add_selection(hf_request *request, hf_selection *selection, void *context)
{
    gatherer *state = context;
    hf_stack_export own;
    hf_stack_export_init(&own, selection, state->format->has_all_columns);
    state->own = &own;
    state->keeps_order = request->file_count == 1 && (state->format->ordered & 1u << own.measure);
    hf_error *error = fill_columns(state, selection);
    if (!error)
        error = write_or_add(state, selection->source, &own);
    state->own = NULL;
    hf_stack_export_deinit(&own);
    return error;
}

static hf_error *add_samples(hf_request *request, hf_session_file *file, void *state)
{
    const hf_profile *profile = &file->source->profile;
    if (profile->snapshots.count > 0 && !(profile->contents & (HF_HAS_MEMORY | HF_HAS_CPU | HF_HAS_NATIVE)))
        return hf_error_create(HF_ERROR_ABSENT, "%s has no samples; add --retained for its snapshots",
                               file->source->name);
    return hf_request_select(request, file, (hf_setting){0}, add_selection, state);
}

static hf_error *add_retained(gatherer *state, hf_session_file *file, hf_frame_filter *frames, hf_stack_export *own)
{
    const hf_settings *settings = state->job->request.settings;
    hf_heap *heap;
    HF_TRY(hf_frame_filter_parse(settings, frames));
    HF_TRY(hf_session_heap(file, settings, frames->drops_stacks ? HF_GRAPH_SAMPLES : 0, &heap));
    if (!state->format->has_all_columns && hf_has_notable_outside(heap->total))
        hf_warn(file->source->warnings,
                "%s: this format leaves out the snapshot's %s outside the heap; pprof and csv have it", own->name,
                hf_size_text(heap->total.outside_bytes).text);

    own->from = own->to = hf_heap_entry(heap)->time;
    HF_TRY(hf_retained_stacks_compute(heap, frames, &own->table));
    return write_or_add(state, file->source, own);
}

static hf_error *add_snapshot(hf_request *request, hf_session_file *file, void *state)
{
    (void)request;
    hf_frame_filter frames = {0};
    hf_stack_export own = {.column_names = {"retained_objects", "retained_space", "outside_space"},
                           .main_column = HF_RETAINED_BYTES,
                           .name = file->source->name,
                           .profile = &file->source->profile};
    hf_error *error = add_retained(state, file, &frames, &own);
    hf_stack_export_deinit(&own);
    hf_frame_filter_deinit(&frames);
    return error;
}

hf_error *hf_export_stacks(hf_export *job, const hf_stack_format *format)
{
    bool is_retained = hf_request_text(&job->request, "retained") != NULL;
    const char *misplaced = hf_export_flag_besides(job, "retained at process focus ignore label");
    if (is_retained && misplaced)
        return hf_error_create(
            HF_ERROR_USAGE, "--%s does not go with --retained, whose filters are --at, --process, --focus and --ignore",
            misplaced);
    HF_TRY(hf_export_create(job));

    gatherer state = {job, format};
    hf_error *error = hf_request_each_file(&job->request, is_retained ? add_snapshot : add_samples, &state);
    if (!error && job->request.file_count > 1) {
        if (state.sum.measure == HF_MEASURE_CPU)
            hf_scale_warn(state.sum.table.scales[0], job->request.warnings);
        error = write_stacks(&state, &state.sum);
    }
    hf_stack_export_deinit(&state.sum);
    hf_numbering_deinit(&state.tracks);
    return error;
}

uint64_t hf_export_number(double value)
{
    value = round(value);
    if (!(value > 0))
        return 0;
    return value < (double)INT64_MAX ? (uint64_t)value : INT64_MAX;
}

hf_shown_column hf_show_column(const hf_stack_export *stacks, size_t column, bool as_samples)
{
    static const char *const units[] = {
        [HF_UNIT_BYTES] = "bytes", [HF_UNIT_NANOSECONDS] = "nanoseconds", [HF_UNIT_BLOCKS] = "count"};
    hf_scale scale = stacks->table.scales[column];
    if (scale.unit == HF_UNIT_NANOSECONDS && (as_samples || scale.per_sample == 0))
        return (hf_shown_column){"samples", "count", column, 1};
    return (hf_shown_column){stacks->column_names[column], units[scale.unit], column, scale.per_sample};
}

void hf_function_list_deinit(hf_function_list *list)
{
    hf_numbering_deinit(&list->names);
    hf_vector_deinit(&list->files);
}

hf_error *hf_function_list_use(hf_function_list *list, const hf_frame *frame, uint64_t *number_out)
{
    HF_TRY(hf_numbering_use(&list->names, frame->function, number_out));
    HF_TRY(hf_vector_extend(&list->files, (size_t)*number_out + 1));
    if (list->files.items[*number_out] == 0)
        list->files.items[*number_out] = frame->file;
    return NULL;
}

void hf_append_track_name(const hf_stack_export *stacks, const hf_sample_track *track, hf_buffer *text)
{
    const hf_profile *profile = stacks->profile;
    const hf_process *process = hf_profile_process(profile, track->process);
    const char *executable = hf_base_name(hf_code_name(&profile->code, process->executable));
    hf_buffer_append_text(text, *executable ? executable : hf_base_name(stacks->name));
    if (process->pid)
        hf_buffer_printf(text, " %" PRIu64, process->pid);

    const hf_thread *thread = hf_profile_thread(profile, track->thread);
    if (stacks->measure == HF_MEASURE_NATIVE)
        hf_buffer_append_text(text, ", C's memory");
    else if (stacks->measure != HF_MEASURE_CPU)
        hf_buffer_printf(text, ", domain %" PRIu32, track->thread);
    else if (thread->id)
        hf_buffer_printf(text, ", %s %" PRIu64, thread->name ? hf_code_name(&profile->code, thread->name) : "thread",
                         thread->id);
}
