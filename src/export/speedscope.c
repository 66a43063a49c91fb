/* speedscope's evented profiles, in which a stack costs only the frames that differ from those of the one before. */
#include "export/stacks.h"

#include <inttypes.h>

#include "analysis/heap/names.h"
#include "render/json_stream.h"

typedef struct {
    const hf_stack_sums *sums;
    hf_json_stream json;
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
    return hf_measure_apply(&state->sums->measures[state->sums->main_measure], state->sum);
}

static hf_error *write_event(writer *state, char type, hf_location_id location)
{
    uint64_t frame;
    HF_TRY(hf_function_list_use(&state->frames, hf_only_frame(state->sums, location), &frame));
    hf_buffer_printf(&state->json.pending, "%s{\"type\":\"%c\",\"frame\":%" PRIu64 ",\"at\":%" PRIu64 "}",
                     state->separator, type, frame, position(state));
    state->separator = ",";
    return hf_json_stream_flush(&state->json, false);
}

/* A parent has a smaller number, so the greater of two stacks is never their common prefix. */
static hf_error *write_stack(writer *state, hf_stack_id stack, double sum)
{
    const hf_stack_builder *stacks = &state->sums->stacks;
    state->opening.count = 0;
    for (hf_stack_id wanted = stack; wanted != state->open;) {
        if (wanted > state->open)
            HF_TRY(hf_vector_push(&state->opening, hf_stack_builder_pop(stacks, &wanted)));
        else
            HF_TRY(write_event(state, 'C', hf_stack_builder_pop(stacks, &state->open)));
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
    const hf_stack_sums *sums = state->sums;
    const hf_measure *measure = &sums->measures[sums->main_measure];
    hf_buffer *pending = &state->json.pending;
    state->name.length = 0;
    if (track)
        hf_append_track_name(sums, track, &state->name);
    else
        hf_buffer_printf(&state->name, "%s: %s", hf_base_name(sums->source->name), measure->name);
    hf_buffer_append_text(pending, "{\"type\":\"evented\",\"name\":");
    hf_json_stream_text(&state->json, hf_buffer_text(&state->name));
    HF_TRY(hf_buffer_error(&state->name));
    hf_buffer_printf(pending, ",\"unit\":\"%s\",\"startValue\":0,\"events\":[",
                     strcmp(measure->unit, "count") == 0 ? "none" : measure->unit);

    state->sum = 0;
    state->separator = "";
    for (size_t index = 0; track && index < track->samples.count; index++)
        HF_TRY(write_stack(state, track->samples.items[index].stack, (double)track->samples.items[index].samples));
    for (size_t index = 0; !track && index < sums->rows.count; index++)
        HF_TRY(write_stack(state, sums->rows.items[index].stack, sums->rows.items[index].sums[sums->main_measure]));
    HF_TRY(write_stack(state, 0, 0));
    hf_buffer_printf(pending, "],\"endValue\":%" PRIu64 "}", position(state));
    return NULL;
}

static hf_error *write_file(writer *state)
{
    const hf_stack_sums *sums = state->sums;
    hf_json_stream *json = &state->json;
    hf_buffer_append_text(&json->pending, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                                          "\"exporter\":\"holdfast\",\"name\":");
    hf_json_stream_text(json, hf_base_name(sums->source->name));
    hf_buffer_append_text(&json->pending, ",\n\"profiles\":[");
    if (sums->tracks.count == 0)
        HF_TRY(write_profile(state, NULL));
    for (size_t index = 0; index < sums->tracks.count; index++) {
        hf_buffer_append_text(&json->pending, index ? ",\n" : "");
        HF_TRY(write_profile(state, &sums->tracks.items[index]));
    }

    hf_buffer_append_text(&json->pending, "],\n\"shared\":{\"frames\":[");
    for (size_t index = 0; index < state->frames.files.count; index++) {
        hf_string_id name = (hf_string_id)state->frames.names.keys.items[index];
        hf_string_id file = state->frames.files.items[index];
        hf_buffer_printf(&json->pending, "%s{\"name\":%s", index ? "," : "", hf_json_stream_name(json, name));
        if (file)
            hf_buffer_printf(&json->pending, ",\"file\":%s", hf_json_stream_name(json, file));
        hf_buffer_u8(&json->pending, '}');
        HF_TRY(hf_json_stream_flush(json, false));
    }
    hf_buffer_append_text(&json->pending, "]}}\n");
    return hf_json_stream_flush(json, true);
}

hf_error *hf_speedscope_write(const hf_stack_sums *sums, hf_file *output)
{
    writer state = {.sums = sums, .json = {output, &sums->source->profile.code}};
    hf_error *error = write_file(&state);
    hf_json_stream_deinit(&state.json);
    hf_function_list_deinit(&state.frames);
    hf_buffer_deinit(&state.name);
    hf_vector_deinit(&state.opening);
    return error;
}
