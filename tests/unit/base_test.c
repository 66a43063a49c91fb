/* The containers and parsers of base/, against naive models and known values. */
#include "unit.h"

#include "arch/checksum.h"
#include "base/buffer.h"
#include "base/queue.h"
#include "base/suggest.h"
#include "base/units.h"
#include "base/utf8.h"
#include "base/warnings.h"

static void a_map_behaves_as_an_array(void **state)
{
    uint64_t model[300] = {0};
    uint64_t seed = 1;
    hf_map map = {0};
    (void)state;
    for (uint64_t step = 1; step < 50000; step++) {
        uint64_t key = unit_random(&seed) % HF_COUNT(model);
        const uint64_t *found = hf_map_find(&map, key);
        assert_int_equal(found ? *found : 0, model[key]);
        if (unit_random(&seed) % 2) {
            assert_ok(hf_map_put(&map, key, step));
            model[key] = step;
        } else {
            assert_int_equal(hf_map_remove(&map, key, NULL), model[key] != 0);
            model[key] = 0;
        }
    }
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&map, &position));) {
        assert_int_equal(entry->value, model[entry->key]);
        model[entry->key] = 0;
    }
    for (size_t key = 0; key < HF_COUNT(model); key++)
        assert_int_equal(model[key], 0);
    hf_map_deinit(&map);
}

static void a_queue_gives_items_in_order(void **state)
{
    uint64_t seed = 2;
    hf_queue queue = {0};
    (void)state;
    for (uint64_t value = 1; value <= 1000; value++)
        assert_ok(hf_queue_push(&queue, unit_random(&seed) % 50, value));
    hf_queue_item last = {0, 0};
    for (int count = 0; count < 1000; count++) {
        hf_queue_item item = hf_queue_pop(&queue);
        assert_true(item.priority > last.priority || (item.priority == last.priority && item.value > last.value));
        last = item;
    }
    hf_vector_deinit(&queue);
}

static void a_cursor_reads_what_a_buffer_wrote_and_then_fails(void **state)
{
    hf_buffer buffer = {0};
    (void)state;
    hf_buffer_varint(&buffer, UINT64_MAX);
    hf_buffer_signed_varint(&buffer, INT64_MIN);
    hf_buffer_f64(&buffer, 1e-4);
    hf_buffer_string(&buffer, "ab", 2);
    hf_buffer_u16(&buffer, 7);

    hf_cursor cursor = hf_cursor_over(buffer.bytes, buffer.length, 100);
    assert_true(hf_cursor_varint(&cursor) == UINT64_MAX);
    assert_true(hf_cursor_signed_varint(&cursor) == INT64_MIN);
    assert_true(hf_cursor_f64(&cursor) == 1e-4);
    assert_memory_equal(hf_cursor_string(&cursor).text, "ab", 2);
    assert_int_equal(hf_cursor_u32(&cursor), 0);
    assert_int_equal(hf_cursor_u8(&cursor), 0);
    assert_error(hf_cursor_error(&cursor), HF_ERROR_DAMAGED, "at byte 131");

    buffer.bytes[9] = 2;
    cursor = hf_cursor_over(buffer.bytes, buffer.length, 0);
    hf_cursor_varint(&cursor);
    assert_error(hf_cursor_error(&cursor), HF_ERROR_DAMAGED, "too long");
    hf_buffer_deinit(&buffer);
}

static void the_checksum_is_crc32c(void **state)
{
    (void)state;
    assert_int_equal(hf_crc32c(0, "123456789", 9), 0xe3069283);
    assert_int_equal(hf_crc32c_portable(0, "123456789", 9), 0xe3069283);
    assert_int_equal(hf_crc32c(hf_crc32c(0, "1", 1), "23456789", 8), 0xe3069283);
}

static uint64_t parsed(bool (*parse)(hf_slice, uint64_t *), const char *text)
{
    uint64_t value;
    return parse(hf_slice_of(text), &value) ? value : UINT64_MAX;
}

static void quantities_parse_exactly(void **state)
{
    static const char *const wrong[] = {"", "s", "5", "1.5.2s", "-1s", "1sec ", "1e999s", "99999999999999s", "1,5s"};
    double number;
    (void)state;
    assert_int_equal(parsed(hf_parse_duration, "3.686883s"), 3686883000);
    assert_int_equal(parsed(hf_parse_duration, "1200us"), 1200000);
    assert_int_equal(parsed(hf_parse_duration, ".5m"), 30000000000);
    assert_int_equal(parsed(hf_parse_duration, "0"), 0);
    assert_int_equal(parsed(hf_parse_size, "1.5 MB"), 1500000);
    assert_int_equal(parsed(hf_parse_size, "1.5KiB"), 1536);
    assert_int_equal(parsed(hf_parse_size, "512"), 512);
    for (size_t index = 0; index < HF_COUNT(wrong); index++)
        assert_int_equal(parsed(hf_parse_duration, wrong[index]), UINT64_MAX);
    assert_true(hf_parse_number(hf_slice_of("6.8e-3"), &number) && number == 6.8e-3);
    assert_false(hf_parse_number(hf_slice_of("nan"), &number));
}

static void quantities_print_with_three_digits(void **state)
{
    (void)state;
    assert_string_equal(hf_format_size(999).text, "999 B");
    assert_string_equal(hf_format_size(999600).text, "1.00 MB");
    assert_string_equal(hf_format_size(9996).text, "10.0 kB");
    assert_string_equal(hf_format_size(-99960).text, "-100 kB");
    assert_string_equal(hf_format_duration(8304000000).text, "8.30 s");
    assert_string_equal(hf_format_count(1261438).text, "1,261,438");
}

static const char *suggested(const char *wrong)
{
    static const char *const names[] = {"parse", "typecheck", "emit", "top", "gc"};
    hf_suggestion suggestion = hf_suggestion_start(wrong);
    for (size_t index = 0; index < HF_COUNT(names); index++)
        hf_suggestion_consider(&suggestion, names[index]);
    return suggestion.best ? suggestion.best : "nothing";
}

static void only_near_names_are_suggested(void **state)
{
    (void)state;
    assert_string_equal(suggested("prase"), "parse");
    assert_string_equal(suggested("TPO"), "top");
    assert_string_equal(suggested("type"), "typecheck");
    assert_string_equal(suggested("link"), "nothing");
    assert_string_equal(suggested("x"), "nothing");
}

static void ill_formed_utf8_is_refused(void **state)
{
    static const char *const wrong[] = {"\x80", "\xc0\xaf", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    uint32_t character;
    (void)state;
    assert_int_equal(hf_utf8_decode("\xe2\x82\xac", 3, &character), 3);
    assert_int_equal(character, 0x20ac);
    for (size_t index = 0; index < HF_COUNT(wrong); index++)
        assert_int_equal(hf_utf8_decode(wrong[index], strlen(wrong[index]), &character), 0);
}

static void warnings_are_distinct_and_bounded(void **state)
{
    hf_warnings warnings = {0};
    (void)state;
    for (int index = 0; index < 2 * HF_WARNINGS_MAX; index++)
        hf_warn(&warnings, "warning %d", index / 2);
    assert_int_equal(hf_warnings_count(&warnings), HF_WARNINGS_MAX);
    hf_warn(&warnings, "one more");
    assert_string_equal(hf_warnings_text(&warnings, HF_WARNINGS_MAX), "further warnings were left out");
    hf_warnings_deinit(&warnings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_behaves_as_an_array),
        cmocka_unit_test(a_queue_gives_items_in_order),
        cmocka_unit_test(a_cursor_reads_what_a_buffer_wrote_and_then_fails),
        cmocka_unit_test(the_checksum_is_crc32c),
        cmocka_unit_test(quantities_parse_exactly),
        cmocka_unit_test(quantities_print_with_three_digits),
        cmocka_unit_test(only_near_names_are_suggested),
        cmocka_unit_test(ill_formed_utf8_is_refused),
        cmocka_unit_test(warnings_are_distinct_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
