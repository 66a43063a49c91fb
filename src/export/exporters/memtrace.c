/* Sampled allocations as a memtrace trace in format 2.
 *
 * A trace has one process, so those of a recording are merged, and a process's blocks are collected when it ends. */
#include "export/exporter.h"

#include <inttypes.h>

#include "export/output.h"
#include "memtrace/layout.h"
#include "memtrace/writer.h"

/* The tag of a block that lost all its samples. The writer ignores an id that it did not give out. */
#define LEFT_OUT (HF_UNTAGGED - 1)

static const hf_option options[] = {
    {"subsample", "N", "with memtrace, keep one sample in N"},
    {"strip-names", NULL, "with memtrace, leave out the stacks, the program, the host and the date"},
    {0},
};

typedef struct {
    const hf_profile *profile;
    uint64_t subsample; /* one sample in this many is kept */
    bool strips_names;
    hf_output output;
    hf_memtrace_writer *writer;
    uint64_t start_ns;
    uint64_t draws;
    bool has_cut_stacks;
    bool has_merged;
    hf_vector(uintptr_t) stack;
} exporter;

static bool append_packet(void *context, const uint8_t *packet, size_t length)
{
    exporter *state = context;
    hf_buffer_append(&state->output.pending, packet, length);
    return !state->output.pending.failed;
}

/* A key is a location plus one. */
static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    const hf_code *code = &((const exporter *)context)->profile->code;
    hf_frames known = hf_code_frames(code, (hf_location_id)(key - 1));
    size_t count = HF_MIN(known.count, (size_t)HF_MAX_INLINED_FRAMES);
    for (size_t index = 0; index < count; index++) {
        const hf_frame *frame = &known.items[known.count - 1 - index];
        frames[index] = (hf_source_frame){hf_code_name(code, frame->function), hf_code_name(code, frame->file),
                                          frame->line, frame->start_column, frame->end_column};
    }
    return count;
}

static hf_error *flush(exporter *state, bool all)
{
    if (hf_memtrace_writer_failed(state->writer))
        return &hf_out_of_memory;
    return hf_output_flush(&state->output, all);
}

static uint64_t unix_us(const exporter *state, uint64_t time)
{
    return state->start_ns / 1000 + time / 1000;
}

/* Keeps samples / N of them on average. The draws are a fixed sequence, so that the same input gives the same trace. */
static uint64_t thin(exporter *state, uint64_t samples)
{
    uint64_t factor = state->subsample;
    uint64_t draw = hf_hash_u64(hf_hash_u64(hf_hash_u64(++state->draws)));
    return samples / factor + (draw % factor < samples % factor);
}

static hf_error *on_allocation(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag_out)
{
    exporter *state = context;
    hf_sampled_block block = {.words = hf_sample_words(state->profile, sample),
                              .samples = thin(state, sample->count),
                              .heap = HF_MIN(hf_sample_heap(sample), HF_HEAP_EXTERNAL),
                              .depth = state->strips_names ? 0 : stack->depth};
    *tag_out = LEFT_OUT;
    if (block.samples == 0)
        return NULL;

    HF_TRY(hf_vector_extend(&state->stack, block.depth + 1));
    for (size_t index = 0; index < block.depth; index++)
        state->stack.items[index] = (uintptr_t)stack->locations[block.depth - 1 - index] + 1;
    block.stack = state->stack.items;
    if (block.depth > HF_MEMTRACE_MAX_WRITTEN_DEPTH)
        state->has_cut_stacks = true;
    *tag_out = hf_memtrace_writer_allocation(state->writer, unix_us(state, sample->start.time), &block);
    return flush(state, false);
}

static hf_error *on_promotion(void *context, uint64_t time, uint64_t tag)
{
    exporter *state = context;
    hf_memtrace_writer_promotion(state->writer, unix_us(state, time), tag);
    return flush(state, false);
}

static hf_error *on_end(void *context, const hf_sample *sample, uint64_t tag)
{
    exporter *state = context;
    if (!hf_sample_has_ended(sample))
        return NULL;
    hf_memtrace_writer_collection(state->writer, unix_us(state, sample->end.time), tag);
    state->has_merged |= !(sample->flags & HF_SAMPLE_COLLECTED);
    return flush(state, false);
}

static hf_process_description describe(const exporter *state, const hf_filter *filter)
{
    const hf_process_set *processes = &filter->processes;
    const hf_profile *profile = state->profile;
    uint32_t first = 0;
    while (first + 1 < profile->processes.count && !hf_process_set_has(processes, first))
        first++;
    const hf_process *process = hf_profile_process(profile, first);
    hf_process_description description = {
        .unix_ns = state->start_ns,
        .sample_rate = (filter->measure == HF_MEASURE_NATIVE ? profile->native_rate : profile->sample_rate) /
                       (double)state->subsample,
        .word_size = profile->word_size,
        .executable = "<anonymous>",
        .host = "<anonymous>",
        .gc_settings = hf_code_name(&profile->code, process->gc_settings),
    };
    if (state->strips_names)
        return description;

    description.pid = process->pid;
    description.executable = hf_code_name(&profile->code, process->executable);
    description.host = hf_code_name(&profile->code, process->host);
    description.context = hf_code_name(&profile->code, process->context);
    return description;
}

static hf_error *write_trace(exporter *state, hf_selection *selection)
{
    const hf_source *source = selection->source;
    hf_process_description description = describe(state, &selection->filter);
    if (description.sample_rate < HF_MEMTRACE_MIN_SAMPLE_RATE)
        return hf_error_create(HF_ERROR_USAGE, "--subsample %" PRIu64 " would take the rate of %s below %g",
                               state->subsample, source->name, HF_MEMTRACE_MIN_SAMPLE_RATE);
    state->writer = hf_memtrace_writer_create((hf_memtrace_output){append_packet, state},
                                              (hf_code_resolver){resolve, state}, &description);
    if (!state->writer)
        return &hf_out_of_memory;

    HF_TRY(hf_selection_read(selection,
                             &(hf_sample_sink){state, HF_SHOW_AS_RECORDED, on_allocation, on_end, on_promotion}));
    if (state->has_cut_stacks)
        hf_warn(source->warnings, "%s: stacks of over %d calls lose their middle in a memtrace trace", source->name,
                HF_MEMTRACE_MAX_WRITTEN_DEPTH);
    if (state->has_merged)
        hf_warn(source->warnings,
                "%s: a memtrace trace has one process, so the blocks of one that ends before the others count as "
                "collected then",
                source->name);
    hf_memtrace_writer_flush(state->writer);
    return flush(state, true);
}

static hf_error *write_selection(hf_request *request, hf_selection *selection, void *context)
{
    exporter *state = context;
    HF_TRY(hf_selection_need_blocks(selection, "a memtrace trace"));
    state->profile = &selection->source->profile;
    state->strips_names = hf_request_text(request, "strip-names") != NULL;
    state->start_ns = state->strips_names ? 0 : state->profile->start_unix_ns;
    hf_error *error = write_trace(state, selection);
    hf_memtrace_writer_destroy(state->writer);
    hf_output_deinit(&state->output);
    hf_vector_deinit(&state->stack);
    return error;
}

static hf_error *export_memtrace(hf_export *job)
{
    exporter state = {.subsample = 1};
    const char *factor = hf_request_text(&job->request, "subsample");
    if (factor && (!hf_slice_to_count(hf_slice_of(factor), &state.subsample) || state.subsample == 0))
        return hf_error_create(HF_ERROR_USAGE, "--subsample takes a whole number from 1 up, not \"%s\"", factor);

    hf_source *source;
    HF_TRY(hf_export_create(job));
    HF_TRY(hf_export_open(job, &source));
    state.output.file = job->output;
    return hf_request_select(&job->request, job->request.file, (hf_setting){0}, write_selection, &state);
}

const hf_exporter hf_exporter_memtrace = {
    .name = "memtrace",
    .summary = "allocations as a trace in format 2, for memtrace's tools",
    .options = {options, HF_MEMORY_FILTERS},
    .write = export_memtrace,
};
