/* The text of `perf script`: for each sample a header line, and its frames from the innermost.
 *
 * Opening reads the headers, to learn the processes, threads and clock. A sample weighs its period, which perf
 * adjusts as it goes, starting from 1. */
#include "formats/format.h"

#include <inttypes.h>

#include "formats/perf/script_line.h"
#include "formats/text_frames.h"

typedef struct {
    hf_input *input;
    hf_string_id event; /* the only one that is read */
    bool has_samples;
    uint64_t start_time;
    uint64_t first_period;
    bool periods_differ;
    uint64_t sample_count;
    uint64_t period_sum;
    hf_map process_by_key;
    hf_map thread_by_key;
} script;

typedef struct {
    hf_source *source;
    const hf_sink *sink; /* NULL while opening */
    hf_skipped_lines skipped;
    uint64_t other_events;
    bool names_objects; /* frames end in "(OBJECT)" */

    bool in_sample;
    bool wanted; /* the sample is of the chosen event, and there is a sink for it */
    hf_cpu_sample sample;
    hf_text_frames frames;
    hf_u32_vector stack; /* innermost first until the sample ends */
    hf_buffer symbol;    /* of the last frame */
} reading;

static bool recognise(hf_cursor bytes)
{
    hf_text_start start;
    if (!hf_text_start_init(&start, bytes))
        return false;

    /* Warnings may come first, if stderr went into the same file. */
    enum {
        MAX_LINES_BEFORE = 12
    };
    hf_slice line;
    hf_perf_header header;
    size_t before = 0;
    for (bool whole; before < MAX_LINES_BEFORE && hf_text_start_next(&start, &line, &whole);) {
        if (hf_slice_starts_with(line, "# captured on"))
            return true;
        if (line.text[0] != '#' && hf_perf_parse_header(line, &header) && (header.time || header.rest.length == 0))
            return true;
        before += line.text[0] != '#';
    }
    return false;
}

/* Where perf prints no pid, the threads of one command are taken for one process. */
static hf_error *find_thread(hf_source *source, const hf_perf_header *header, hf_cpu_sample *sample)
{
    script *file = source->state;
    hf_profile *profile = &source->profile;
    hf_string_id command;
    HF_TRY(hf_code_intern_name(&profile->code, header->command, &command));
    uint64_t *process = hf_map_slot(&file->process_by_key, header->pid ? header->pid : ~(uint64_t)command);
    if (!process)
        return &hf_out_of_memory;
    if (*process == 0) {
        hf_process added = {
            .pid = header->pid ? header->pid : header->tid, .start_time = sample->time, .executable = command};
        HF_TRY(hf_vector_push(&profile->processes, added));
        *process = profile->processes.count;
    }
    sample->process = (uint32_t)*process - 1;

    uint64_t *thread = hf_map_slot(&file->thread_by_key, hf_pair(sample->process, (uint32_t)header->tid));
    if (!thread)
        return &hf_out_of_memory;
    if (*thread == 0) {
        HF_TRY(hf_vector_push(&profile->threads, (hf_thread){sample->process, header->tid, command}));
        *thread = profile->threads.count;
    }
    sample->thread = (uint32_t)*thread - 1;
    return NULL;
}

static bool is_entry_point(hf_slice symbol)
{
    static const char *const names[] = {"main",           "_start",        "start_thread",     "caml_program",
                                        "_dl_start_user", "ret_from_fork", "cpu_startup_entry"};
    const char *offset = memchr(symbol.text, '+', symbol.length);
    hf_slice name = {symbol.text, offset ? (size_t)(offset - symbol.text) : symbol.length};
    for (size_t index = 0; index < HF_COUNT(names); index++) {
        if (hf_slice_equals(name, names[index]))
            return true;
    }
    return hf_slice_starts_with(name, "__libc_start_");
}

static hf_error *last_location(reading *read, hf_slice position, hf_location_id *location_out)
{
    hf_slice symbol = {hf_buffer_text(&read->symbol), read->symbol.length};
    HF_TRY(hf_buffer_error(&read->symbol));
    return hf_text_frames_location(&read->frames, symbol, position, location_out);
}

/* A frame without a symbol keeps a name, so that its time does not pass for its caller's own. */
static hf_error *add_frame(reading *read, const hf_perf_frame *frame, const hf_lines *lines)
{
    hf_slice object = frame->object.length ? frame->object : hf_slice_of("unknown");
    read->symbol.length = 0;
    if (frame->symbol.length)
        hf_buffer_append(&read->symbol, frame->symbol.text, frame->symbol.length);
    else
        hf_buffer_printf(&read->symbol, object.text[0] == '[' ? "%.*s" : "[%.*s]", (int)object.length, object.text);
    read->sample.complete |= is_entry_point(frame->symbol);

    hf_location_id location;
    HF_TRY(last_location(read, hf_slice_of(""), &location));
    return hf_text_stack_push(&read->stack, location, lines);
}

/* The part of a name that a cut has left would pass for another function. */
static hf_error *read_frame(reading *read, const hf_perf_frame *frame, const hf_lines *lines)
{
    bool names_object = hf_slice_ends_with(hf_slice_trim(lines->line), ")");
    if (lines->unterminated && read->names_objects && !names_object) {
        hf_warn(read->source->warnings, "%s: the file ends inside the frame on line %" PRIu64 "; left it out",
                read->source->name, lines->number);
        return NULL;
    }
    read->names_objects = names_object;
    return read->wanted ? add_frame(read, frame, lines) : NULL;
}

static hf_error *end_sample(reading *read)
{
    bool wanted = read->wanted;
    read->in_sample = false;
    read->wanted = false;
    if (!wanted)
        return NULL;

    hf_u32_vector *stack = &read->stack;
    if (!read->sample.complete) {
        hf_location_id marker;
        HF_TRY(hf_code_intern_function(read->frames.code, hf_slice_of(HF_NAME_INCOMPLETE), &marker));
        HF_TRY(hf_vector_push(stack, marker));
    }
    for (size_t inner = 0; inner < stack->count / 2; inner++) {
        hf_location_id outer = stack->items[stack->count - 1 - inner];
        stack->items[stack->count - 1 - inner] = stack->items[inner];
        stack->items[inner] = outer;
    }
    read->sample.stack = (hf_stack){stack->items, (uint32_t)stack->count, 0};
    return read->sink->cpu_sample(read->sink->context, &read->sample);
}

static hf_error *note_period(script *file, uint64_t period, const hf_lines *lines)
{
    file->periods_differ |= period != file->first_period;
    file->sample_count++;
    if (period > HF_MAX_TEXT_SAMPLES - file->period_sum)
        return hf_error_create(HF_ERROR_LIMIT, "the periods up to line %" PRIu64 " add up to over 2^53", lines->number);
    file->period_sum += period;
    return NULL;
}

static hf_error *begin_sample(reading *read, const hf_perf_header *header, const hf_lines *lines)
{
    script *file = read->source->state;
    hf_profile *profile = &read->source->profile;
    hf_string_id event;
    HF_TRY(end_sample(read));
    HF_TRY(hf_code_intern_name(&profile->code, header->event, &event));
    if (!file->has_samples) {
        file->has_samples = true;
        file->event = event;
        file->start_time = header->time;
        file->first_period = header->period;
        if (hf_slice_starts_with(header->event, "cpu-clock") || hf_slice_starts_with(header->event, "task-clock"))
            profile->cpu_period_ns = header->period;
    }
    read->in_sample = true;
    if (event != file->event) {
        read->other_events++;
        return NULL;
    }

    uint64_t time = HF_MAX(header->time, file->start_time) - file->start_time;
    read->sample = (hf_cpu_sample){.time = HF_MAX(time, read->sample.time), .samples = 1};
    if (!read->sink && header->period)
        HF_TRY(note_period(file, header->period, lines));

    /* A header that is cut short has lost its period. */
    if (file->periods_differ)
        read->sample.samples = header->period ? header->period : file->period_sum / file->sample_count;
    read->stack.count = 0;
    read->wanted = read->sink != NULL;
    HF_TRY(find_thread(read->source, header, &read->sample));

    hf_perf_frame frame;
    return hf_perf_parse_frame(header->rest, &frame) ? read_frame(read, &frame, lines) : NULL;
}

static hf_error *read_line(void *context, const hf_lines *lines)
{
    reading *read = context;
    hf_slice line = hf_slice_trim(lines->line);
    if (line.length == 0 || lines->line.text[0] == '#')
        return NULL;

    /* A frame starts with a tab, and a header never does; once tabs are gone, their fields tell them apart. */
    hf_perf_header header;
    if (lines->line.text[0] != '\t' && hf_perf_parse_header(line, &header))
        return begin_sample(read, &header, lines);

    hf_perf_frame frame;
    hf_slice position;
    if (read->in_sample && hf_perf_parse_frame(line, &frame))
        return read_frame(read, &frame, lines);
    if (read->in_sample && hf_perf_parse_position(line, &position))
        return read->wanted && read->stack.count
                   ? last_location(read, position, &read->stack.items[read->stack.count - 1])
                   : NULL;
    hf_skipped_lines_add(&read->skipped, lines);
    return end_sample(read);
}

static hf_error *read_lines(hf_source *source, const hf_sink *sink)
{
    const script *file = source->state;
    reading read = {.source = source, .sink = sink, .frames = {.code = &source->profile.code}};
    hf_error *error = hf_lines_read(file->input, read_line, &read);
    if (!error)
        error = end_sample(&read);
    hf_text_frames_deinit(&read.frames);
    hf_vector_deinit(&read.stack);
    hf_buffer_deinit(&read.symbol);

    hf_skipped_lines_warn(&read.skipped, source, "a sample or a frame of perf script");
    if (read.other_events && !error)
        hf_warn(source->warnings, "%s: read only the samples of %s; left out %" PRIu64 " of other events", source->name,
                hf_code_name(&source->profile.code, file->event), read.other_events);
    return error;
}

static hf_error *read_samples(hf_source *source, const hf_sink *sink)
{
    return sink->cpu_sample ? read_lines(source, sink) : NULL;
}

static hf_error *open_script(hf_source *source, hf_input *input)
{
    script *file = source->state;
    file->input = input;
    source->read = read_samples;
    source->profile.contents = HF_HAS_CPU;
    HF_TRY(read_lines(source, NULL));
    if (!file->has_samples)
        return hf_error_create(HF_ERROR_ABSENT, "it has no samples; print them with perf script's default fields");
    if (file->periods_differ) {
        source->profile.cpu_parts_per_sample = (double)file->period_sum / (double)file->sample_count;
        source->profile.cpu_period_ns = source->profile.cpu_period_ns != 0;
    }
    return NULL;
}

static void close_script(hf_source *source)
{
    script *file = source->state;
    hf_map_deinit(&file->process_by_key);
    hf_map_deinit(&file->thread_by_key);
}

const hf_format hf_format_perf = {
    .name = "perf",
    .description = "the output of perf script",
    .state_size = sizeof(script),
    .recognise = recognise,
    .open = open_script,
    .close = close_script,
};
