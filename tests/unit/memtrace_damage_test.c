/* Real traces, damaged in known ways, keep all that can be trusted and warn of the rest. */
#include "formats/memtrace/trace.h"
#include "trace_answers.h"
#include "unit.h"

#define FIXTURE(name) ("tests/fixtures/memtrace/" name)
#define SOUND FIXTURE("external-custom-4.14.ctf")

/* Offsets in a header of format 2. */
enum {
    AT_FIRST_TIME = 8,
    AT_LAST_TIME = 16,
    AT_VERSION = 28,
    AT_PID = 30,
    AT_CHECK_NEXT = 40,
    AT_RATE = HF_MEMTRACE_HEADER_BYTES + 4,
    AT_WORD_SIZE = AT_RATE + 8,
};

enum {
    LOCATION_START_BYTES = 13
};

typedef struct {
    size_t offset;
    hf_memtrace_header header;
    bool has_locations;
} packet;

typedef struct {
    hf_buffer bytes;
    hf_vector(packet) packets;
    json_t *original;
    json_t *answers;
    hf_warnings warnings;
} specimen;

static void list_packets(specimen *trace)
{
    trace->packets.count = 0;
    for (size_t offset = 0; offset < trace->bytes.length;) {
        hf_cursor cursor = hf_cursor_over(trace->bytes.bytes + offset, trace->bytes.length - offset, offset);
        hf_memtrace_header header = hf_memtrace_header_read(&cursor);
        assert_null(cursor.problem);
        bool has_locations = hf_cursor_u32(&cursor) >> HF_MEMTRACE_TIME_BITS == HF_MEMTRACE_LOCATION;
        assert_ok(hf_vector_push(&trace->packets, (packet){offset, header, has_locations}));
        offset += header.size;
    }
}

static void reread(specimen *trace)
{
    json_decref(trace->answers);
    hf_warnings_deinit(&trace->warnings);
    trace->warnings = (hf_warnings){0};
    trace->answers = trace_answers_of_bytes(&trace->bytes, &trace->warnings);
}

static specimen load(const char *path)
{
    specimen trace = {.bytes = unpacked_file(path)};
    list_packets(&trace);
    reread(&trace);
    trace.original = json_incref(trace.answers);
    return trace;
}

static void unload(specimen *trace)
{
    hf_buffer_deinit(&trace->bytes);
    hf_vector_deinit(&trace->packets);
    json_decref(trace->original);
    json_decref(trace->answers);
    hf_warnings_deinit(&trace->warnings);
}

static packet event_packet(const specimen *trace, size_t number)
{
    size_t i = 1;
    while (trace->packets.items[i].has_locations || number-- > 0)
        i++;
    return trace->packets.items[i];
}

static uint64_t allocations_in(packet one)
{
    return one.header.end_id - one.header.first_id;
}

static uint64_t lost_allocations(const specimen *trace)
{
    return answer_count(trace->original, "alloc_events") - answer_count(trace->answers, "alloc_events");
}

static uint64_t damaged_samples(const specimen *trace)
{
    return answer_count(json_object_get(trace->answers, "self_all"), HF_NAME_DAMAGED);
}

static void assert_unchanged(const specimen *trace, const char *key)
{
    assert_true(json_equal(json_object_get(trace->answers, key), json_object_get(trace->original, key)));
}

/* Rebuilds the file from the packets with these numbers. */
static void rearrange(specimen *trace, const size_t *order, size_t count)
{
    hf_buffer bytes = {0};
    for (size_t i = 0; i < count; i++) {
        const packet *one = &trace->packets.items[order[i]];
        hf_buffer_append(&bytes, trace->bytes.bytes + one->offset, one->header.size);
    }
    hf_buffer_deinit(&trace->bytes);
    trace->bytes = bytes;
    reread(trace);
}

static void check_cut(specimen *trace, size_t length)
{
    uint64_t allocations = 0;
    bool at_boundary = false;
    for (size_t i = 0; i < trace->packets.count; i++) {
        size_t end = trace->packets.items[i].offset + trace->packets.items[i].header.size;
        allocations += end <= length ? allocations_in(trace->packets.items[i]) : 0;
        at_boundary |= end == length;
    }
    trace->bytes.length = length;
    reread(trace);
    if (length < trace->packets.items[0].header.size) {
        assert_null(trace->answers);
        return;
    }
    assert_int_equal(answer_count(trace->answers, "alloc_events"), allocations);
    assert_int_equal(damaged_samples(trace), 0);
    assert_int_equal(hf_warnings_count(&trace->warnings), !at_boundary);
    assert_true(at_boundary || warns_of(&trace->warnings, "the file ends inside the packet"));
}

static void a_cut_file_keeps_its_whole_packets(void **state)
{
    (void)state;
    static const size_t distances[] = {0, 1, 4, 8, 40, 65, 66, 67, 68, 71, 72, 80};
    const char *paths[] = {SOUND, FIXTURE("domains-v3-5.3.ctf.zst")};
    for (size_t path = 0; path < HF_COUNT(paths); path++) {
        specimen trace = load(paths[path]);
        for (size_t i = 0; i < HF_MIN(trace.packets.count, (size_t)9); i++) {
            for (size_t distance = 0; distance < HF_COUNT(distances); distance++)
                check_cut(&trace, trace.packets.items[i].offset + distances[distance]);
            check_cut(&trace, trace.packets.items[i].offset + trace.packets.items[i].header.size - 1);
        }
        unload(&trace);
    }
}

static void a_forked_child_is_left_out_whoever_writes_first(void **state)
{
    (void)state;
    /* Packets 5 to 8 are the child's, and 6 is the twin of the parent's 10. */
    static const struct {
        size_t order[14];
        size_t count;
    } cases[] = {
        {{0, 1, 2, 3, 4, 9, 10, 5, 6, 7, 8, 11, 12, 13}, 14}, {{0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 5, 6, 7, 8}, 14},
        {{0, 1, 2, 3, 4, 5, 9, 6, 10, 7, 11, 8, 12, 13}, 14}, {{0, 1, 2, 3, 4, 6, 9, 10, 11, 12, 13}, 11},
        {{0, 1, 2, 3, 4, 9, 10, 6, 6, 11, 12, 13}, 12},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        specimen trace = load(FIXTURE("fork-0.2.1-unedited.ctf"));
        rearrange(&trace, cases[i].order, cases[i].count);
        assert_true(json_equal(trace.answers, trace.original));
        assert_true(warns_of(&trace.warnings, "skipped"));
        unload(&trace);
    }
}

static void the_parent_is_known_without_a_later_packet(void **state)
{
    (void)state;
    specimen trace = load(FIXTURE("fork-0.2.1-unedited.ctf"));
    rearrange(&trace, (size_t[]){0, 1, 2, 3, 4, 9, 10, 5, 6, 7}, 10);
    assert_int_equal(answer_count(trace.answers, "alloc_events"), trace.packets.items[10].header.end_id);
    unload(&trace);
}

/* By a multiple of 2^25 microseconds, so that the low bits in the events stay right. */
static void a_clock_set_back_between_packets_loses_nothing(void **state)
{
    (void)state;
    specimen trace = load(SOUND);
    uint64_t step = UINT64_C(100) << HF_MEMTRACE_TIME_BITS;
    size_t start = event_packet(&trace, 2).offset;
    for (size_t i = 0; i < trace.packets.count; i++) {
        const packet *one = &trace.packets.items[i];
        if (one->offset < start)
            continue;
        hf_store_u64(trace.bytes.bytes + one->offset + AT_FIRST_TIME, one->header.first_time - step);
        hf_store_u64(trace.bytes.bytes + one->offset + AT_LAST_TIME, one->header.last_time - step);
    }
    reread(&trace);
    assert_int_equal(hf_warnings_count(&trace.warnings), 1);
    assert_true(warns_of(&trace.warnings, "the clock goes backwards"));
    assert_unchanged(&trace, "line_checksum");
    assert_unchanged(&trace, "self_live_at_peak");
    assert_int_equal(answer_count(trace.answers, "duration_us"),
                     event_packet(&trace, 1).header.last_time - trace.packets.items[0].header.first_time);
    unload(&trace);
}

static void an_event_before_its_packet_is_not_taken_for_one_far_ahead(void **state)
{
    (void)state;
    specimen trace = load(SOUND);
    uint8_t *event = trace.bytes.bytes + event_packet(&trace, 2).offset + HF_MEMTRACE_HEADER_BYTES;
    uint32_t word = hf_load_u32(event);
    hf_store_u32(event, (word & ~(uint32_t)HF_MEMTRACE_TIME_MASK) | ((word - 2000000) & HF_MEMTRACE_TIME_MASK));
    reread(&trace);
    assert_true(warns_of(&trace.warnings, "the clock goes backwards"));
    assert_true(json_equal(trace.answers, trace.original));
    unload(&trace);
}

/* Each damages the third packet of events. */
static void after_a_lost_packet_sizes_go_on_without_stacks(void **state)
{
    (void)state;
    static const struct {
        size_t offset;
        uint8_t byte;
        const char *warning;
    } cases[] = {
        {0, 0, "no packet starts"},
        {7, 0x7f, "impossible size"},
        {AT_VERSION, 1, "another format version"},
        {AT_PID + 7, 1, "another pid"},
        {HF_MEMTRACE_HEADER_BYTES + 3, 0x7e, "unknown or misplaced kind"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        specimen trace = load(SOUND);
        packet victim = event_packet(&trace, 2);
        trace.bytes.bytes[victim.offset + cases[i].offset] = cases[i].byte;
        reread(&trace);
        assert_true(warns_of(&trace.warnings, cases[i].warning));
        assert_true(warns_of(&trace.warnings, "later stacks show as " HF_NAME_DAMAGED));
        assert_int_equal(lost_allocations(&trace), allocations_in(victim));
        uint64_t damaged = damaged_samples(&trace);
        uint64_t total = answer_count(trace.answers, "total_samples");

        trace.bytes.length = victim.offset;
        reread(&trace);
        assert_true(damaged > 0);
        assert_int_equal(total - damaged, answer_count(trace.answers, "total_samples"));
        unload(&trace);
    }
}

static void a_failed_cache_check_costs_only_the_stacks(void **state)
{
    (void)state;
    specimen trace = load(SOUND);
    trace.bytes.bytes[event_packet(&trace, 2).offset + AT_CHECK_NEXT] ^= 1;
    reread(&trace);
    assert_true(warns_of(&trace.warnings, "backtrace cache"));
    assert_unchanged(&trace, "peak_live_samples");
    assert_true(damaged_samples(&trace) > 0);
    unload(&trace);
}

static void damaged_locations_cost_only_names(void **state)
{
    (void)state;
    specimen trace = load(SOUND);
    assert_true(trace.packets.items[1].has_locations);
    /* The first location has no frames. The second's file index goes from "new" to 15. */
    size_t first_frame = trace.packets.items[1].offset + HF_MEMTRACE_HEADER_BYTES + 2 * LOCATION_START_BYTES;
    trace.bytes.bytes[first_frame + 5] &= ~0x04;
    reread(&trace);
    assert_true(warns_of(&trace.warnings, "a name that was never given"));
    assert_false(warns_of(&trace.warnings, "repaired"));
    assert_unchanged(&trace, "peak_live_samples");
    assert_int_equal(damaged_samples(&trace), answer_count(trace.answers, "total_samples"));
    unload(&trace);
}

static void trailing_zeros_are_skipped(void **state)
{
    (void)state;
    specimen trace = load(SOUND);
    for (int i = 0; i < 100000; i++)
        hf_buffer_u8(&trace.bytes, 0);
    reread(&trace);
    assert_true(warns_of(&trace.warnings, "skipped 100000 bytes"));
    assert_true(json_equal(trace.answers, trace.original));
    unload(&trace);
}

static hf_error *open_and_close(const hf_buffer *bytes)
{
    hf_input *input;
    HF_TRY(hf_input_over(bytes->bytes, bytes->length, &input));
    hf_warnings warnings = {0};
    hf_source *source = NULL;
    hf_error *error = hf_source_open_input("trace", input, &warnings, &source);
    hf_source_close(source);
    hf_warnings_deinit(&warnings);
    return error;
}

static void an_impossible_description_is_refused(void **state)
{
    (void)state;
    static const struct {
        size_t offset;
        uint8_t byte;
        hf_error_kind kind;
        const char *message;
    } cases[] = {
        {AT_VERSION, 4, HF_ERROR_UNRECOGNISED, "memtrace format 4"},
        {AT_RATE + 7, 0x40, HF_ERROR_DAMAGED, "sample rate"},
        {AT_RATE + 7, 0, HF_ERROR_DAMAGED, "sample rate"},
        {AT_WORD_SIZE, 48, HF_ERROR_DAMAGED, "word size"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        hf_buffer bytes = unpacked_file(SOUND);
        bytes.bytes[cases[i].offset] = cases[i].byte;
        assert_error(open_and_close(&bytes), cases[i].kind, cases[i].message);
        hf_buffer_deinit(&bytes);
    }
}

static void another_kind_of_ctf_is_not_claimed(void **state)
{
    (void)state;
    extern const hf_format hf_format_memtrace;
    static const uint8_t mirage[100] = {0xc1, 0x1f, 0xfc, 0xc1, 0x05, 0x88, 0x3b, 0x8d, 0x52, 0x1a, 0x48, 0x7b};
    assert_false(hf_format_memtrace.recognise(hf_cursor_over(mirage, sizeof mirage, 0)));
}

/* trace_answers asserts the promises of a source, whatever its bytes are. */
static void random_damage_breaks_no_promise(void **state)
{
    (void)state;
    const char *paths[] = {SOUND, FIXTURE("domains-v3-5.3.ctf.zst"), FIXTURE("ocamlopt-5.3-column-overflow.ctf.zst")};
    uint64_t seed = 1;
    for (size_t path = 0; path < HF_COUNT(paths); path++) {
        specimen trace = load(paths[path]);
        trace.bytes.length = trace.packets.items[7].offset;
        for (int round = 0; round < 150; round++) {
            const packet *victim = &trace.packets.items[unit_random(&seed) % 7];
            size_t span = round % 2 ? victim->header.size : HF_MEMTRACE_HEADER_BYTES;
            uint8_t *byte = trace.bytes.bytes + victim->offset + unit_random(&seed) % span;
            uint8_t sound = *byte;
            *byte = (uint8_t)unit_random(&seed);
            reread(&trace);
            assert_true(trace.answers || victim->offset == 0);
            *byte = sound;
        }
        unload(&trace);
    }
}

static hf_error *ignore_allocation(void *context, const hf_allocation *allocation)
{
    (void)context;
    (void)allocation;
    return NULL;
}

static hf_error *read_whole(void *context)
{
    const hf_buffer *bytes = context;
    hf_input *input;
    HF_TRY(hf_input_over(bytes->bytes, bytes->length, &input));
    hf_warnings warnings = {0};
    hf_source *source = NULL;
    hf_error *error = hf_source_open_input("trace", input, &warnings, &source);
    if (!error)
        error = source->read(source, &(hf_sink){.allocation = ignore_allocation});
    hf_source_close(source);
    hf_warnings_deinit(&warnings);
    return error;
}

static void exhausted_memory_is_reported(void **state)
{
    (void)state;
    const char *paths[] = {FIXTURE("domains-v3-5.3.ctf.zst"), FIXTURE("ocamlopt-5.3-column-overflow.ctf.zst")};
    for (size_t path = 0; path < HF_COUNT(paths); path++) {
        specimen trace = load(paths[path]);
        trace.bytes.length = trace.packets.items[7].offset;
        unit_fail_each_allocation(read_whole, &trace.bytes);
        unload(&trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_file_keeps_its_whole_packets),
        cmocka_unit_test(a_forked_child_is_left_out_whoever_writes_first),
        cmocka_unit_test(the_parent_is_known_without_a_later_packet),
        cmocka_unit_test(a_clock_set_back_between_packets_loses_nothing),
        cmocka_unit_test(an_event_before_its_packet_is_not_taken_for_one_far_ahead),
        cmocka_unit_test(after_a_lost_packet_sizes_go_on_without_stacks),
        cmocka_unit_test(a_failed_cache_check_costs_only_the_stacks),
        cmocka_unit_test(damaged_locations_cost_only_names),
        cmocka_unit_test(trailing_zeros_are_skipped),
        cmocka_unit_test(an_impossible_description_is_refused),
        cmocka_unit_test(another_kind_of_ctf_is_not_claimed),
        cmocka_unit_test(random_damage_breaks_no_promise),
        cmocka_unit_test(exhausted_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
