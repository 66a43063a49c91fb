/* GHC's files when they are damaged, and when memory runs out. What they mean is tested through the command. */
#include "formats/format.h"
#include "model/timeline.h"
#include "unit.h"

enum {
    DAMAGED_COPIES = 300
};

static const char *const paths[] = {"tests/fixtures/ghc/leak-hc.eventlog.gz", "tests/fixtures/ghc/leak-hT.eventlog.gz",
                                    "tests/fixtures/ghc/workers-time.eventlog.gz", "tests/fixtures/ghc/leak-hc.hp"};

/* The latest time of each kind of data, which must never go backwards. */
typedef struct {
    const hf_profile *profile;
    uint64_t census;
    uint64_t cpu;
    uint64_t timeline;
    uint64_t records;
} clocks;

static hf_error *advance(uint64_t *clock, uint64_t time)
{
    assert_true(time >= *clock);
    *clock = time;
    return NULL;
}

static void check_stack(const clocks *seen, hf_stack stack)
{
    for (size_t depth = 0; depth < stack.depth; depth++)
        assert_true(stack.locations[depth] < hf_code_location_count(&seen->profile->code));
}

static hf_error *on_census(void *context, const hf_census *census)
{
    for (size_t index = 0; index < census->band_count; index++)
        check_stack(context, census->bands[index].stack);
    return advance(&((clocks *)context)->census, census->time);
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    return advance(&((clocks *)context)->census, gauge->time);
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    clocks *seen = context;
    check_stack(seen, sample->stack);
    assert_true(sample->thread < seen->profile->threads.count);
    return advance(&seen->cpu, sample->time);
}

static hf_error *on_timeline(void *context, const hf_timeline_event *event)
{
    clocks *seen = context;
    seen->records += !event->implied;
    return advance(&seen->timeline, event->time);
}

static hf_error *read_everything(hf_source *source)
{
    clocks seen = {&source->profile};
    HF_TRY(source->read(source, &(hf_sink){.context = &seen,
                                           .census = on_census,
                                           .gauge = on_gauge,
                                           .cpu_sample = on_cpu_sample,
                                           .timeline = on_timeline}));
    assert_int_equal(seen.records, source->profile.timeline_totals.events);
    return NULL;
}

static hf_error *read_bytes(void *context)
{
    const hf_buffer *bytes = context;
    hf_input *input;
    HF_TRY(hf_input_over(bytes->bytes, bytes->length, &input));

    hf_warnings warnings = {0};
    hf_source *source = NULL;
    hf_error *error = hf_source_open_input("copy", input, &warnings, &source);
    if (!error) {
        error = read_everything(source);
        hf_source_close(source);
    }
    hf_warnings_deinit(&warnings);
    return error;
}

static bool accept_any(hf_cursor start)
{
    (void)start;
    return true;
}

static hf_buffer unpack(const char *path)
{
    hf_warnings warnings = {0};
    hf_input *input;
    hf_buffer storage = {0};
    hf_buffer bytes = {0};
    hf_cursor view;
    assert_ok(hf_input_open(path, NULL, accept_any, &warnings, &input));
    assert_ok(hf_input_view(input, 0, (size_t)hf_input_size(input), &storage, &view));
    hf_buffer_append(&bytes, view.next, hf_cursor_remaining(&view));
    hf_buffer_deinit(&storage);
    hf_input_close(input);
    hf_warnings_deinit(&warnings);
    return bytes;
}

static void damaged_files_keep_the_order_of_events_or_are_refused(void **state)
{
    (void)state;
    uint64_t seed = 8;
    for (size_t file = 0; file < HF_COUNT(paths); file++) {
        hf_buffer sound = unpack(paths[file]);
        size_t readable = 0;
        for (size_t round = 0; round < DAMAGED_COPIES; round++) {
            hf_buffer copy = {0};
            hf_buffer_append(&copy, sound.bytes, round % 3 ? sound.length : 1 + unit_random(&seed) % sound.length);
            for (size_t change = 0; change < round % 20; change++)
                copy.bytes[unit_random(&seed) % copy.length] = (uint8_t)unit_random(&seed);

            hf_error *error = read_bytes(&copy);
            assert_true(!error || error->kind != HF_ERROR_MEMORY);
            readable += !error;
            hf_error_destroy(error);
            hf_buffer_deinit(&copy);
        }
        assert_true(readable > DAMAGED_COPIES / 4);
        hf_buffer_deinit(&sound);
    }
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (size_t file = 0; file < HF_COUNT(paths); file++) {
        hf_buffer sound = unpack(paths[file]);
        unit_fail_each_allocation(read_bytes, &sound);
        hf_buffer_deinit(&sound);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_files_keep_the_order_of_events_or_are_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
