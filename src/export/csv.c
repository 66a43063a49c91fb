/* A block's row has its fate in it, so it is written when the block ends, and only live blocks are kept. */
#include "export/csv.h"

#include <inttypes.h>

#include "analysis/heap/retained_stacks.h"
#include "analysis/merged/sums.h"
#include "analysis/select/time_range.h"
#include "analysis/stacks/sites.h"
#include "export/escaped_names.h"
#include "render/output.h"

#define NEVER UINT64_MAX

/* Where a sample was taken. */
typedef struct {
    hf_location_id innermost;
    hf_location_id user; /* see hf_site */
    hf_stack_id stack;
} origin;

typedef struct {
    hf_allocation allocation; /* without its stack */
    origin origin;
    uint64_t promoted;
} live_block;

typedef struct {
    const hf_profile *profile;
    hf_file *output;
    hf_buffer pending;
    hf_escaped_names names;
    hf_u32_vector locations;

    hf_string_id input;
    bool with_stacks;
    hf_stack_builder stacks;
    hf_sites sites;
    hf_vector(live_block) live; /* by tag */
    hf_u64_vector vacant;
} writer;

static void writer_deinit(writer *state)
{
    hf_buffer_deinit(&state->pending);
    hf_escaped_names_deinit(&state->names);
    hf_vector_deinit(&state->locations);
    hf_stack_builder_deinit(&state->stacks);
    hf_vector_deinit(&state->sites);
    hf_vector_deinit(&state->live);
    hf_vector_deinit(&state->vacant);
}

/* An apostrophe keeps a cell from being a formula. A cell can also start after a semicolon, since spreadsheets split
 * there in many countries, whatever the quotes. */
static void adapt_name(hf_buffer *output, hf_slice name)
{
    bool starts_cell = true;
    for (size_t index = 0; index < name.length; index++) {
        char letter = name.text[index];
        if (starts_cell && strchr("=+-@", letter))
            hf_buffer_u8(output, '\'');
        if (letter == '"')
            hf_buffer_u8(output, '"');
        hf_buffer_u8(output, (uint8_t)letter);
        starts_cell = letter == ';' || (starts_cell && (letter == ' ' || letter == '"'));
    }
}

/* Each of these puts a cell and the comma after it. */

static void put_number(writer *state, uint64_t number)
{
    hf_buffer_printf(&state->pending, "%" PRIu64 ",", number);
}

static void put_number_if(writer *state, bool is_known, uint64_t number)
{
    if (is_known)
        put_number(state, number);
    else
        hf_buffer_u8(&state->pending, ',');
}

static void put_time(writer *state, uint64_t time)
{
    put_number_if(state, time != NEVER, hf_microsecond_of(time));
}

static void put_name(writer *state, hf_string_id name)
{
    if (name) {
        hf_buffer_u8(&state->pending, '"');
        hf_escaped_names_append(&state->names, name, &state->pending);
        hf_buffer_u8(&state->pending, '"');
    }
    hf_buffer_u8(&state->pending, ',');
}

static hf_frame frame_of(const writer *state, hf_location_id location)
{
    return location ? hf_code_frames(&state->profile->code, location).items[0] : (hf_frame){0};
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
    hf_buffer_u8(&state->pending, '"');
    for (size_t depth = state->locations.count; depth > 0; depth--) {
        hf_escaped_names_append(&state->names, frame_of(state, state->locations.items[depth - 1]).function,
                                &state->pending);
        hf_buffer_append_text(&state->pending, depth > 1 ? " > " : "");
    }
    hf_buffer_append_text(&state->pending, "\",");
}

static hf_error *end_row(writer *state)
{
    HF_TRY(hf_buffer_error(&state->pending));
    state->pending.bytes[state->pending.length - 1] = '\n';
    return hf_output_flush(&state->pending, state->output, false);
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
    HF_TRY(hf_sites_update(&state->sites, &state->profile->code, NULL));
    *origin_out = (origin){.innermost = stack->locations[stack->depth - 1]};
    for (uint32_t depth = stack->depth; depth > 0 && !origin_out->user; depth--)
        origin_out->user = state->sites.items[stack->locations[depth - 1]].user;
    return state->with_stacks ? hf_stack_builder_add(&state->stacks, stack, &origin_out->stack) : NULL;
}

static uint64_t bytes_of(const writer *state, const hf_allocation *allocation)
{
    return hf_measure_apply(&(hf_measure){.scale = hf_profile_bytes_per_sample(state->profile)},
                            (double)allocation->samples);
}

static void put_start(writer *state, uint64_t time, uint32_t process)
{
    uint64_t pid = hf_profile_process(state->profile, process)->pid;
    put_name(state, state->input);
    put_time(state, time);
    put_number_if(state, pid != 0, pid);
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation, uint64_t *tag_out)
{
    writer *state = context;
    *tag_out = state->vacant.count ? state->vacant.items[--state->vacant.count] : state->live.count;
    HF_TRY(hf_vector_extend(&state->live, (size_t)*tag_out + 1));
    live_block *block = &state->live.items[*tag_out];
    *block = (live_block){.allocation = *allocation, .promoted = NEVER};
    return find_origin(state, &allocation->stack, &block->origin);
}

static hf_error *on_fate(void *context, uint64_t tag, hf_fate fate, uint64_t time)
{
    writer *state = context;
    live_block *block = &state->live.items[tag];
    if (fate == HF_FATE_PROMOTED) {
        block->promoted = time;
        return NULL;
    }

    const hf_allocation *allocation = &block->allocation;
    put_start(state, allocation->time, allocation->process);
    put_number(state, allocation->domain);
    hf_buffer_printf(&state->pending, "%s,", hf_heap_kind_name(allocation->heap));
    put_number(state, hf_block_of_allocation(state->profile, allocation, 0).bytes);
    put_number(state, allocation->samples);
    put_number(state, bytes_of(state, allocation));
    put_time(state, block->promoted);
    put_time(state, fate == HF_FATE_COLLECTED ? time : NEVER);
    HF_TRY(end_row_with_origin(state, block->origin));
    return hf_vector_push(&state->vacant, tag);
}

static hf_error *on_band(void *context, const hf_allocation *band, uint64_t *tag_out)
{
    writer *state = context;
    origin place;
    *tag_out = 0;
    HF_TRY(find_origin(state, &band->stack, &place));
    put_start(state, band->time, band->process);
    put_number(state, bytes_of(state, band));
    return end_row_with_origin(state, place);
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    writer *state = context;
    const hf_thread *thread = hf_profile_thread(state->profile, sample->thread);
    hf_measure time = {.scale = (double)state->profile->cpu_period_ns};
    origin place;
    HF_TRY(find_origin(state, &sample->stack, &place));
    put_start(state, sample->time, sample->process);
    put_number_if(state, thread->id != 0, thread->id);
    put_name(state, thread->name);
    put_number(state, sample->samples);
    put_number_if(state, time.scale > 0, hf_measure_apply(&time, (double)sample->samples));
    return end_row_with_origin(state, place);
}

static hf_error *write_samples(writer *state, const hf_choice *choice, hf_csv_table *table)
{
    hf_source *source = choice->source;
    hf_chosen_sink sink = {state, HF_SHOW_LINES, on_allocation, on_cpu_sample, on_fate};
    const char *columns = "domain,heap,block_bytes,samples,bytes,promoted_us,collected_us";
    if (hf_choice_is_cpu(choice)) {
        columns = "thread,thread_name,samples,cpu_ns";
    } else if (hf_choice_is_census(choice)) {
        columns = "bytes";
        sink = (hf_chosen_sink){state, HF_SHOW_LINES, on_band};
    }
    if (table->columns && strcmp(table->columns, columns) != 0)
        return hf_mixed_census_error(source);
    if (!table->columns)
        hf_buffer_printf(&state->pending,
                         "input,time_us,pid,%s,function,file,line,user_function,user_file,user_line%s\n", columns,
                         table->with_stacks ? ",stack" : "");
    table->columns = columns;

    HF_TRY(hf_code_intern_name(&source->profile.code, hf_slice_of(source->name), &state->input));
    HF_TRY(hf_choice_read(choice, &sink));
    return hf_output_flush(&state->pending, table->output, true);
}

hf_error *hf_csv_add_samples(hf_csv_table *table, const hf_choice *choice)
{
    const hf_profile *profile = &choice->source->profile;
    writer state = {.profile = profile,
                    .output = table->output,
                    .names = {&profile->code, adapt_name},
                    .with_stacks = table->with_stacks};
    hf_error *error = write_samples(&state, choice, table);
    writer_deinit(&state);
    return error;
}

static hf_error *write_paths(writer *state, const hf_stack_sums *sums)
{
    hf_buffer_append_text(&state->pending, "root,type,blocks,bytes,outside_bytes,path\n");
    for (size_t index = 0; index < sums->rows.count; index++) {
        const hf_stack_row *row = &sums->rows.items[index];
        HF_TRY(hf_stack_builder_unwind(&sums->stacks, row->stack, &state->locations));
        const hf_u32_vector *path = &state->locations;
        put_name(state, frame_of(state, path->items[path->count - 1]).function);
        put_name(state, frame_of(state, path->count > 1 ? path->items[0] : 0).function);
        for (size_t measure = 0; measure < HF_RETAINED_MEASURES; measure++)
            put_number(state, hf_stack_sums_value(sums, row, measure));
        put_stack(state);
        HF_TRY(end_row(state));
    }
    return hf_output_flush(&state->pending, state->output, true);
}

hf_error *hf_csv_write_retained(const hf_stack_sums *sums, hf_file *output)
{
    const hf_profile *profile = &sums->source->profile;
    writer state = {.profile = profile, .output = output, .names = {&profile->code, adapt_name}};
    hf_error *error = write_paths(&state, sums);
    writer_deinit(&state);
    return error;
}
