/* A recording that is read in pieces, while it grows, gives what one reading of the whole does. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/stacks/samples.h"
#include "formats/format.h"
#include "os/os.h"
#include "recording/cpu_writer.h"
#include "recording/snapshot_writer.h"
#include "recording/timeline_writer.h"

enum {
    START = 1000000,
    MAX_PROCESSES = 4,
    STEPS = 400,
    MAX_DEPTH = 5,
};

/* ---- Making recordings ---- */

typedef enum {
    OWN,
    CPU,
    TIMELINE,
    WRITER_COUNT,
} writer_kind;

typedef struct {
    hf_event_writer writers[WRITER_COUNT];
    bool has_begun[WRITER_COUNT];
    bool is_over;
} made_process;

typedef struct {
    uint64_t random;
    uint64_t time;             /* no two steps have the same, so the order of events is certain */
    hf_u64_vector *false_ends; /* where cut chunks say that they end; NULL if none is to be cut */
    made_process processes[MAX_PROCESSES];
    hf_buffer bytes;
} maker;

static uint64_t below(uint64_t *random, uint64_t limit)
{
    return unit_random(random) % limit;
}

static bool append_chunk(void *context, const uint8_t *chunk, uint32_t length)
{
    maker *make = context;
    bool is_cut = make->false_ends && make->bytes.length > 0 && below(&make->random, 25) == 0;
    if (is_cut)
        assert_ok(hf_vector_push(make->false_ends, make->bytes.length + length));
    hf_buffer_append(&make->bytes, chunk, is_cut ? below(&make->random, length) : length);
    return true;
}

static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    (void)context;
    frames[0] = (hf_source_frame){"f", "a.ml", (uint32_t)key};
    return 1;
}

static hf_event_writer *writer_of(maker *make, size_t index, writer_kind kind)
{
    static const unsigned observed[] = {0, HF_CHUNKS_CPU, HF_CHUNKS_TIMELINE};
    made_process *process = &make->processes[index];
    hf_process_description description = {.pid = 100 + index,
                                          .unix_ns = UINT64_C(1) << 60 | make->time,
                                          .sample_rate = kind != OWN  ? 0
                                                         : index == 2 ? 3e-3
                                                         : index == 3 ? 7e-4
                                                                      : 1e-3,
                                          .word_size = 64,
                                          .observes = observed[kind],
                                          .samples_independently = true};
    if (!process->has_begun[kind])
        hf_event_writer_init(&process->writers[kind], (hf_chunk_output){append_chunk, make, 10 * (index + 1) + kind},
                             (hf_code_resolver){resolve, NULL}, make->time++, &description);
    process->has_begun[kind] = true;
    return &process->writers[kind];
}

static void take_snapshot(maker *make, hf_event_writer *own)
{
    hf_snapshot_writer writer;
    hf_snapshot_description description = {
        .name = hf_slice_of("made"), .time = hf_event_writer_boundary(own, make->time), .word_size = 64};
    assert_ok(hf_snapshot_writer_init(&writer, own->output, (hf_code_resolver){resolve, NULL}, description));
    assert_ok(hf_snapshot_writer_finish(&writer, &(hf_memory_sizes){0}));
    hf_snapshot_writer_deinit(&writer);
}

static void end_process(maker *make, made_process *process)
{
    bool is_killed = below(&make->random, 3) == 0;
    for (size_t turn = 0; turn < WRITER_COUNT && !process->is_over; turn++) {
        size_t kind = process == make->processes ? WRITER_COUNT - 1 - turn : turn;
        if (process->has_begun[kind] && !is_killed)
            hf_event_writer_end(&process->writers[kind], make->time++);
        if (process->has_begun[kind])
            hf_event_writer_deinit(&process->writers[kind]);
    }
    process->is_over = true;
}

static void step(maker *make, size_t index)
{
    uintptr_t stack[MAX_DEPTH];
    size_t depth = 1 + below(&make->random, MAX_DEPTH);
    for (size_t position = 0; position < depth; position++)
        stack[position] = 10 + below(&make->random, 2 + make->bytes.length / 1000);

    uint64_t choice = below(&make->random, 200);
    writer_kind kind = choice < 20 ? CPU : choice < 30 ? TIMELINE : OWN;
    if (choice >= 160 && choice < 190)
        kind = (writer_kind)below(&make->random, WRITER_COUNT);
    hf_event_writer *writer = writer_of(make, index, kind);
    uint64_t id = below(&make->random, writer->next_id + 1);
    if (choice < 20)
        hf_cpu_write_sample(writer, make->time, (uint32_t)depth, 1, stack, depth);
    else if (choice < 30)
        hf_timeline_write(writer, &(hf_timeline_event){make->time, HF_TIMELINE_SWITCH, .task = depth});
    else if (choice < 100)
        hf_event_writer_allocation(writer, make->time, &(hf_sampled_block){depth, 1 + id % 3, 0, 0, stack, depth});
    else if (choice < 140 && id < writer->next_id)
        hf_event_writer_collection(writer, make->time, id);
    else if (choice < 150 && id < writer->next_id)
        hf_event_writer_promotion(writer, make->time, id);
    else if (choice < 160)
        hf_event_writer_gauge(writer, make->time, id, choice);
    else if (choice < 190)
        hf_event_writer_flush(writer);
    else if (choice < 195)
        hf_event_writer_mark(writer, make->time, hf_slice_of("mark"));
    else if (choice < 199)
        take_snapshot(make, writer);
    else if (index > 0)
        end_process(make, &make->processes[index]);
}

static hf_buffer make_recording(uint64_t seed, size_t process_count, hf_u64_vector *false_ends)
{
    maker make = {seed, START, false_ends};
    for (size_t kind = 0; kind < WRITER_COUNT; kind++)
        writer_of(&make, 0, (writer_kind)kind);
    for (size_t count = 0; count < STEPS; count++) {
        size_t index = below(&make.random, 1 + count * process_count / STEPS);
        make.time += 10 + below(&make.random, 1000);
        if (!make.processes[index].is_over)
            step(&make, index);
    }
    for (size_t index = process_count; index-- > 0;)
        end_process(&make, &make.processes[index]);
    assert_false(make.bytes.failed);
    return make.bytes;
}

/* ---- Describing what was read ---- */

typedef enum {
    OF_MEMORY,
    OF_CPU,
    OF_TIMELINE,
    READING_COUNT,
} reading_kind;

typedef struct {
    const hf_profile *profile;
    hf_bookmark bookmark;
    hf_buffer text;
} transcript;

static void write_line(hf_buffer *text, const char *what, uint64_t time, uint64_t first, uint64_t second)
{
    hf_buffer_printf(text, "\n%s %llu %llu %llu", what, (unsigned long long)time, (unsigned long long)first,
                     (unsigned long long)second);
}

static void write_location(hf_buffer *text, const hf_profile *profile, hf_location_id location)
{
    hf_frames frames = hf_code_frames(&profile->code, location);
    hf_buffer_printf(text, " %u", frames.count ? frames.items[0].line : 0);
}

static hf_error *write_stack(transcript *read, const hf_stack *stack)
{
    for (uint32_t position = 0; position < stack->depth; position++)
        write_location(&read->text, read->profile, stack->locations[position]);
    return NULL;
}

static hf_error *on_allocation(void *context, const hf_allocation *event)
{
    write_line(&((transcript *)context)->text, "allocation", event->time, event->id, event->samples);
    return write_stack(context, &event->stack);
}

static hf_error *on_block_event(void *context, const hf_block_event *event)
{
    write_line(&((transcript *)context)->text, "block", event->time, event->id, event->process);
    return NULL;
}

static hf_error *on_gauge(void *context, const hf_gauge *event)
{
    write_line(&((transcript *)context)->text, "gauge", event->time, event->process, event->resident_bytes);
    return NULL;
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    write_line(&((transcript *)context)->text, "end", time, process, 0);
    return NULL;
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *event)
{
    transcript *read = context;
    write_line(&read->text, "cpu", event->time, event->process, hf_profile_thread(read->profile, event->thread)->id);
    return write_stack(read, &event->stack);
}

static hf_error *on_timeline(void *context, const hf_timeline_event *event)
{
    write_line(&((transcript *)context)->text, "switch", event->time, event->process, event->task);
    return NULL;
}

static hf_sink sink_of(reading_kind kind, transcript *read)
{
    if (kind != OF_MEMORY)
        return kind == OF_CPU ? (hf_sink){read, .cpu_sample = on_cpu_sample} : (hf_sink){read, .timeline = on_timeline};
    return (hf_sink){read,
                     .allocation = on_allocation,
                     .promotion = on_block_event,
                     .collection = on_block_event,
                     .gauge = on_gauge,
                     .process_end = on_process_end};
}

static void describe_profile(const hf_profile *profile, hf_buffer *text)
{
    write_line(text, "profile", profile->start_unix_ns, profile->contents, (uint64_t)(profile->sample_rate * 1e6));
    for (const hf_process *process = profile->processes.items;
         process < profile->processes.items + profile->processes.count; process++)
        write_line(text, "process", process->start_time, process->pid, process->replaced);
    for (size_t index = 0; index < profile->marks.count; index++)
        write_line(text, "mark", profile->marks.items[index].time, profile->marks.items[index].process, 0);
    for (size_t index = 0; index < profile->snapshots.count; index++)
        write_line(text, "snapshot", profile->snapshots.items[index].time, profile->snapshots.items[index].process, 0);
}

static void describe_store(hf_samples *samples, hf_measure measure, hf_buffer *text)
{
    const hf_store *store;
    assert_ok(hf_samples_store(samples, measure, &store));
    const hf_allocation_totals *totals = &store->totals.allocations;
    write_line(text, "totals", totals->peak.time, totals->peak_live_samples, totals->live_samples_at_end);
    write_line(text, "sizes", store->duration_us, store->gauges.count, store->stacks.count);
    for (size_t index = 0; index < store->count; index++) {
        write_line(text, "start", store->start_time[index], store->samples[index], store->stack[index]);
        write_line(text, "end", store->end_time[index], store->end_order[index], store->flags[index]);
        for (hf_stack_id id = store->stack[index]; id; id = store->stacks.nodes[id].parent)
            write_location(text, store->profile, store->stacks.nodes[id].location);
    }
}

/* ---- Following ---- */

typedef struct {
    hf_file *file;
    uint64_t seed;
    hf_warnings warnings;
    hf_source *source;
    hf_samples samples;
    transcript readings[READING_COUNT];
    size_t restarts;
    size_t resumptions;
} follower;

static void rewind_transcript(transcript *read)
{
    hf_bookmark_deinit(&read->bookmark);
    hf_buffer_deinit(&read->text);
}

static void close_source(follower *follow)
{
    for (size_t kind = 0; kind < READING_COUNT; kind++)
        rewind_transcript(&follow->readings[kind]);
    hf_samples_deinit(&follow->samples);
    hf_source_close(follow->source);
    hf_warnings_deinit(&follow->warnings);
    follow->source = NULL;
    follow->samples = (hf_samples){0};
}

/* It fails while the first chunk is not whole. */
static void open_source(follower *follow)
{
    hf_input *input;
    assert_ok(hf_input_borrow(follow->file, &input));
    hf_error_destroy(hf_source_open_input("made", input, &follow->warnings, &follow->source));
    follow->samples = (hf_samples){follow->source, .in_memory = true};
}

static void read_on(follower *follow, reading_kind kind, uint64_t until)
{
    transcript *read = &follow->readings[kind];
    hf_sink sink = sink_of(kind, read);
    read->profile = &follow->source->profile;
    read->bookmark.until = until;
    assert_ok(hf_source_read_from(follow->source, &read->bookmark, &sink));
    follow->resumptions++;
    if (!read->bookmark.is_overtaken)
        return;
    follow->restarts++;
    rewind_transcript(read);
    read->bookmark.until = until;
    assert_ok(hf_source_read_from(follow->source, &read->bookmark, &sink));
    assert_false(read->bookmark.is_overtaken);
}

/* It holds back the events of the last `delay`. */
static void catch_up(follower *follow, uint64_t delay)
{
    hf_source_change change = HF_SOURCE_SAME;
    if (follow->source)
        assert_ok(hf_source_refresh(follow->source, &change));
    follow->restarts += change == HF_SOURCE_STALE;
    if (change == HF_SOURCE_STALE)
        close_source(follow);
    if (!follow->source)
        open_source(follow);
    hf_source *source = follow->source;
    if (!source)
        return;

    const hf_store *store;
    source->settled_time = delay ? source->latest_time - HF_MIN(source->latest_time, delay) : UINT64_MAX;
    assert_ok(hf_samples_refresh(&follow->samples));
    assert_ok(hf_samples_store(&follow->samples, HF_MEASURE_ALLOCATIONS, &store));
    assert_ok(hf_samples_store(&follow->samples, HF_MEASURE_CPU, &store));
    for (size_t kind = 0; kind < READING_COUNT; kind++)
        read_on(follow, (reading_kind)kind, source->settled_time);
}

static hf_buffer describe(follower *follow)
{
    hf_buffer text = {0};
    describe_profile(&follow->source->profile, &text);
    describe_store(&follow->samples, HF_MEASURE_ALLOCATIONS, &text);
    describe_store(&follow->samples, HF_MEASURE_CPU, &text);
    for (size_t kind = 0; kind < READING_COUNT; kind++)
        hf_buffer_append_text(&text, hf_buffer_text(&follow->readings[kind].text));
    return text;
}

static void assert_as_if_read_once(follower *follow)
{
    follower once = {follow->file};
    open_source(&once);
    assert_non_null(once.source);
    for (size_t kind = 0; kind < READING_COUNT; kind++) {
        hf_sink sink = sink_of((reading_kind)kind, &once.readings[kind]);
        once.readings[kind].profile = &once.source->profile;
        assert_ok(once.source->read(once.source, &sink));
    }
    hf_buffer expected = describe(&once);
    hf_buffer found = describe(follow);
    const char *left = hf_buffer_text(&found);
    const char *right = hf_buffer_text(&expected);
    size_t same = 0;
    while (left[same] && left[same] == right[same])
        same++;
    if (left[same] != right[same])
        fail_msg("with the seed %llu, found \"%.120s\" for \"%.120s\"", (unsigned long long)follow->seed,
                 left + same - HF_MIN(same, 40), right + same - HF_MIN(same, 40));
    hf_buffer_deinit(&expected);
    hf_buffer_deinit(&found);
    close_source(&once);
}

/* If a cut chunk happens to claim to end where another begins, one reading loses those between, and pieces may not. */
static bool hides_a_cut(const hf_buffer *bytes, size_t size, const hf_u64_vector *false_ends)
{
    hf_chunk_header header;
    for (size_t index = 0; index < false_ends->count; index++) {
        uint64_t end = false_ends->items[index];
        if (end == size || (end + HF_CHUNK_HEADER_BYTES <= size && hf_chunk_header_parse(bytes->bytes + end, &header)))
            return true;
    }
    return false;
}

static follower follow_in_pieces(uint64_t seed, size_t process_count, bool is_damaged)
{
    hf_u64_vector false_ends = {0};
    hf_buffer bytes = make_recording(seed, process_count, is_damaged ? &false_ends : NULL);
    follower follow = {.seed = seed};
    assert_ok(hf_file_open_scratch(&follow.file));
    uint64_t longest = 20 << below(&seed, 7);
    for (size_t offset = 0, length; offset < bytes.length; offset += length) {
        length = (size_t)below(&seed, longest);
        length = HF_MIN(length, bytes.length - offset);
        assert_ok(hf_file_write(follow.file, bytes.bytes + offset, length));
        bool is_compared = below(&seed, 20) == 0 || offset + length == bytes.length;
        catch_up(&follow, is_compared ? 0 : below(&seed, 30000));
        if (is_compared && follow.source && !hides_a_cut(&bytes, offset + length, &false_ends))
            assert_as_if_read_once(&follow);
    }
    assert_true(follow.source && follow.source->profile.snapshots.count + follow.source->profile.marks.count > 0);
    close_source(&follow);
    hf_file_close(follow.file);
    hf_buffer_deinit(&bytes);
    hf_vector_deinit(&false_ends);
    return follow;
}

static uint64_t seed_count(void)
{
    return unit_is_soaking() ? 600 : 30;
}

/* Its first three chunks say what it has, and so are the only news that make it stale. */
static void one_process_is_never_read_again(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seed_count(); seed++)
        assert_in_range(follow_in_pieces(seed, 1, false).restarts, 0, 2);
}

static void several_processes_read_as_if_at_once(void **state)
{
    (void)state;
    size_t restarts = 0;
    size_t resumptions = 0;
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        follower follow = follow_in_pieces(seed, 2 + seed % (MAX_PROCESSES - 1), false);
        restarts += follow.restarts;
        resumptions += follow.resumptions;
    }
    assert_in_range(restarts, 1, resumptions / 5);
}

static void cut_chunks_read_as_if_at_once(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seed_count(); seed++)
        follow_in_pieces(seed, 1 + seed % MAX_PROCESSES, true);
}

/* ---- Files that change in other ways ---- */

static void write_in_place(const char *path, const hf_buffer *bytes, size_t length)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes->bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

static void a_file_that_is_cut_overwritten_or_replaced_is_stale(void **state)
{
    (void)state;
    hf_buffer first = make_recording(1, 1, NULL);
    hf_buffer second = make_recording(2, 1, NULL);
    size_t half = HF_MIN(first.length, second.length) / 2;
    const struct {
        const hf_buffer *bytes;
        size_t length;
        bool is_another_file;
        hf_source_change expected;
    } cases[] = {
        {&first, half, false, HF_SOURCE_SAME},         {&first, first.length, false, HF_SOURCE_GREW},
        {&first, half - 1, false, HF_SOURCE_STALE},    {&first, 0, false, HF_SOURCE_STALE},
        {&second, half, false, HF_SOURCE_STALE},       {&second, second.length, false, HF_SOURCE_STALE},
        {&first, first.length, true, HF_SOURCE_STALE},
    };
    hf_buffer directory = {0};
    hf_buffer aside = {0};
    assert_ok(hf_scratch_directory_create(&directory));
    hf_buffer_printf(&aside, "%s/aside", hf_buffer_text(&directory));
    for (size_t index = 0; index < HF_COUNT(cases); index++) {
        hf_buffer path = {0};
        hf_warnings warnings = {0};
        hf_source *source;
        hf_source_change change;
        hf_buffer_printf(&path, "%s/%zu", hf_buffer_text(&directory), index);
        write_in_place(hf_buffer_text(&path), &first, half);
        assert_ok(hf_source_open(hf_buffer_text(&path), NULL, &warnings, &source));
        if (cases[index].is_another_file)
            assert_null(hf_path_rename(hf_buffer_text(&path), hf_buffer_text(&aside)));
        write_in_place(hf_buffer_text(&path), cases[index].bytes, cases[index].length);
        assert_ok(hf_source_refresh(source, &change));
        assert_int_equal(change, cases[index].expected);
        hf_source_close(source);
        hf_warnings_deinit(&warnings);
        hf_buffer_deinit(&path);
    }
    hf_scratch_directory_remove(hf_buffer_text(&directory));
    hf_buffer_deinit(&aside);
    hf_buffer_deinit(&directory);
    hf_buffer_deinit(&first);
    hf_buffer_deinit(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_process_is_never_read_again),
        cmocka_unit_test(several_processes_read_as_if_at_once),
        cmocka_unit_test(cut_chunks_read_as_if_at_once),
        cmocka_unit_test(a_file_that_is_cut_overwritten_or_replaced_is_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
