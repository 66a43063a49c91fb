/* Every sample file, cut at each of its first bytes and at offsets all along it. */
#include "sample_files.h"

#include "formats/format.h"
#include "memtrace/layout.h"
#include "query/route.h"

enum {
    HEAD_BYTES = 80,
    BYTES_TO_READ = 600000, /* of each file, over all its cuts */
    FEWEST_CUTS = 10,
    MOST_CUTS = 100,
    SOAKED_BYTES_TO_READ = 1500000,
    MOST_SOAKED_CUTS = 150,
};

typedef struct {
    bool is_open;
    bool was_told; /* by an error or a warning */
    uint64_t events;
    const char *format;
    job_list jobs;
} outcome;

static hf_error *count_census(void *events, const hf_census *census)
{
    *(uint64_t *)events += census->band_count;
    return NULL;
}

static hf_error *count_allocation(void *events, const hf_allocation *allocation)
{
    (void)allocation;
    ++*(uint64_t *)events;
    return NULL;
}

static hf_error *count_cpu_sample(void *events, const hf_cpu_sample *sample)
{
    *(uint64_t *)events += sample->samples;
    return NULL;
}

static hf_error *count_timeline_event(void *events, const struct hf_timeline_event *event)
{
    (void)event;
    ++*(uint64_t *)events;
    return NULL;
}

static void check_refusal(hf_error *error, const char *path)
{
    if (error && (error->kind == HF_ERROR_MEMORY || error->kind == HF_ERROR_SYSTEM || !strstr(error->message, path)))
        fail_msg("the error does not blame the file: %s", error->message);
    hf_error_destroy(error);
}

static void read_file(const char *path, outcome *result)
{
    hf_warnings warnings = {0};
    hf_source *source = NULL;
    hf_sink sink = {.context = &result->events,
                    .allocation = count_allocation,
                    .census = count_census,
                    .cpu_sample = count_cpu_sample,
                    .timeline = count_timeline_event};
    result->events = 0;
    hf_error *error = hf_source_open(path, NULL, &warnings, &source);
    result->is_open = !error;
    if (source) {
        result->format = source->profile.format;
        error = source->read(source, &sink);
        result->events += source->profile.snapshots.count;
        jobs_for(&source->profile, &result->jobs);
    }
    result->was_told = error || hf_warnings_count(&warnings);
    check_refusal(error, path);
    hf_source_close(source);
    hf_warnings_deinit(&warnings);
}

static void run_next_job(const char *path, const job_list *jobs)
{
    static size_t turn;
    const job *work = &jobs->items[turn++ % jobs->count];
    job_context context = {path, fresh_output_path()};
    hf_error *error = job_run(*work, &context);
    const char *problem = error ? NULL : job_output_problem(work, &context.printed);
    if (problem)
        fail_msg("%s: %s", work->text, problem);
    if (error && error->kind == HF_ERROR_ABSENT)
        hf_error_destroy(error);
    else
        check_refusal(error, path);
    job_context_deinit(&context);
}

/* Text may lack its last line end, and FXT marks no end. */
static bool may_end_at(const char *format, size_t length)
{
    return hf_is_listed(format, "folded hp perf") || (strcmp(format, "fxt") == 0 && length % 8 == 0);
}

static void cut_file(const char *name, hf_slice bytes)
{
    static outcome whole;
    static outcome part;
    read_file(job_input_file(bytes.text, bytes.length), &whole);
    assert_true(whole.is_open && whole.events > 0);

    /* Rings are mostly zeros, so the steps grow. */
    size_t bytes_to_read = unit_is_soaking() ? SOAKED_BYTES_TO_READ : BYTES_TO_READ;
    size_t most_cuts = unit_is_soaking() ? MOST_SOAKED_CUTS : MOST_CUTS;
    size_t cuts = HF_MIN(HF_MAX(bytes_to_read / bytes.length, (size_t)FEWEST_CUTS), most_cuts);
    uint64_t events = 0;
    for (size_t index = 0; index <= HEAD_BYTES + cuts; index++) {
        size_t step = index > HEAD_BYTES ? index - HEAD_BYTES : 0;
        size_t length = index - step + (bytes.length - HEAD_BYTES - 1) * step * step / (cuts * cuts);
        const char *path = job_input_file(bytes.text, length);
        read_file(path, &part);
        if (part.events > whole.events)
            fail_msg("%s cut at %zu has more events than the whole", name, length);
        if (part.events < whole.events && !part.was_told && !may_end_at(whole.format, length))
            fail_msg("%s cut at %zu loses events without a word", name, length);
        if (part.is_open && step % (unit_is_soaking() ? 3 : 4) == 0)
            run_next_job(path, &part.jobs);
        events = part.events;
    }
    bool is_one_packet = strcmp(whole.format, "memtrace") == 0 && bytes.length < HF_MEMTRACE_MAX_PACKET_BYTES;
    if (events < whole.events / 2 && !is_one_packet)
        fail_msg("%s loses most events with its last byte", name);
}

static void a_cut_file_gives_what_it_has_and_says_so(void **state)
{
    (void)state;
    each_sample_file(cut_file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cut_file_gives_what_it_has_and_says_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
