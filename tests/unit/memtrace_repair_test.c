/* The column overflow is repaired where it happened, and nowhere else. */
#include "formats/memtrace/repair.h"
#include "os/os.h"
#include "trace_answers.h"
#include "unit.h"

#define FIXTURE(name) ("tests/fixtures/memtrace/" name)

static void assert_repaired(const hf_buffer *bytes, const json_t *expected)
{
    hf_warnings warnings = {0};
    json_t *answers = trace_answers_of_bytes(bytes, &warnings);
    assert_int_equal(hf_warnings_count(&warnings), 1);
    assert_true(warns_of(&warnings, "column overflow"));
    const char *exact[] = {"alloc_events", "promote_events", "collect_events", "total_samples"};
    for (size_t i = 0; i < HF_COUNT(exact); i++)
        assert_int_equal(answer_count(answers, exact[i]), answer_count(expected, exact[i]));

    uint64_t right = 0;
    const char *function;
    json_t *samples;
    json_object_foreach(json_object_get(answers, "self_all"), function, samples)
    {
        uint64_t true_samples = answer_count(json_object_get(expected, "self_all"), function);
        right += HF_MIN(true_samples, (uint64_t)json_integer_value(samples));
    }
    assert_true(right * 1000 >= answer_count(expected, "total_samples") * 995);
    json_decref(answers);
    hf_warnings_deinit(&warnings);
}

static void a_real_trace_is_repaired(void **state)
{
    (void)state;
    hf_buffer bytes = unpacked_file(FIXTURE("ocamlopt-5.3-column-overflow.ctf.zst"));
    json_t *expected = json_load_file(FIXTURE("ocamlopt-5.3-column-overflow.expected.json"), 0, NULL);
    assert_repaired(&bytes, expected);
    json_decref(expected);
    hf_buffer_deinit(&bytes);
}

static hf_memtrace_packets location_packets(const hf_buffer *bytes)
{
    hf_memtrace_packets packets = {0};
    for (size_t offset = 0; offset < bytes->length;) {
        hf_cursor cursor = hf_cursor_over(bytes->bytes + offset, bytes->length - offset, offset);
        uint32_t size = hf_memtrace_header_read(&cursor).size;
        if (hf_cursor_u32(&cursor) >> HF_MEMTRACE_TIME_BITS == HF_MEMTRACE_LOCATION)
            assert_ok(hf_vector_push(&packets, (hf_memtrace_packet){offset, size}));
        offset += size;
    }
    return packets;
}

/* Does what 0.2.3 would have done if the frame's end column were over 1023. */
static void overflow_frame(uint8_t *frame, uint64_t end_column)
{
    uint64_t bits = hf_load_u32(frame) | (uint64_t)hf_load_u16(frame + 4) << 32;
    bits &= ~((uint64_t)HF_MEMTRACE_MAX_END_COLUMN << HF_MEMTRACE_END_COLUMN_SHIFT);
    bits |= HF_MIN(end_column, 4095) << HF_MEMTRACE_END_COLUMN_SHIFT;
    hf_store_u16(hf_store_u32(frame, (uint32_t)bits), (uint16_t)(bits >> 32));
}

/* Overflows each frame whose end column was clamped, and one in `rarity` of the others. */
static void overflow_packet(hf_buffer *bytes, hf_memtrace_packet packet, unsigned rarity, uint64_t *seed)
{
    hf_cursor cursor = hf_cursor_over(bytes->bytes + packet.offset, packet.size, packet.offset);
    hf_memtrace_header_read(&cursor);
    while (hf_cursor_remaining(&cursor) > 0) {
        uint64_t code;
        for (unsigned count = hf_memtrace_location_begin(&cursor, &code); count > 0; count--) {
            uint8_t *stored = bytes->bytes + hf_cursor_offset(&cursor);
            hf_memtrace_frame frame = hf_memtrace_frame_read(&cursor);
            if (frame.file_index == HF_NAME_IS_NEW)
                hf_cursor_c_string(&cursor);
            if (frame.function_index == HF_NAME_IS_NEW)
                hf_cursor_c_string(&cursor);
            if (frame.end_column == HF_MEMTRACE_MAX_END_COLUMN || unit_random(seed) % rarity == 0)
                overflow_frame(stored, 1024 + unit_random(seed) % 4000);
        }
    }
}

static void check_planted_overflow(const char *path, unsigned rarity, uint64_t seed)
{
    hf_buffer bytes = unpacked_file(path);
    hf_warnings warnings = {0};
    json_t *expected = trace_answers_of_bytes(&bytes, &warnings);
    hf_memtrace_packets packets = location_packets(&bytes);
    for (size_t i = 0; i < packets.count; i++)
        overflow_packet(&bytes, packets.items[i], rarity, &seed);
    assert_repaired(&bytes, expected);
    hf_vector_deinit(&packets);
    json_decref(expected);
    hf_warnings_deinit(&warnings);
    hf_buffer_deinit(&bytes);
}

/* The reader spares most sound traces the search. This runs it regardless, on every length of a trace. */
static void check_nothing_is_corrected(const char *path)
{
    hf_buffer bytes = unpacked_file(path);
    hf_input *input;
    assert_ok(hf_input_over(bytes.bytes, bytes.length, &input));
    hf_memtrace_packets packets = location_packets(&bytes);
    for (; packets.count > 0; packets.count--) {
        hf_corrections corrections = {0};
        assert_ok(hf_memtrace_find_corrections(input, &packets, &corrections));
        assert_int_equal(corrections.count, 0);
    }
    hf_vector_deinit(&packets);
    hf_input_close(input);
    hf_buffer_deinit(&bytes);
}

static void small_programs_are_repaired_only_if_damaged(void **state)
{
    (void)state;
    const char *paths[] = {FIXTURE("deep-recursion-4.14.ctf"), FIXTURE("external-custom-4.14.ctf")};
    for (size_t i = 0; i < HF_COUNT(paths); i++) {
        check_nothing_is_corrected(paths[i]);
        for (uint64_t seed = 1; seed <= 5; seed++)
            check_planted_overflow(paths[i], 4, seed);
    }
}

static void large_programs_are_repaired_only_if_damaged(void **state)
{
    (void)state;
    const char *names[] = {"ocamlopt-4.14", "jsoo-4.13", "killed-5.3", "threads-4.13"};
    const char *directory = hf_environment("HOLDFAST_CORPUS");
    if (!directory || !*directory)
        skip();
    for (size_t i = 0; i < HF_COUNT(names); i++) {
        hf_buffer path = {0};
        hf_buffer_printf(&path, "%s/memtrace/%s.ctf", directory, names[i]);
        check_nothing_is_corrected(hf_buffer_text(&path));
        for (uint64_t seed = 1; seed <= 3; seed++)
            check_planted_overflow(hf_buffer_text(&path), 50, seed);
        hf_buffer_deinit(&path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_trace_is_repaired),
        cmocka_unit_test(small_programs_are_repaired_only_if_damaged),
        cmocka_unit_test(large_programs_are_repaired_only_if_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
