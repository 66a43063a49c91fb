/* The reader of marshalled data, on what OCaml wrote and on what is wrong with that. */
#include "unit.h"

#include "ocaml/marshal.h"

/* let rec value = Node ("name", -300, 70000, 2.5, 7L, [| 1.; 2. |], String.make 40 'x', max_int, value) */
static const char written[] =
    "\x84\x95\xa6\xbe\x00\x00\x00\x6e\x00\x00\x00\x06\x00\x00\x00\x25\x00\x00\x00\x1b\x08\x00\x00\x24"
    "\x00\x24\x6e\x61\x6d\x65\x01\xfe\xd4\x02\x00\x01\x11\x70\x0c\x00\x00\x00\x00\x00\x00\x04\x40\x19"
    "\x5f\x6a\x00\x00\x00\x00\x00\x00\x00\x00\x07\x0e\x02\x00\x00\x00\x00\x00\x00\xf0\x3f\x00\x00\x00"
    "\x00\x00\x00\x00\x40\x09\x28\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78"
    "\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x78\x03"
    "\x3f\xff\xff\xff\xff\xff\xff\xff\x04\x06";

static hf_error *read_bytes(hf_marshal *data, const char *bytes, size_t length, hf_marshalled *value_out)
{
    hf_cursor cursor = hf_cursor_over(bytes, length, 0);
    uint32_t data_length = hf_marshal_read_header(&cursor);
    cursor = hf_cursor_part(&cursor, data_length);
    return hf_marshal_read(data, &cursor, value_out);
}

static void blocks_strings_and_sharing_are_kept(void **state)
{
    (void)state;
    hf_marshal data = {0};
    hf_marshalled value;
    assert_null(read_bytes(&data, written, sizeof written - 1, &value));
    assert_true(hf_slice_equals(hf_marshal_string(&data, hf_marshal_field(&data, value, 0)), "name"));
    assert_int_equal(hf_marshal_natural(hf_marshal_field(&data, value, 1)), -1);
    assert_int_equal(hf_marshal_natural(hf_marshal_field(&data, value, 2)), 70000);
    assert_int_equal(hf_marshal_field(&data, hf_marshal_field(&data, value, 5), 0), 0);
    assert_int_equal(hf_marshal_string(&data, hf_marshal_field(&data, value, 6)).length, 40);
    assert_int_equal(hf_marshal_field(&data, value, 7), 0);
    assert_int_equal(hf_marshal_field(&data, value, 8), value);
    assert_int_equal(hf_marshal_field(&data, value, 9), 0);
    hf_marshal_deinit(&data);
}

static void assert_refused(const char *bytes, size_t length, const char *cause)
{
    hf_marshal data = {0};
    hf_marshalled value;
    hf_cursor cursor = hf_cursor_over(bytes, length, 0);
    hf_error *error = hf_marshal_read(&data, &cursor, &value);
    assert_non_null(error);
    assert_int_equal(error->kind, HF_ERROR_DAMAGED);
    assert_non_null(strstr(error->message, cause));
    hf_error_destroy(error);
    hf_marshal_deinit(&data);
}

static void every_cut_is_refused(void **state)
{
    (void)state;
    for (size_t length = 0; length < sizeof written - 1 - HF_MARSHAL_HEADER_BYTES; length++)
        assert_refused(written + HF_MARSHAL_HEADER_BYTES, length, "at byte");
}

static void wrong_items_are_refused(void **state)
{
    (void)state;
    assert_refused("\x90\x04\x02", 3, "shares what it does not have");
    assert_refused("\x08\xff\xff\xfc\x00\x40", 6, "wrong tag or size");
    assert_refused("\x19_chan\0", 7, "unknown custom block");
    assert_refused("\x40\x40", 2, "ends before its data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_strings_and_sharing_are_kept),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(wrong_items_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
