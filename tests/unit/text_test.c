/* Names stay text on a terminal and in JSON, and tables line up. */
#include "unit.h"

#include "render/json.h"
#include "render/table.h"

static void assert_text(hf_text *text, const char *expected)
{
    assert_string_equal(hf_buffer_text(&text->buffer), expected);
    hf_buffer_deinit(&text->buffer);
}

static void only_the_formats_own_line_ends_survive(void **state)
{
    hf_text text = {0};
    (void)state;
    hf_text_printf(&text, "%s\n%d%%\n%s", "a\nb\033[2J", 5, "\xc2\x9b \xe2\x80\xae \xff \xc3\xa9");
    assert_text(&text, "a\\x0ab\\x1b[2J\n5%\n\\u009b \\u202e \\xff \xc3\xa9");
}

static void append_table(hf_text *text)
{
    static const hf_column columns[] = {{"NAME", false}, {"BYTES", true}, {"NOTE", false}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    hf_table_cell(&table, HF_STYLE_PLAIN, "\xe6\x97\xa5\xe6\x9c\xac");
    hf_table_cell(&table, HF_STYLE_PLAIN, "7");
    hf_table_end_row(&table);
    hf_table_cell(&table, HF_STYLE_BOLD, "Some_rather_long.function_name");
    hf_table_cell(&table, HF_STYLE_PLAIN, "1234");
    hf_table_cell(&table, HF_STYLE_PLAIN, "x");
    hf_table_finish(&table, text);
}

static void a_table_aligns_by_width_and_fits_the_terminal(void **state)
{
    hf_text text = {.columns = 37};
    (void)state;
    append_table(&text);
    assert_text(&text, "  NAME                    BYTES  NOTE\n"
                       "  \xe6\x97\xa5\xe6\x9c\xac                        7\n"
                       "  Some_rather_long.func\xe2\x80\xa6   1234  x\n");
}

static void a_combining_mark_of_any_script_takes_no_column(void **state)
{
    static const hf_column columns[] = {{"", false}, {"", true}};
    hf_text text = {0};
    hf_table table;
    (void)state;
    hf_table_init(&table, columns, HF_COUNT(columns));
    static const char *const cells[] = {"\xe0\xb8\x81\xe0\xb8\xb1" /* Thai */, "1", "a", "2"};
    for (size_t index = 0; index < HF_COUNT(cells); index++)
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", cells[index]);
    hf_table_finish(&table, &text);
    assert_text(&text, "  \xe0\xb8\x81\xe0\xb8\xb1  1\n  a  2\n");
}

static void json_is_valid_whatever_the_name(void **state)
{
    hf_text text = {0};
    hf_warnings warnings = {0};
    (void)state;
    hf_warn(&warnings, "cut");
    assert_ok(hf_json_finish(json_pack("{so}", "name", hf_json_name("\xff\033\xc2\x9b\x7f")), &warnings, &text.buffer));
    assert_text(&text, "{\"name\":\"\xef\xbf\xbd\\u001B\\u009B\\u007F\",\"warnings\":[\"cut\"]}\n");
    hf_warnings_deinit(&warnings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_formats_own_line_ends_survive),
        cmocka_unit_test(a_table_aligns_by_width_and_fits_the_terminal),
        cmocka_unit_test(a_combining_mark_of_any_script_takes_no_column),
        cmocka_unit_test(json_is_valid_whatever_the_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
