#include "unit.h"

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "object/pe_file.h"

enum {
    BASE = 0x400000,
    AMD64 = 0x8664,
    I386 = 0x14C,
    TEXT_ADDRESS = 0x1000,
    DATA_ADDRESS = 0x5000,
    RECORDS_OFFSET = 64 + 24 + 2 * 40,
    EXTERNAL = 2,
    STATIC = 3,
    SOURCE_FILE = 103,
};

static void append_zeros(hf_buffer *file, size_t count)
{
    while (count-- > 0)
        hf_buffer_u8(file, 0);
}

static void append_headers(hf_buffer *file, uint16_t machine, uint32_t record_count)
{
    hf_buffer_append_text(file, "MZ");
    append_zeros(file, 58);
    hf_buffer_u32(file, 64);
    hf_buffer_append(file, "PE\0\0", 4);
    hf_buffer_u16(file, machine);
    hf_buffer_u16(file, 2);
    hf_buffer_u32(file, 0);
    hf_buffer_u32(file, record_count ? RECORDS_OFFSET : 0);
    hf_buffer_u32(file, record_count);
    hf_buffer_u32(file, 0);
    const uint32_t addresses[] = {TEXT_ADDRESS, DATA_ADDRESS};
    for (size_t index = 0; index < HF_COUNT(addresses); index++) {
        append_zeros(file, 12);
        hf_buffer_u32(file, addresses[index]);
        append_zeros(file, 24);
    }
}

/* An auxiliary record looks like a symbol, to show that it is not read as one. */
static void append_record(hf_buffer *file, const char name[8], uint32_t offset, int section, uint8_t storage_class,
                          bool has_auxiliary)
{
    hf_buffer_append(file, name, 8);
    hf_buffer_u32(file, offset);
    hf_buffer_u16(file, (uint16_t)section);
    hf_buffer_u16(file, 0);
    hf_buffer_u8(file, storage_class);
    hf_buffer_u8(file, has_auxiliary);
    if (has_auxiliary)
        append_record(file, "auxiliar", 0, 1, EXTERNAL, false);
}

static hf_buffer sample_file(uint16_t machine)
{
    static const char long_name[] = "camlLeak.login_271";
    hf_buffer file = {0};
    append_headers(&file, machine, 9);
    append_record(&file, "leak.ml\0", 0, -2, SOURCE_FILE, true);
    append_record(&file, ".text\0\0\0", 0, 1, STATIC, true);
    append_record(&file, "\0\0\0\0\4\0\0\0", 0x20, 1, EXTERNAL, false);
    append_record(&file, "_eight_8", 0x10, 2, STATIC, false);
    append_record(&file, "absolute", 7, -1, EXTERNAL, false);
    append_record(&file, "imported", 0, 0, EXTERNAL, false);
    append_record(&file, "nowhere\0", 0, 3, EXTERNAL, false);
    hf_buffer_u32(&file, 4 + sizeof long_name);
    hf_buffer_append(&file, long_name, sizeof long_name);
    assert_ok(hf_buffer_error(&file));
    return file;
}

static void assert_symbols(uint16_t machine, const char *short_name)
{
    hf_buffer file = sample_file(machine);
    hf_symbols symbols = {0};
    assert_ok(hf_coff_add_symbols(file.bytes, file.length, BASE, &symbols));
    assert_int_equal(symbols.all.count, 2);
    assert_string_equal(symbols.all.items[0].name, "camlLeak.login_271");
    assert_int_equal(symbols.all.items[0].address, BASE + TEXT_ADDRESS + 0x20);
    assert_string_equal(symbols.all.items[1].name, short_name);
    assert_int_equal(symbols.all.items[1].address, BASE + DATA_ADDRESS + 0x10);
    hf_symbols_deinit(&symbols);
    hf_buffer_deinit(&file);
}

static void only_placed_symbols_are_added_at_the_given_base(void **state)
{
    (void)state;
    assert_symbols(AMD64, "_eight_8");
    assert_symbols(I386, "eight_8");
}

static void a_stripped_file_adds_nothing(void **state)
{
    (void)state;
    hf_buffer file = {0};
    hf_symbols symbols = {0};
    append_headers(&file, AMD64, 0);
    assert_ok(hf_coff_add_symbols(file.bytes, file.length, BASE, &symbols));
    assert_int_equal(symbols.all.count, 0);
    hf_buffer_deinit(&file);
}

/* Reads from a copy of exactly `length` bytes, so that the sanitizer sees any read past them. */
static hf_error *read_copy(const uint8_t *bytes, size_t length)
{
    uint8_t *copy = hf_array_new(uint8_t, length);
    if (!copy)
        return &hf_out_of_memory;
    memcpy(copy, bytes, length);
    hf_symbols symbols = {0};
    hf_error *error = hf_coff_add_symbols(copy, length, BASE, &symbols);
    hf_symbols_deinit(&symbols);
    hf_free(copy);
    return error;
}

static void every_cut_is_refused(void **state)
{
    (void)state;
    hf_buffer file = sample_file(AMD64);
    for (size_t length = 0; length < file.length; length++) {
        if (length < 68)
            assert_error(read_copy(file.bytes, length), HF_ERROR_UNRECOGNISED, "not a Windows executable");
        else
            assert_error(read_copy(file.bytes, length), HF_ERROR_DAMAGED, "at byte");
    }
    hf_buffer_deinit(&file);
}

static void a_name_outside_the_strings_is_refused(void **state)
{
    (void)state;
    hf_buffer file = sample_file(AMD64);
    file.bytes[RECORDS_OFFSET + 4 * 18 + 4] = 200;
    assert_error(read_copy(file.bytes, file.length), HF_ERROR_DAMAGED, "outside the string table");
    hf_buffer_deinit(&file);
}

static hf_error *read_sample(void *context)
{
    const hf_buffer *file = context;
    return read_copy(file->bytes, file->length);
}

static void exhausted_memory_is_reported(void **state)
{
    (void)state;
    hf_buffer file = sample_file(AMD64);
    unit_fail_each_allocation(read_sample, &file);
    hf_buffer_deinit(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_placed_symbols_are_added_at_the_given_base),
        cmocka_unit_test(a_stripped_file_adds_nothing),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(a_name_outside_the_strings_is_refused),
        cmocka_unit_test(exhausted_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
