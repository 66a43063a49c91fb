#include "export/dump.h"

#include <inttypes.h>

#include "analysis/select/time_range.h"
#include "export/output.h"

typedef struct {
    const hf_profile *profile;
    bool as_json;
    hf_output stream;
    uint64_t next_id;
    const char *separator;

    /* The last stack as it was printed, which the next mostly repeats. */
    hf_buffer stack;
    hf_u64_vector stack_lengths; /* of its prefixes, by depth */
} dumper;

static void spell_frame(dumper *state, const hf_frame *frame)
{
    hf_buffer *text = &state->stack;
    if (state->as_json) {
        hf_buffer_printf(text,
                         "%s{\"function\":%s,\"file\":%s,\"line\":%" PRIu32 ",\"start_column\":%" PRIu32
                         ",\"end_column\":%" PRIu32 "}",
                         text->length ? "," : "", hf_output_name(&state->stream, frame->function).text,
                         hf_output_name(&state->stream, frame->file).text, frame->line, frame->start_column,
                         frame->end_column);
        return;
    }
    hf_buffer_append_text(text, frame->function ? " " : " ?");
    hf_output_append_name(&state->stream, frame->function, text);
    if (!frame->file)
        return;
    hf_buffer_u8(text, '@');
    hf_output_append_name(&state->stream, frame->file, text);
    hf_buffer_printf(text, ":%" PRIu32 ":%" PRIu32 "-%" PRIu32, frame->line, frame->start_column, frame->end_column);
}

static hf_error *put_stack(dumper *state, const hf_stack *stack)
{
    HF_TRY(hf_vector_extend(&state->stack_lengths, (size_t)stack->depth + 1));
    state->stack.length = (size_t)state->stack_lengths.items[stack->shared];
    for (uint32_t depth = stack->shared; depth < stack->depth; depth++) {
        hf_frames frames = hf_code_frames(&state->profile->code, stack->locations[depth]);
        if (frames.count == 0)
            spell_frame(state, &(hf_frame){0});
        for (size_t index = 0; index < frames.count; index++)
            spell_frame(state, &frames.items[index]);
        state->stack_lengths.items[depth + 1] = state->stack.length;
    }

    hf_buffer *pending = &state->stream.pending;
    hf_buffer_append_text(pending, state->as_json ? ",\"stack\":[" : " :");
    hf_buffer_append(pending, state->stack.bytes, state->stack.length);
    hf_buffer_append_text(pending, state->as_json ? "]" : "");
    return hf_buffer_error(&state->stack);
}

static void begin_event(dumper *state, uint64_t time, const char *kind)
{
    hf_buffer *pending = &state->stream.pending;
    if (state->as_json)
        hf_buffer_printf(pending, "%s{\"time_us\":%" PRIu64 ",\"event\":\"%s\"", state->separator,
                         hf_microsecond_of(time), kind);
    else
        hf_buffer_printf(pending, "%10" PRIu64 " %-7s", hf_microsecond_of(time), kind);
    state->separator = ",\n";
}

static void put_field(dumper *state, const char *key, uint64_t value)
{
    hf_buffer_printf(&state->stream.pending, state->as_json ? ",\"%s\":%" PRIu64 : " %s=%" PRIu64, key, value);
}

static hf_error *end_event(dumper *state)
{
    hf_buffer_u8(&state->stream.pending, state->as_json ? '}' : '\n');
    return hf_output_flush(&state->stream, false);
}

static hf_error *on_allocation(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag_out)
{
    dumper *state = context;
    *tag_out = state->next_id++;
    begin_event(state, sample->start.time, "alloc");
    put_field(state, "id", *tag_out);
    put_field(state, "pid", hf_profile_process(state->profile, sample->process)->pid);
    put_field(state, "domain", sample->thread);
    hf_buffer_printf(&state->stream.pending, state->as_json ? ",\"heap\":\"%s\"" : " heap=%s",
                     hf_heap_kind_name(hf_sample_heap(sample)));
    put_field(state, "words", hf_sample_words(state->profile, sample));
    put_field(state, "samples", sample->count);
    HF_TRY(put_stack(state, stack));
    return end_event(state);
}

static hf_error *put_change(dumper *state, uint64_t time, const char *kind, uint64_t id)
{
    begin_event(state, time, kind);
    put_field(state, "id", id);
    return end_event(state);
}

static hf_error *on_promotion(void *state, uint64_t time, uint64_t id)
{
    return put_change(state, time, "promote", id);
}

static hf_error *on_end(void *state, const hf_sample *sample, uint64_t id)
{
    return sample->flags & HF_SAMPLE_COLLECTED ? put_change(state, sample->end.time, "collect", id) : NULL;
}

static hf_error *on_cpu_sample(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag_out)
{
    dumper *state = context;
    *tag_out = HF_UNTAGGED;
    begin_event(state, sample->start.time, "cpu");
    put_field(state, "pid", hf_profile_process(state->profile, sample->process)->pid);
    put_field(state, "thread", hf_profile_thread(state->profile, sample->thread)->id);
    put_field(state, "samples", sample->count);
    HF_TRY(put_stack(state, stack));
    return end_event(state);
}

static hf_error *dump(dumper *state, hf_selection *selection)
{
    hf_buffer *pending = &state->stream.pending;
    hf_buffer_append_text(pending, state->as_json ? "{\"events\":[" : "");
    hf_sample_sink sink = {state, HF_SHOW_AS_RECORDED, on_allocation, on_end, on_promotion};
    if (selection->filter.measure == HF_MEASURE_CPU)
        sink.start = on_cpu_sample;
    HF_TRY(hf_selection_read(selection, &sink));
    if (state->as_json) {
        const hf_warnings *warnings = selection->source->warnings;
        hf_buffer_append_text(pending, "],\n\"warnings\":[");
        for (size_t index = 0; index < hf_warnings_count(warnings); index++) {
            hf_buffer_append_text(pending, index ? "," : "");
            hf_output_text(&state->stream, hf_warnings_text(warnings, index));
        }
        hf_buffer_append_text(pending, "]}\n");
    }
    return hf_output_flush(&state->stream, true);
}

hf_error *hf_dump_write(hf_selection *selection, bool as_json, hf_file *output)
{
    const hf_profile *profile = &selection->source->profile;
    dumper state = {
        .profile = profile, .as_json = as_json, .stream = {output, &profile->code, !as_json}, .separator = "\n"};
    hf_error *error = dump(&state, selection);
    hf_output_deinit(&state.stream);
    hf_buffer_deinit(&state.stack);
    hf_vector_deinit(&state.stack_lengths);
    return error;
}
