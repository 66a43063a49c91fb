#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "arch/checksum.h"
#include "linux/jobs.h"
#include "model/timeline.h"
#include "model/values.h"
#include "recording/chunk.h"

enum {
    CHUNK_VERSION_OFFSET = 4,
    CHUNK_TYPE_OFFSET = 6,
};

static uint8_t *find_chunk(uint8_t *from, uint8_t *end)
{
    uint8_t magic[4];
    hf_store_u32(magic, HF_CHUNK_MAGIC);
    uint8_t *found = memmem(from, (size_t)(end - from), magic, sizeof magic);
    return found ? found : end;
}

/* Makes each chunk reach to the next and gives it true checksums. One of another version stays damaged. */
static void seal_chunks(uint8_t *bytes, size_t length)
{
    uint8_t *end = bytes + length;
    for (uint8_t *chunk = find_chunk(bytes, end), *next; end - chunk >= HF_CHUNK_HEADER_BYTES; chunk = next) {
        next = find_chunk(chunk + HF_CHUNK_HEADER_BYTES, end);
        if (hf_load_u16(chunk + CHUNK_VERSION_OFFSET) != HF_RECORDING_VERSION)
            continue;
        hf_cursor fields = hf_cursor_over(chunk + CHUNK_TYPE_OFFSET, HF_CHUNK_HEADER_BYTES - CHUNK_TYPE_OFFSET, 0);
        hf_chunk_header header = {.length = (uint32_t)(next - chunk - HF_CHUNK_HEADER_BYTES)};
        header.type = hf_cursor_u16(&fields);
        header.process = hf_cursor_u64(&fields);
        header.time = hf_cursor_u64(&fields);
        header.sequence = hf_cursor_u32(&fields);
        hf_chunk_seal(chunk, header);
    }
}

typedef struct {
    const hf_profile *profile;
    uint64_t memory_time;
    uint64_t cpu_time;
    uint64_t timeline_time;
    uint32_t allocation_depth;
    uint32_t cpu_depth;
} referee;

static void check_event(const referee *seen, uint64_t *latest, uint64_t time, uint32_t process)
{
    fuzz_require(time >= *latest);
    fuzz_require(process < seen->profile->processes.count);
    *latest = time;
}

static void check_stack(const referee *seen, uint32_t *previous_depth, hf_stack stack)
{
    fuzz_require(stack.shared <= stack.depth && stack.shared <= *previous_depth);
    for (uint32_t index = stack.shared; index < stack.depth; index++)
        fuzz_require(stack.locations[index] < hf_code_location_count(&seen->profile->code));
    *previous_depth = stack.depth;
}

static hf_error *check_allocation(void *context, const hf_allocation *allocation)
{
    referee *seen = context;
    check_event(seen, &seen->memory_time, allocation->time, allocation->process);
    check_stack(seen, &seen->allocation_depth, allocation->stack);
    return NULL;
}

static hf_error *check_block_event(void *context, const hf_block_event *event)
{
    referee *seen = context;
    check_event(seen, &seen->memory_time, event->time, event->process);
    return NULL;
}

static hf_error *check_census(void *context, const hf_census *census)
{
    referee *seen = context;
    check_event(seen, &seen->memory_time, census->time, 0);
    for (size_t index = 0; index < census->band_count; index++)
        check_stack(seen, &(uint32_t){0}, census->bands[index].stack);
    return NULL;
}

static hf_error *check_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    referee *seen = context;
    check_event(seen, &seen->cpu_time, sample->time, sample->process);
    check_stack(seen, &seen->cpu_depth, sample->stack);
    fuzz_require(sample->thread < seen->profile->threads.count);
    return NULL;
}

static hf_error *check_timeline_event(void *context, const hf_timeline_event *event)
{
    referee *seen = context;
    check_event(seen, &seen->timeline_time, event->time, event->process);
    fuzz_require(event->kind < HF_TIMELINE_KIND_COUNT && event->span < HF_SPAN_KIND_COUNT);
    fuzz_require(event->lane < HF_MAX_LANES);
    fuzz_require(event->name < hf_strings_count(&seen->profile->code.names));
    return NULL;
}

static void check_events(hf_source *source)
{
    referee seen = {&source->profile};
    hf_sink sink = {.context = &seen,
                    .allocation = check_allocation,
                    .promotion = check_block_event,
                    .collection = check_block_event,
                    .census = check_census,
                    .cpu_sample = check_cpu_sample,
                    .timeline = check_timeline_event};
    fuzz_accept(source->read(source, &sink), source->name);

    seen = (referee){&source->profile};
    sink = (hf_sink){&seen, .is_native = true, .allocation = check_allocation, .collection = check_block_event};
    if (source->profile.contents & HF_HAS_NATIVE)
        fuzz_accept(source->read(source, &sink), source->name);
}

static void check_value(const hf_heap_graph *graph, hf_value block)
{
    hf_preview preview = hf_value_preview(graph, block);
    fuzz_require(preview.data.length <= preview.data_length);
    for (uint64_t field = 0; field < HF_MIN(preview.words, (uint64_t)HF_KEPT_FIELDS); field++) {
        hf_value value = hf_value_field(graph, block, field);
        fuzz_require(value.kind != HF_VALUE_STATIC || (uint64_t)value.number < graph->contents.constants.count);
    }
}

static void check_contents(hf_source *source, size_t snapshot)
{
    hf_heap_graph graph = {0};
    fuzz_accept(source->load_snapshot(source, snapshot, HF_GRAPH_FIELDS | HF_GRAPH_CONTENTS, &graph), source->name);
    for (hf_node_id node = 1; graph.has_contents && node < graph.node_count; node++)
        check_value(&graph, hf_value_of_node(node));
    for (size_t number = 0; number < graph.contents.constants.count; number++)
        check_value(&graph, (hf_value){HF_VALUE_STATIC, (int64_t)number});
    hf_heap_graph_deinit(&graph);
}

static void run_job(const job *work, const char *input)
{
    /* Each kind of output has its own name, as some are directories. */
    char output[4096];
    fuzz_require(getenv("TMPDIR"));
    snprintf(output, sizeof output, "%s/%d-%x", getenv("TMPDIR"), getpid(),
             hf_crc32c(0, work->text, strlen(work->text)));

    if (fuzz_every_job)
        fprintf(stderr, "  %s\n", work->text);
    job_context context = {input, output};
    hf_error *error = job_run(*work, &context);
    const char *problem = error ? NULL : job_output_problem(work, &context.printed);
    if (problem)
        fuzz_fail("%s: %s", work->text, problem);
    fuzz_accept(error, error && error->kind == HF_ERROR_ABSENT ? NULL : input);
    job_context_deinit(&context);
}

/* A page holds hundreds of answers, so it is made less often. */
static size_t choose_job(const job_list *jobs, uint32_t hash)
{
    size_t chosen = hash % jobs->count;
    bool is_page = strstr(jobs->items[chosen].text, "--to html");
    return is_page && hash / jobs->count % 32 ? hash / 256 % chosen : chosen;
}

static void run_jobs(const hf_profile *profile, const uint8_t *bytes, size_t length)
{
    static job_list jobs;
    jobs_for(profile, &jobs);
    const char *input = job_input_file(bytes, length);
    size_t chosen = choose_job(&jobs, hf_crc32c(0, bytes, length));
    for (size_t index = 0; index < jobs.count; index++) {
        if (fuzz_every_job || index == chosen)
            run_job(&jobs.items[index], input);
    }
}

void fuzz_format(const hf_format *format, uint8_t *bytes, size_t length)
{
    if (!format->recognise(hf_cursor_over(bytes, HF_MIN(length, (size_t)HF_SNIFF_BYTES), 0)))
        return;
    if (strcmp(format->name, "holdfast") == 0)
        seal_chunks(bytes, length);

    static const char name[] = "the input";
    hf_warnings warnings = {0};
    hf_source *source = NULL;
    hf_input *input;
    fuzz_require_ok(hf_input_over(bytes, length, &input));
    fuzz_accept(hf_source_open_input(name, input, &warnings, &source), name);
    if (source) {
        check_events(source);
        for (size_t snapshot = 0; snapshot < source->profile.snapshots.count; snapshot++) {
            if (source->profile.snapshots.items[snapshot].has_contents)
                check_contents(source, snapshot);
        }
        run_jobs(&source->profile, bytes, length);
    }
    hf_source_close(source);
    hf_warnings_deinit(&warnings);
}
