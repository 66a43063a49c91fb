/* Real traces give the answers that memtrace's own reader gives. */
#include "os/os.h"
#include "trace_answers.h"
#include "unit.h"

#define FIXTURES "tests/fixtures/memtrace"

typedef struct {
    const char *trace;
    const char *warning; /* part of the only one, or NULL */
} reference;

static json_t *load_expected(const char *directory, const reference *item)
{
    const char *name = item->trace;
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/%.*s.expected.json", directory, (int)(strstr(name, ".ctf") - name), name);
    json_t *expected = json_load_file(hf_buffer_text(&path), 0, NULL);
    assert_non_null(expected);
    hf_buffer_deinit(&path);

    /* This counts a detail of the encoding, which no sink sees. The slot counts and the checksum depend on it. */
    json_object_del(expected, "allocs_with_overlong_prefix");
    json_object_set_new(expected, "sample_rate",
                        json_real(json_number_value(json_object_get(expected, "sample_rate"))));
    return expected;
}

static void assert_answers(const char *name, const json_t *answers, json_t *expected)
{
    const char *key;
    json_t *value;
    json_object_foreach(expected, key, value)
    {
        if (!json_equal(value, json_object_get(answers, key)))
            fail_msg("%s: %s differs", name, key);
    }
    assert_int_equal(json_object_size(answers), json_object_size(expected));
}

static void check(const char *directory, const reference *item)
{
    hf_buffer path = {0};
    hf_buffer_printf(&path, "%s/%s", directory, item->trace);
    hf_warnings warnings = {0};
    hf_source *source;
    assert_ok(hf_source_open(hf_buffer_text(&path), NULL, &warnings, &source));

    json_t *expected = load_expected(directory, item);
    for (int reading = 0; reading < 2; reading++) {
        json_t *answers = trace_answers(source);
        assert_answers(item->trace, answers, expected);
        json_decref(answers);
    }
    if (hf_warnings_count(&warnings) != (item->warning != NULL))
        fail_msg("%s has %zu warnings", item->trace, hf_warnings_count(&warnings));
    assert_true(!item->warning || warns_of(&warnings, item->warning));

    json_decref(expected);
    hf_source_close(source);
    hf_warnings_deinit(&warnings);
    hf_buffer_deinit(&path);
}

static void fixtures_give_their_answers(void **state)
{
    (void)state;
    static const reference fixtures[] = {
        {"deep-recursion-4.14.ctf"},
        {"domains-v3-5.3.ctf.zst"},
        {"external-custom-4.14.ctf"},
        {"rate1-5.3.ctf"},
        {"fork-0.2.1-unedited.ctf", "skipped 4 packets from another pid"},
    };
    for (size_t i = 0; i < HF_COUNT(fixtures); i++)
        check(FIXTURES, &fixtures[i]);
}

static void the_corpus_gives_its_answers(void **state)
{
    (void)state;
    static const reference corpus[] = {
        {"memtrace/bytecode-ocamlc-5.3.ctf"},
        {"memtrace/domains-v2-5.3.ctf"},
        {"memtrace/fork-4.14.ctf", "skipped 4 packets from another pid"},
        {"memtrace/jsoo-4.13.ctf"},
        {"memtrace/killed-5.3.ctf"},
        {"memtrace/killed-cut-5.3.ctf", "ends inside the packet at byte 277697"},
        {"memtrace/leak-phases-5.3.ctf"},
        {"memtrace/ocamlopt-4.14.ctf"},
        {"memtrace/ocamlopt-v1.ctf"},
        {"memtrace/threads-4.13.ctf"},
    };
    const char *directory = hf_environment("HOLDFAST_CORPUS");
    if (!directory || !*directory)
        skip();
    for (size_t i = 0; i < HF_COUNT(corpus); i++)
        check(directory, &corpus[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixtures_give_their_answers),
        cmocka_unit_test(the_corpus_gives_its_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
