/* When a diff looks for the entries that grew. tests/record/growth.test.mjs has what it finds. */
#include "made_heap.h"
#include "unit.h"

static void assert_looks(hf_source *source, const char *settings, bool looks, bool needs_flag)
{
    json_t *diff = made_ask(source, "heap/diff", settings);
    assert_int_equal(json_is_array(json_at(diff, "containers")), looks);
    assert_int_equal(json_is_true(json_at(diff, "needs_entries_flag")), needs_flag);
    json_decref(diff);
}

static void a_very_large_heap_has_entries_only_on_request(void **state)
{
    (void)state;
    made_heap made = {0};
    made_child(&made, made_root(&made, HF_ROOT_GLOBAL, "Table"), "array", 800);
    hf_source *source = made_source(&made);
    source->profile.snapshots.items[0].total_blocks = 25000000;
    assert_looks(source, "", true, false);

    source->profile.snapshots.items[0].total_blocks++;
    assert_looks(source, "", false, true);
    assert_looks(source, "entries=5", true, false);
    assert_looks(source, "entries=0", false, false);
    assert_looks(source, "by=type", false, false);
    made_heap_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_very_large_heap_has_entries_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
