/* speedscope's evented profiles, in which a stack costs only the frames that differ from those of the one before. */
#include "export/stacks.h"

#include <inttypes.h>

#include "analysis/heap/names.h"
#include "export/output.h"

typedef struct {
    const hf_stack_export *stacks;
    hf_shown_column shown;
    hf_output json;
    hf_function_list frames;
    hf_buffer name;

    /* Of the profile that is being written. */
    hf_stack_id open;
    hf_u32_vector opening;
    double sum;
    const char *separator;
} writer;

static uint64_t position(const writer *state)
{
    return hf_export_number(state->sum * state->shown.per_sample);
}

static hf_error *write_event(writer *state, char type, hf_location_id location)
{
    uint64_t frame;
    HF_TRY(hf_function_list_use(&state->frames, hf_only_frame(state->stacks, location), &frame));
    hf_buffer_printf(&state->json.pending, "%s{\"type\":\"%c\",\"frame\":%" PRIu64 ",\"at\":%" PRIu64 "}",
                     state->separator, type, frame, position(state));
    state->separator = ",";
    return hf_output_flush(&state->json, false);
}

/* A parent has a smaller number, so the greater of two stacks is never their common prefix. */
static hf_error *write_stack(writer *state, hf_stack_id stack, double sum)
{
    const hf_stack_builder *builder = &state->stacks->table.builder;
    state->opening.count = 0;
    for (hf_stack_id wanted = stack; wanted != state->open;) {
        if (wanted > state->open)
            HF_TRY(hf_vector_push(&state->opening, hf_stack_builder_pop(builder, &wanted)));
        else
            HF_TRY(write_event(state, 'C', hf_stack_builder_pop(builder, &state->open)));
    }
    while (state->opening.count > 0)
        HF_TRY(write_event(state, 'O', state->opening.items[--state->opening.count]));
    state->open = stack;
    state->sum += sum;
    return NULL;
}

/* `track` is NULL for the rows. */
static hf_error *write_profile(writer *state, const hf_sample_track *track)
{
    const hf_stack_export *stacks = state->stacks;
    hf_buffer *pending = &state->json.pending;
    state->name.length = 0;
    if (track)
        hf_append_track_name(stacks, track, &state->name);
    else
        hf_buffer_printf(&state->name, "%s: %s", hf_base_name(stacks->name), state->shown.name);
    hf_buffer_append_text(pending, "{\"type\":\"evented\",\"name\":");
    hf_output_text(&state->json, hf_buffer_text(&state->name));
    HF_TRY(hf_buffer_error(&state->name));
    hf_buffer_printf(pending, ",\"unit\":\"%s\",\"startValue\":0,\"events\":[",
                     strcmp(state->shown.unit, "count") == 0 ? "none" : state->shown.unit);

    state->sum = 0;
    state->separator = "";
    for (size_t index = 0; track && index < track->samples.count; index++)
        HF_TRY(write_stack(state, track->samples.items[index].stack, (double)track->samples.items[index].samples));
    for (size_t index = 0; !track && index < stacks->table.rows.count; index++)
        HF_TRY(write_stack(state, stacks->table.rows.items[index],
                           hf_stack_table_sums(&stacks->table, index)[stacks->main_column]));
    HF_TRY(write_stack(state, 0, 0));
    hf_buffer_printf(pending, "],\"endValue\":%" PRIu64 "}", position(state));
    return NULL;
}

static hf_error *write_file(writer *state)
{
    const hf_stack_export *stacks = state->stacks;
    hf_output *json = &state->json;
    hf_buffer_append_text(&json->pending, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                                          "\"exporter\":\"holdfast\",\"name\":");
    hf_output_text(json, hf_base_name(stacks->name));
    hf_buffer_append_text(&json->pending, ",\n\"profiles\":[");
    if (stacks->tracks.count == 0)
        HF_TRY(write_profile(state, NULL));
    for (size_t index = 0; index < stacks->tracks.count; index++) {
        hf_buffer_append_text(&json->pending, index ? ",\n" : "");
        HF_TRY(write_profile(state, &stacks->tracks.items[index]));
    }

    hf_buffer_append_text(&json->pending, "],\n\"shared\":{\"frames\":[");
    for (size_t index = 0; index < state->frames.files.count; index++) {
        hf_string_id name = (hf_string_id)state->frames.names.keys.items[index];
        hf_string_id file = state->frames.files.items[index];
        hf_buffer_printf(&json->pending, "%s{\"name\":%s", index ? "," : "", hf_output_name(json, name).text);
        if (file)
            hf_buffer_printf(&json->pending, ",\"file\":%s", hf_output_name(json, file).text);
        hf_buffer_u8(&json->pending, '}');
        HF_TRY(hf_output_flush(json, false));
    }
    hf_buffer_append_text(&json->pending, "]}}\n");
    return hf_output_flush(json, true);
}

/* Each track is a profile; without tracks the rows are one. */
static hf_error *write_stacks(const hf_stack_export *stacks, const hf_export *job)
{
    writer state = {stacks, hf_show_column(stacks, stacks->main_column, false), {job->output, stacks->table.code}};
    hf_error *error = write_file(&state);
    hf_output_deinit(&state.json);
    hf_function_list_deinit(&state.frames);
    hf_buffer_deinit(&state.name);
    hf_vector_deinit(&state.opening);
    return error;
}

static hf_error *export_speedscope(hf_export *job)
{
    return hf_export_stacks(job, &(hf_stack_format){HF_SHOW_FUNCTIONS, .ordered = HF_HAS_CPU, write_stacks});
}

const hf_exporter hf_exporter_speedscope = {
    .name = "speedscope",
    .summary = "stacks, for speedscope",
    .options = {hf_retained_options, HF_SAMPLE_FILTERS},
    .write = export_speedscope,
};
