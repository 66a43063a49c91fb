/* Recordings written by the event writer, read back whole and damaged. */
#include "unit.h"

#include <stdio.h>

#include "formats/format.h"
#include "recording/event_writer.h"

enum {
    START = 1000000
};

typedef struct {
    uint64_t time;
    uint64_t samples;
    uint64_t stack_hash; /* of the lines, outermost first */
    uint32_t depth;
    uint32_t process;
    uint32_t domain;
    uint64_t collection_time;
} block_facts;

typedef struct {
    hf_warnings warnings;
    hf_source *source;
    hf_vector(block_facts) blocks;
    hf_map block_by_id;
    hf_u32_vector previous_stack;
    uint64_t last_time;
    uint64_t resident_bytes;
    hf_u32_vector ended;
} reading;

static bool append_chunk(void *context, const uint8_t *chunk, uint32_t length)
{
    hf_buffer_append(context, chunk, length);
    return true;
}

/* Key K is function "fK" at line K. Multiples of ten are inlined into "outer" at line 1. */
static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    static char name[32];
    (void)context;
    snprintf(name, sizeof name, "f%u", (unsigned)key);
    frames[0] = (hf_source_frame){name, "a.ml", (uint32_t)key, 2, 3};
    frames[1] = (hf_source_frame){"outer", NULL, 1, 0, 0};
    return key % 10 ? 1 : 2;
}

static void start_writer(hf_event_writer *writer, hf_buffer *file, uint64_t pid, double sample_rate)
{
    hf_process_description process = {.pid = pid,
                                      .sample_rate = sample_rate,
                                      .word_size = 64,
                                      .command_line = "./a b",
                                      .samples_independently = true};
    hf_event_writer_init(writer, (hf_chunk_output){append_chunk, file, pid}, (hf_code_resolver){resolve, NULL}, START,
                         &process);
}

static void finish_writer(hf_event_writer *writer, uint64_t time)
{
    hf_event_writer_end(writer, START + time);
    assert_false(writer->failed);
    hf_event_writer_deinit(writer);
}

static void check_time(reading *read, uint64_t time)
{
    assert_true(time >= read->last_time);
    read->last_time = time;
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    reading *read = context;
    const hf_stack *stack = &allocation->stack;
    check_time(read, allocation->time);
    assert_true(stack->shared <= read->previous_stack.count);
    for (uint32_t position = 0; position < stack->shared; position++)
        assert_int_equal(stack->locations[position], read->previous_stack.items[position]);

    block_facts facts = {allocation->time, allocation->samples, 0,
                         stack->depth,     allocation->process, allocation->domain};
    read->previous_stack.count = 0;
    for (uint32_t position = 0; position < stack->depth; position++) {
        HF_TRY(hf_vector_push(&read->previous_stack, stack->locations[position]));
        hf_frames frames = hf_code_frames(&read->source->profile.code, stack->locations[position]);
        for (size_t frame = 0; frame < frames.count; frame++)
            facts.stack_hash = facts.stack_hash * 31 + frames.items[frame].line;
    }
    assert_null(hf_map_find(&read->block_by_id, allocation->id));
    HF_TRY(hf_map_put(&read->block_by_id, allocation->id, read->blocks.count));
    return hf_vector_push(&read->blocks, facts);
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    reading *read = context;
    check_time(read, event->time);
    const uint64_t *block = hf_map_find(&read->block_by_id, event->id);
    if (block)
        read->blocks.items[*block].collection_time = event->time;
    return NULL;
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    ((reading *)context)->resident_bytes = gauge->resident_bytes;
    return NULL;
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    check_time(context, time);
    return hf_vector_push(&((reading *)context)->ended, process);
}

static hf_error *read_bytes(reading *read, const uint8_t *bytes, size_t length)
{
    hf_input *input;
    *read = (reading){0};
    HF_TRY(hf_input_over(bytes, length, &input));
    HF_TRY(hf_source_open_input("test.holdfast", input, &read->warnings, &read->source));
    hf_sink sink = {.context = read,
                    .allocation = on_allocation,
                    .collection = on_collection,
                    .gauge = on_gauge,
                    .process_end = on_process_end};
    return read->source->read(read->source, &sink);
}

static void forget(reading *read)
{
    hf_source_close(read->source);
    hf_warnings_deinit(&read->warnings);
    hf_vector_deinit(&read->blocks);
    hf_vector_deinit(&read->previous_stack);
    hf_vector_deinit(&read->ended);
    hf_map_deinit(&read->block_by_id);
}

/* Three processes take turns at random. Block N is allocated at time 10 N + 10. */
static void write_random(hf_buffer *file, block_facts *blocks, size_t count, unsigned flush_one_in)
{
    uint64_t seed = 7;
    hf_event_writer writers[3];
    uintptr_t stack[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    for (unsigned process = 0; process < 3; process++)
        start_writer(&writers[process], file, 100 + process, 1e-3);
    for (block_facts *facts = blocks; facts < blocks + count; facts++) {
        *facts = (block_facts){(uint64_t)(facts - blocks) * 10 + 10, 1 + unit_random(&seed) % 300};
        facts->depth = (uint32_t)(unit_random(&seed) % 13);
        facts->process = (uint32_t)(unit_random(&seed) % 3);
        facts->domain = (uint32_t)(unit_random(&seed) % 2);
        stack[unit_random(&seed) % 12] = 1 + unit_random(&seed) % 400;
        for (size_t position = 12; position-- > 12 - facts->depth;)
            facts->stack_hash =
                (stack[position] % 10 ? facts->stack_hash : facts->stack_hash * 31 + 1) * 31 + stack[position];

        hf_event_writer *writer = &writers[facts->process];
        hf_sampled_block block = {3, facts->samples, 0, facts->domain, stack + 12 - facts->depth, facts->depth};
        uint64_t id = hf_event_writer_allocation(writer, START + facts->time, &block);
        if (unit_random(&seed) % 2) {
            facts->collection_time = facts->time + 5;
            hf_event_writer_collection(writer, START + facts->collection_time, id);
        }
        if (unit_random(&seed) % flush_one_in == 0)
            hf_event_writer_flush(writer);
    }
    for (unsigned process = 0; process < 3; process++)
        finish_writer(&writers[process], count * 10 + 20 - process);
}

static void assert_same_block(const block_facts *a, const block_facts *b)
{
    assert_int_equal(a->time, b->time);
    assert_int_equal(a->samples, b->samples);
    assert_int_equal(a->depth, b->depth);
    assert_int_equal(a->domain, b->domain);
}

static void processes_merge_in_time_order(void **state)
{
    static block_facts written[40000];
    hf_buffer file = {0};
    reading read;
    (void)state;
    write_random(&file, written, HF_COUNT(written), 20000);
    assert_ok(read_bytes(&read, file.bytes, file.length));

    assert_int_equal(hf_warnings_count(&read.warnings), 0);
    assert_int_equal(read.blocks.count, HF_COUNT(written));
    for (size_t index = 0; index < HF_COUNT(written); index++) {
        assert_same_block(&read.blocks.items[index], &written[index]);
        assert_int_equal(read.blocks.items[index].process, written[index].process);
        assert_int_equal(read.blocks.items[index].stack_hash, written[index].stack_hash);
        assert_int_equal(read.blocks.items[index].collection_time, written[index].collection_time);
    }
    assert_int_equal(read.ended.count, 2);
    assert_int_equal(read.ended.items[0], 2);
    assert_int_equal(read.ended.items[1], 1);
    forget(&read);
    hf_buffer_deinit(&file);
}

/* What survives is true, and a loss never goes unmentioned. Returns how many blocks survived. */
static size_t check_damaged(const uint8_t *bytes, size_t length, const block_facts *written, size_t count)
{
    reading read;
    hf_error *error = read_bytes(&read, bytes, length);
    if (error)
        assert_error(error, length < 4 ? HF_ERROR_UNRECOGNISED : HF_ERROR_DAMAGED, "test.holdfast: ");
    else
        assert_true(hf_warnings_count(&read.warnings) > 0);

    size_t survivors = read.blocks.count;
    for (size_t index = 0; index < survivors; index++) {
        size_t original = (size_t)(read.blocks.items[index].time / 10 - 1);
        assert_in_range(original, 0, count - 1);
        assert_same_block(&read.blocks.items[index], &written[original]);
    }
    forget(&read);
    return survivors;
}

static void damage_loses_only_its_chunk(void **state)
{
    block_facts written[60];
    hf_buffer file = {0};
    (void)state;
    write_random(&file, written, HF_COUNT(written), 4);
    size_t survivors = 0;
    for (size_t offset = 0; offset < file.length; offset++) {
        size_t now = check_damaged(file.bytes, offset, written, HF_COUNT(written));
        assert_true(now >= survivors);
        survivors = now;

        file.bytes[offset] ^= 0x41;
        assert_true(check_damaged(file.bytes, file.length, written, HF_COUNT(written)) >= HF_COUNT(written) / 2);
        file.bytes[offset] ^= 0x41;
    }
    assert_int_equal(survivors, HF_COUNT(written));
    hf_buffer_deinit(&file);
}

static void others_go_on_after_a_killed_writers_cut_chunk(void **state)
{
    hf_buffer file = {0};
    hf_event_writer killed;
    hf_event_writer survivor;
    hf_sampled_block block = {.samples = 1};
    reading read;
    (void)state;
    start_writer(&killed, &file, 1, 1e-3);
    start_writer(&survivor, &file, 2, 1e-3);
    for (int count = 0; count < 100; count++)
        hf_event_writer_allocation(&killed, START, &block);
    hf_event_writer_flush(&killed);
    hf_event_writer_deinit(&killed);
    file.length -= 30;
    hf_event_writer_allocation(&survivor, START + 1, &block);
    finish_writer(&survivor, 2);

    assert_ok(read_bytes(&read, file.bytes, file.length));
    assert_int_equal(read.blocks.count, 1);
    assert_int_equal(read.blocks.items[0].process, 1);
    assert_non_null(strstr(hf_warnings_text(&read.warnings, 0), "a damaged chunk at byte"));
    assert_non_null(strstr(hf_warnings_text(&read.warnings, 1), "process 1 did not finish"));
    forget(&read);
    hf_buffer_deinit(&file);
}

static void a_deep_stack_keeps_both_ends(void **state)
{
    static uintptr_t stack[3 * HF_MAX_STACK_DEPTH];
    hf_buffer file = {0};
    hf_event_writer writer;
    reading read;
    (void)state;
    for (size_t position = 0; position < HF_COUNT(stack); position++)
        stack[position] = position * 10 + 1;
    start_writer(&writer, &file, 1, 1);
    hf_event_writer_allocation(&writer, START, &(hf_sampled_block){.stack = stack + 1, .depth = HF_COUNT(stack) - 1});
    hf_event_writer_allocation(&writer, START, &(hf_sampled_block){.stack = stack, .depth = HF_COUNT(stack)});
    finish_writer(&writer, 1);

    assert_ok(read_bytes(&read, file.bytes, file.length));
    const hf_code *code = &read.source->profile.code;
    const uint32_t *locations = read.previous_stack.items;
    assert_int_equal(read.previous_stack.count, HF_MAX_STACK_DEPTH);
    assert_int_equal(hf_code_frames(code, locations[0]).items->line, stack[HF_COUNT(stack) - 1]);
    assert_string_equal(hf_code_name(code, hf_code_frames(code, locations[HF_MAX_STACK_DEPTH / 2]).items->function),
                        HF_NAME_ELIDED);
    assert_int_equal(hf_code_frames(code, locations[HF_MAX_STACK_DEPTH - 1]).items->line, 1);
    forget(&read);
    hf_buffer_deinit(&file);
}

static void a_mark_separates_events_and_unknown_chunks_are_skipped(void **state)
{
    hf_buffer file = {0};
    hf_buffer unknown = {0};
    hf_event_writer writer;
    hf_sampled_block block = {.samples = 1};
    reading read;
    (void)state;
    start_writer(&writer, &file, 1, 1);
    hf_event_writer_allocation(&writer, START + 50, &block);
    hf_event_writer_mark(&writer, START + 40, hf_slice_of("parse"));
    hf_chunk_begin(&unknown);
    hf_buffer_append_text(&unknown, "from a later version");
    assert_true(hf_chunk_finish(&unknown, &writer.output, 0x7777, START, 0));
    hf_event_writer_allocation(&writer, START + 50, &block);
    hf_event_writer_gauge(&writer, START + 60, 1 << 20, 3 << 20);
    finish_writer(&writer, 60);

    assert_ok(read_bytes(&read, file.bytes, file.length));
    const hf_profile *profile = &read.source->profile;
    assert_int_equal(hf_warnings_count(&read.warnings), 0);
    assert_string_equal(hf_code_name(&profile->code, profile->marks.items[0].name), "parse");
    assert_string_equal(hf_code_name(&profile->code, profile->processes.items[0].command_line), "./a b");
    assert_int_equal(profile->marks.items[0].time, 50);
    assert_int_equal(read.blocks.items[0].time, 50);
    assert_int_equal(read.blocks.items[1].time, 51);
    assert_int_equal(read.resident_bytes, 3 << 20);
    forget(&read);
    hf_buffer_deinit(&file);
    hf_buffer_deinit(&unknown);
}

static void coarser_samples_are_scaled_to_the_finest_rate(void **state)
{
    hf_buffer file = {0};
    hf_event_writer writer;
    reading read;
    (void)state;
    for (unsigned pid = 1; pid <= 2; pid++) {
        start_writer(&writer, &file, pid, pid == 1 ? 0.125 : 0.5);
        hf_event_writer_allocation(&writer, START + pid, &(hf_sampled_block){.samples = 3});
        finish_writer(&writer, 5);
    }
    assert_ok(read_bytes(&read, file.bytes, file.length));
    assert_true(read.source->profile.sample_rate == 0.5);
    assert_int_equal(read.blocks.items[0].samples, 12);
    assert_int_equal(read.blocks.items[1].samples, 3);
    assert_non_null(strstr(hf_warnings_text(&read.warnings, 0), "different rates"));
    forget(&read);
    hf_buffer_deinit(&file);
}

static hf_error *read_and_forget(void *context)
{
    const hf_buffer *file = context;
    reading read;
    hf_error *error = read_bytes(&read, file->bytes, file->length);
    forget(&read);
    return error;
}

static void exhausted_memory_is_reported(void **state)
{
    block_facts written[30];
    hf_buffer file = {0};
    (void)state;
    write_random(&file, written, HF_COUNT(written), 4);
    unit_fail_each_allocation(read_and_forget, &file);
    hf_buffer_deinit(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_merge_in_time_order),
        cmocka_unit_test(damage_loses_only_its_chunk),
        cmocka_unit_test(others_go_on_after_a_killed_writers_cut_chunk),
        cmocka_unit_test(a_deep_stack_keeps_both_ends),
        cmocka_unit_test(a_mark_separates_events_and_unknown_chunks_are_skipped),
        cmocka_unit_test(coarser_samples_are_scaled_to_the_finest_rate),
        cmocka_unit_test(exhausted_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
