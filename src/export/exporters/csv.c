/* Tables as RFC 4180 has them, with a header. No cell is a formula to a spreadsheet.
 *
 * A block's row has its fate in it, so it is written when the block ends, and only live blocks are kept. */
#include "export/stacks.h"

#include <inttypes.h>

#include "analysis/select/time_range.h"
#include "analysis/stacks/sites.h"
#include "export/output.h"
#include "render/csv.h"

#define NEVER UINT64_MAX

static const hf_option options[] = {
    {"stacks", NULL, "with csv, add a column with each sample's whole stack"},
    {0},
};

/* Where a sample was taken. */
typedef struct {
    hf_location_id innermost;
    hf_location_id user; /* see hf_site */
    hf_stack_id stack;
} origin;

typedef struct {
    origin origin;
    uint64_t promoted;
} live_block;

typedef struct {
    hf_output output;
    hf_u32_vector locations;

    const hf_profile *profile;
    hf_scale scale;
    hf_string_id input;
    bool with_stacks;
    hf_stack_builder stacks;
    hf_sites sites;
    hf_vector(live_block) live; /* by tag */
} writer;

static void writer_deinit(writer *state)
{
    hf_output_deinit(&state->output);
    hf_vector_deinit(&state->locations);
    hf_stack_builder_deinit(&state->stacks);
    hf_vector_deinit(&state->sites);
    hf_vector_deinit(&state->live);
}

/* Each of these puts a cell and the comma after it. */

static void put_number(writer *state, uint64_t number)
{
    hf_buffer_printf(&state->output.pending, "%" PRIu64 ",", number);
}

static void put_number_if(writer *state, bool is_known, uint64_t number)
{
    if (is_known)
        put_number(state, number);
    else
        hf_buffer_u8(&state->output.pending, ',');
}

static void put_time(writer *state, uint64_t time)
{
    put_number_if(state, time != NEVER, hf_microsecond_of(time));
}

static void put_name(writer *state, hf_string_id name)
{
    if (name) {
        hf_buffer_u8(&state->output.pending, '"');
        hf_output_append_name(&state->output, name, &state->output.pending);
        hf_buffer_u8(&state->output.pending, '"');
    }
    hf_buffer_u8(&state->output.pending, ',');
}

static hf_frame frame_of(const writer *state, hf_location_id location)
{
    return location ? hf_code_frames(state->output.code, location).items[0] : (hf_frame){0};
}

static void put_frame(writer *state, hf_location_id location)
{
    hf_frame frame = frame_of(state, location);
    put_name(state, frame.function);
    put_name(state, frame.file);
    put_number_if(state, frame.line != 0, frame.line);
}

/* The stack that was last unwound into `locations`. */
static void put_stack(writer *state)
{
    hf_buffer_u8(&state->output.pending, '"');
    for (size_t depth = state->locations.count; depth > 0; depth--) {
        hf_output_append_name(&state->output, frame_of(state, state->locations.items[depth - 1]).function,
                              &state->output.pending);
        hf_buffer_append_text(&state->output.pending, depth > 1 ? " > " : "");
    }
    hf_buffer_append_text(&state->output.pending, "\",");
}

static hf_error *end_row(writer *state)
{
    HF_TRY(hf_buffer_error(&state->output.pending));
    state->output.pending.bytes[state->output.pending.length - 1] = '\n';
    return hf_output_flush(&state->output, false);
}

static hf_error *end_row_with_origin(writer *state, origin place)
{
    put_frame(state, place.innermost);
    put_frame(state, place.user);
    if (state->with_stacks) {
        HF_TRY(hf_stack_builder_unwind(&state->stacks, place.stack, &state->locations));
        put_stack(state);
    }
    return end_row(state);
}

static hf_error *find_origin(writer *state, const hf_stack *stack, origin *origin_out)
{
    HF_TRY(hf_sites_update(&state->sites, state->output.code, NULL));
    *origin_out = (origin){.innermost = stack->locations[stack->depth - 1]};
    hf_site site = {0};
    for (uint32_t depth = stack->depth; depth > 0 && site.origin != HF_CODE_OWN; depth--)
        site = hf_site_extend(state->sites.items[stack->locations[depth - 1]], site);
    origin_out->user = site.user;
    return state->with_stacks ? hf_stack_builder_add(&state->stacks, stack, &origin_out->stack) : NULL;
}

static void put_start(writer *state, const hf_sample *sample)
{
    uint64_t pid = hf_profile_process(state->profile, sample->process)->pid;
    put_name(state, state->input);
    put_time(state, sample->start.time);
    put_number_if(state, pid != 0, pid);
}

static void put_amount(writer *state, const hf_sample *sample)
{
    put_number_if(state, state->scale.per_sample > 0,
                  hf_export_number((double)sample->count * state->scale.per_sample));
}

/* NOLINTBEGIN(readability-non-const-parameter): the sink's type decides. */
static hf_error *start_block(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag)
{
    (void)sample;
    writer *state = context;
    HF_TRY(hf_vector_extend(&state->live, (size_t)*tag + 1));
    state->live.items[*tag].promoted = NEVER;
    return find_origin(state, stack, &state->live.items[*tag].origin);
}

static hf_error *promote_block(void *context, uint64_t time, uint64_t tag)
{
    ((writer *)context)->live.items[tag].promoted = time;
    return NULL;
}

static hf_error *end_block(void *context, const hf_sample *sample, uint64_t tag)
{
    writer *state = context;
    put_start(state, sample);
    put_number(state, sample->thread);
    hf_buffer_printf(&state->output.pending, "%s,", hf_heap_kind_name(hf_sample_heap(sample)));
    put_number(state, sample->bytes);
    put_number(state, sample->count);
    put_amount(state, sample);
    put_time(state, state->live.items[tag].promoted);
    put_time(state, sample->flags & HF_SAMPLE_COLLECTED ? sample->end.time : NEVER);
    return end_row_with_origin(state, state->live.items[tag].origin);
}

/* A band, or a CPU sample. */
static hf_error *write_sample(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag)
{
    (void)tag;
    writer *state = context;
    origin place;
    HF_TRY(find_origin(state, stack, &place));
    put_start(state, sample);
    if (state->scale.unit == HF_UNIT_NANOSECONDS) {
        const hf_thread *thread = hf_profile_thread(state->profile, sample->thread);
        put_number_if(state, thread->id != 0, thread->id);
        put_name(state, thread->name);
        put_number(state, sample->count);
    }
    put_amount(state, sample);
    return end_row_with_origin(state, place);
}
/* NOLINTEND(readability-non-const-parameter) */

typedef struct {
    hf_file *output;
    const char *columns; /* those that depend on the measure, once the header is written */
} table;

static hf_error *write_samples(writer *state, hf_selection *selection, table *whole)
{
    static const char of_blocks[] = "domain,heap,block_bytes,samples,bytes,promoted_us,collected_us";
    static const char *const columns[HF_MEASURE_COUNT] = {
        [HF_MEASURE_ALLOCATIONS] = of_blocks,
        [HF_MEASURE_NATIVE] = of_blocks,
        [HF_MEASURE_CENSUS] = "bytes",
        [HF_MEASURE_CPU] = "thread,thread_name,samples,cpu_ns",
    };
    hf_source *source = selection->source;
    hf_measure measure = selection->filter.measure;
    if (whole->columns && whole->columns != columns[measure])
        return hf_mixed_census_error(source);
    if (!whole->columns)
        hf_buffer_printf(&state->output.pending,
                         "input,time_us,pid,%s,function,file,line,user_function,user_file,user_line%s\n",
                         columns[measure], state->with_stacks ? ",stack" : "");
    whole->columns = columns[measure];

    hf_sample_sink sink = {state, HF_SHOW_LINES, write_sample};
    if (hf_measure_has_blocks(measure))
        sink = (hf_sample_sink){state, HF_SHOW_LINES, start_block, end_block, promote_block};
    HF_TRY(hf_code_intern_name(&source->profile.code, hf_slice_of(source->name), &state->input));
    HF_TRY(hf_selection_read(selection, &sink));
    return hf_output_flush(&state->output, true);
}

static hf_error *add_selection(hf_request *request, hf_selection *selection, void *context)
{
    table *whole = context;
    const hf_profile *profile = &selection->source->profile;
    writer state = {.output = {whole->output, &profile->code, .is_text = true, hf_csv_adapt_name},
                    .profile = profile,
                    .scale = selection->scale,
                    .with_stacks = hf_request_text(request, "stacks") != NULL};
    hf_error *error = write_samples(&state, selection, whole);
    writer_deinit(&state);
    return error;
}

static hf_error *add_file(hf_request *request, hf_session_file *file, void *whole)
{
    return hf_request_select(request, file, (hf_setting){0}, add_selection, whole);
}

static hf_error *write_paths(writer *state, const hf_stack_export *stacks)
{
    hf_buffer_append_text(&state->output.pending, "root,type,blocks,bytes,outside_bytes,path\n");
    for (size_t row = 0; row < stacks->table.rows.count; row++) {
        HF_TRY(hf_stack_builder_unwind(&stacks->table.builder, stacks->table.rows.items[row], &state->locations));
        const hf_u32_vector *path = &state->locations;
        put_name(state, frame_of(state, path->items[path->count - 1]).function);
        put_name(state, frame_of(state, path->count > 1 ? path->items[0] : 0).function);
        for (size_t column = 0; column < stacks->table.column_count; column++)
            put_number(state, hf_shown_value(stacks, hf_show_column(stacks, column, false), row));
        put_stack(state);
        HF_TRY(end_row(state));
    }
    return hf_output_flush(&state->output, true);
}

static hf_error *write_retained(const hf_stack_export *stacks, const hf_export *job)
{
    writer state = {{job->output, stacks->table.code, .is_text = true, hf_csv_adapt_name}};
    hf_error *error = write_paths(&state, stacks);
    writer_deinit(&state);
    return error;
}

static hf_error *export_csv(hf_export *job)
{
    if (hf_request_text(&job->request, "retained"))
        return hf_export_stacks(job, &(hf_stack_format){.has_all_columns = true, .write = write_retained});
    HF_TRY(hf_export_create(job));
    return hf_request_each_file(&job->request, add_file, &(table){job->output});
}

const hf_exporter hf_exporter_csv = {
    .name = "csv",
    .summary = "a row for each sample, for DuckDB and spreadsheets",
    .options = {options, hf_retained_options, HF_SAMPLE_FILTERS},
    .write = export_csv,
};
