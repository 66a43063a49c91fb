/* What the writer is given comes back from the reader, which real traces vouch for. */
#include <stdio.h>

#include "formats/format.h"
#include "memtrace/writer.h"
#include "unit.h"

enum {
    KEYS = 40000, /* more than the cache holds */
    DEEPEST = HF_MEMTRACE_MAX_WRITTEN_DEPTH + 1000,
    EVENTS = 6000,
};

#define START_US UINT64_C(1700000000000000)

/* Makes the same events for the writer and for the check. */
typedef struct {
    uint64_t seed;
    uint64_t time;
    uint64_t allocations;
    bool is_external[EVENTS]; /* by id */
    uintptr_t keys[DEEPEST];  /* the stack is at the end */
    enum {
        ALLOCATION,
        PROMOTION,
        COLLECTION,
    } kind;
    uint64_t id;
    hf_sampled_block block;
    const hf_code *code;
    size_t checked;
} script;

static uint64_t below(script *events, uint64_t bound)
{
    return unit_random(&events->seed) % bound;
}

static void next_stack(script *events)
{
    size_t depth = below(events, events->block.depth + 1);
    size_t added = below(events, 100) == 0 ? below(events, DEEPEST - depth + 1) : below(events, 20);
    uint64_t variety = below(events, 3) == 0 ? KEYS : 1 + below(events, 5);
    for (; added > 0 && depth < DEEPEST; added--)
        events->keys[DEEPEST - ++depth] = (uintptr_t)below(events, variety);
    events->block.stack = events->keys + DEEPEST - depth;
    events->block.depth = depth;
}

static void next_event(script *events)
{
    events->time += below(events, 500) == 0 ? below(events, 70000000) : below(events, 3);
    events->kind = events->allocations > 0 ? below(events, 3) : ALLOCATION;
    if (events->kind != ALLOCATION) {
        events->id = below(events, events->allocations);
        if (events->is_external[events->id])
            events->kind = COLLECTION;
        return;
    }
    events->id = events->allocations++;
    bool is_small = below(events, 2);
    events->block.words = below(events, is_small ? 18 : UINT64_C(1) << below(events, 40));
    events->block.samples = 1 + (is_small ? 0 : below(events, UINT64_C(1) << below(events, 34)));
    events->block.heap = is_small ? 0 : (unsigned)below(events, 3);
    events->is_external[events->id] = events->block.heap == HF_HEAP_EXTERNAL;
    next_stack(events);
}

/* A key has up to three frames, from more files and functions than the name lists hold. */
static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    (void)context;
    static char names[3][2][32];
    size_t count = (key + 1) % 4;
    for (size_t i = 0; i < count; i++) {
        unsigned number = (unsigned)(key + i);
        snprintf(names[i][0], sizeof names[i][0], "file%u.ml", number % 37);
        snprintf(names[i][1], sizeof names[i][1], "File%u.f%u", number % 37, number % 41);
        frames[i] = (hf_source_frame){names[i][1], names[i][0], number, number % 300, number % 5000};
    }
    return count;
}

static bool append(void *context, const uint8_t *packet, size_t length)
{
    hf_buffer *bytes = context;
    hf_buffer_append(bytes, packet, length);
    return !bytes->failed;
}

static hf_memtrace_writer *create_writer(hf_buffer *bytes, unsigned word_size, hf_code_resolver resolver)
{
    hf_process_description process = {.pid = 77,
                                      .unix_ns = START_US * 1000,
                                      .sample_rate = 0.25,
                                      .word_size = word_size,
                                      .executable = "/bin/program",
                                      .context = "nightly"};
    return hf_memtrace_writer_create((hf_memtrace_output){append, bytes}, resolver, &process);
}

static hf_error *write_script(hf_buffer *bytes, unsigned word_size, size_t count)
{
    hf_memtrace_writer *writer = create_writer(bytes, word_size, (hf_code_resolver){resolve});
    if (!writer)
        return &hf_out_of_memory;
    script events = {.seed = word_size};
    for (size_t i = 0; i < count; i++) {
        next_event(&events);
        if (events.kind == ALLOCATION)
            assert_int_equal(hf_memtrace_writer_allocation(writer, START_US + events.time, &events.block), events.id);
        else if (events.kind == PROMOTION)
            hf_memtrace_writer_promotion(writer, START_US + events.time, events.id);
        else
            hf_memtrace_writer_collection(writer, START_US + events.time, events.id);

        /* Neither of these may come back. */
        hf_memtrace_writer_collection(writer, START_US + events.time, events.allocations);
        if (events.kind == ALLOCATION && events.block.heap == HF_HEAP_EXTERNAL)
            hf_memtrace_writer_promotion(writer, START_US + events.time, events.id);
    }
    hf_memtrace_writer_flush(writer);
    bool failed = hf_memtrace_writer_failed(writer);
    hf_memtrace_writer_destroy(writer);
    return failed ? &hf_out_of_memory : NULL;
}

static void check_location(const hf_code *code, hf_location_id location, uintptr_t key)
{
    hf_source_frame expected[3];
    hf_frames frames = hf_code_frames(code, location);
    assert_int_equal(frames.count, resolve(NULL, key, expected));
    for (size_t i = 0; i < frames.count; i++) {
        const hf_source_frame *frame = &expected[frames.count - 1 - i];
        assert_string_equal(hf_code_name(code, frames.items[i].function), frame->function);
        assert_string_equal(hf_code_name(code, frames.items[i].file), frame->file);
        assert_int_equal(frames.items[i].line, frame->line);
        assert_int_equal(frames.items[i].start_column, HF_MIN(frame->start_column, 255));
        assert_int_equal(frames.items[i].end_column, HF_MIN(frame->end_column, 1023));
    }
}

static void check_stack(const script *events, const hf_stack *stack)
{
    const hf_sampled_block *block = &events->block;
    assert_int_equal(stack->depth, HF_MIN(block->depth, (size_t)HF_MEMTRACE_MAX_WRITTEN_DEPTH));
    size_t gap = block->depth > stack->depth ? HF_MEMTRACE_MAX_WRITTEN_DEPTH / 2 - 1 : SIZE_MAX;
    for (size_t slot = 0; slot < stack->depth; slot++) {
        hf_location_id location = stack->locations[slot];
        if (slot == gap)
            assert_string_equal(hf_code_name(events->code, hf_code_frames(events->code, location).items[0].function),
                                HF_NAME_ELIDED);
        else
            check_location(events->code, location, block->stack[(slot < gap ? block->depth : stack->depth) - 1 - slot]);
    }
}

static void check_next(script *events, unsigned kind, uint64_t time, uint64_t id)
{
    next_event(events);
    assert_int_equal(kind, events->kind);
    assert_int_equal(time, events->time * 1000);
    assert_int_equal(id, events->id);
    events->checked++;
}

static hf_error *check_allocation(void *context, const hf_allocation *allocation)
{
    script *events = context;
    check_next(events, ALLOCATION, allocation->time, allocation->id);
    assert_int_equal(allocation->words, events->block.words);
    assert_int_equal(allocation->samples, events->block.samples);
    assert_int_equal(allocation->heap, events->block.heap);
    check_stack(events, &allocation->stack);
    return NULL;
}

static hf_error *check_promotion(void *context, const hf_block_event *event)
{
    check_next(context, PROMOTION, event->time, event->id);
    return NULL;
}

static hf_error *check_collection(void *context, const hf_block_event *event)
{
    check_next(context, COLLECTION, event->time, event->id);
    return NULL;
}

static hf_source *open_bytes(const hf_buffer *bytes, hf_warnings *warnings)
{
    hf_input *input;
    assert_ok(hf_input_over(bytes->bytes, bytes->length, &input));
    hf_source *source;
    assert_ok(hf_source_open_input("trace", input, warnings, &source));
    return source;
}

static void events_come_back(void **state)
{
    (void)state;
    for (unsigned word_size = 32; word_size <= 64; word_size += 32) {
        hf_buffer bytes = {0};
        assert_ok(write_script(&bytes, word_size, EVENTS));
        hf_warnings warnings = {0};
        hf_source *source = open_bytes(&bytes, &warnings);
        const hf_profile *profile = &source->profile;
        assert_int_equal(profile->format_version, 2);
        assert_int_equal((uint64_t)hf_profile_bytes_per_sample(profile), word_size / 2);
        assert_int_equal(profile->start_unix_ns, START_US * 1000);
        assert_int_equal(profile->processes.items[0].pid, 77);
        assert_string_equal(hf_code_name(&profile->code, profile->processes.items[0].executable), "/bin/program");
        assert_string_equal(hf_code_name(&profile->code, profile->processes.items[0].context), "nightly");

        script events = {.seed = word_size, .code = &profile->code};
        hf_sink sink = {&events, .allocation = check_allocation, check_promotion, check_collection};
        assert_ok(source->read(source, &sink));
        assert_int_equal(events.checked, EVENTS);
        assert_int_equal(hf_warnings_count(&warnings), 0);
        hf_source_close(source);
        hf_buffer_deinit(&bytes);
    }
}

/* Key 0 has too many frames, and key 1 has names that are too long. A frame's line is its number. */
static size_t resolve_hugely(void *context, uintptr_t key, hf_source_frame *frames)
{
    const char *name = key ? context : "f";
    for (uint32_t i = 0; i < HF_MAX_INLINED_FRAMES; i++)
        frames[i] = (hf_source_frame){name, name, i};
    return HF_MAX_INLINED_FRAMES;
}

static hf_error *check_huge_locations(void *context, const hf_allocation *allocation)
{
    hf_source *source = context;
    assert_int_equal(allocation->time, 0);
    hf_frames many = hf_code_frames(&source->profile.code, allocation->stack.locations[1]);
    assert_true(many.count == 255 && many.items[254].line == 0);
    hf_frames wordy = hf_code_frames(&source->profile.code, allocation->stack.locations[0]);
    assert_true(wordy.count == 1 && wordy.items[0].line == 0 &&
                hf_strings_length(&source->profile.code.names, wordy.items[0].function) == HF_MAX_NAME_BYTES);
    return hf_error_create(HF_ERROR_ABSENT, "checked");
}

static void huge_locations_keep_their_innermost_frames(void **state)
{
    (void)state;
    static char long_name[50000];
    memset(long_name, 'x', sizeof long_name - 1);
    hf_buffer bytes = {0};
    hf_memtrace_writer *writer = create_writer(&bytes, 64, (hf_code_resolver){resolve_hugely, long_name});
    hf_sampled_block block = {.words = 1, .samples = 1, .stack = (uintptr_t[]){0, 1}, .depth = 2};
    hf_memtrace_writer_allocation(writer, START_US - 5, &block);
    hf_memtrace_writer_flush(writer);
    hf_memtrace_writer_destroy(writer);

    hf_warnings warnings = {0};
    hf_source *source = open_bytes(&bytes, &warnings);
    assert_error(source->read(source, &(hf_sink){source, .allocation = check_huge_locations}), HF_ERROR_ABSENT,
                 "checked");
    assert_int_equal(hf_warnings_count(&warnings), 0);
    hf_source_close(source);
    hf_buffer_deinit(&bytes);
}

static hf_error *write_a_little(void *context)
{
    (void)context;
    hf_buffer bytes = {0};
    hf_error *error = write_script(&bytes, 64, 100);
    hf_buffer_deinit(&bytes);
    return error;
}

static void exhausted_memory_is_reported(void **state)
{
    (void)state;
    unit_fail_each_allocation(write_a_little, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back),
        cmocka_unit_test(huge_locations_keep_their_innermost_frames),
        cmocka_unit_test(exhausted_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
