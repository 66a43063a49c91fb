/* Tables, the account and diffs of snapshots. */
#include "made_heap.h"
#include "render/heap/diff.h"
#include "render/heap/reports.h"
#include "unit.h"

static json_int_t sum_of(json_t *rows, const char *key)
{
    json_int_t sum = 0;
    for (size_t index = 0; index < json_array_size(rows); index++)
        sum += json_integer_value(json_at(json_array_get(rows, index), key));
    return sum;
}

static void every_table_partitions_the_total(void **state)
{
    (void)state;
    static const char *const queries[] = {"by=root limit=2", "by=site limit=all", "by=site limit=1", "by=type",
                                          "by=site hide=f",  "by=site depth=2",   "by=ref limit=3"};
    uint64_t seed = 5;
    for (unsigned round = 0; round < 300; round++) {
        made_heap made = {0};
        made_at_random(&made, &seed, 1 + round, round / 4);
        hf_amount total = {0};
        for (size_t index = 0; index < made.shapes.count; index++)
            hf_amount_add(&total, hf_shape_amount(&made.shapes.items[index]));

        hf_heap *heap = made_open(&made);
        for (size_t query = 0; query < HF_COUNT(queries); query++) {
            json_t *table = made_ask(heap->source, "heap", queries[query]);
            assert_json_count(table, "total_bytes", total.bytes);
            assert_int_equal(sum_of(json_at(table, "rows"), "bytes"), total.bytes);
            assert_int_equal(sum_of(json_at(table, "rows"), "blocks"), total.blocks);
            assert_int_equal(sum_of(json_at(table, "outside"), "outside_bytes"), total.outside_bytes);
            json_decref(table);
        }
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
}

/* Two frames of one function share 1000 bytes, and a global shares 300 with one of them. */
static void make_server(made_heap *made, double rate)
{
    hf_node_id outer = made_root(made, HF_ROOT_STACK, "Dune__exe__Server.loop");
    hf_node_id inner = made_root(made, HF_ROOT_STACK, "Dune__exe__Server.loop");
    hf_node_id cache = made_root(made, HF_ROOT_GLOBAL, "Cache");
    made->roots.items[cache - 1].slot = 2;
    hf_node_id request = made_child(made, outer, "string", 1000);
    hf_node_id page = made_child(made, cache, "string", 300);
    hf_node_id slice = made_child(made, cache, "bigarray", 56);
    made_edge(made, inner, request);
    made_edge(made, inner, page);
    made_edge(made, slice, made_node(made, HF_SPACE_OUTSIDE, "bigarray data", 5000000));
    made_sample(made, request, "Server.loop Http.read Stdlib__Buffer.add Stdlib__Buffer.resize", 12, 3);
    made_sample(made, page, "Server.loop Page.render", 7, 1);
    made->sample_rate = rate;
}

static void roots_are_merged_by_name_and_sharers_are_named(void **state)
{
    (void)state;
    made_heap made = {0};
    make_server(&made, 1);
    hf_heap *heap = made_open(&made);
    json_t *table = made_ask(heap->source, "heap", "");
    assert_json_text(table, "rows.0.name", "Server.loop");
    assert_json_text(table, "rows.0.kind", "stack");
    assert_json_count(table, "rows.0.bytes", 1000);
    assert_json_text(table, "rows.0.allocated_by", "Buffer.resize < Http.read  made.ml:12");
    assert_json_text(table, "rows.1.name", "Cache[2] + Server.loop");
    assert_json_text(table, "rows.1.kind", "shared");
    assert_json_text(table, "rows.1.roots.1.kind", "stack");
    assert_json_count(table, "total_bytes", 1356);
    assert_json_text(table, "outside.0.name", "Cache[2]");
    assert_json_text(table, "summary.0",
                     "The global Cache[2] holds 5.00 MB outside the heap. Most of that is one bigarray data.");
    json_decref(table);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void assert_first_row(hf_heap *heap, const char *query, const char *name, json_int_t bytes, bool exact)
{
    json_t *table = made_ask(heap->source, "heap", query);
    assert_json_text(table, "rows.0.name", name);
    assert_json_count(table, "rows.0.bytes", bytes);
    assert_int_equal(json_is_true(json_at(table, "exact")), exact);
    assert_int_equal(json_integer_value(json_at(table, "rows.0.error_bytes")) == 0, exact);
    json_decref(table);
}

static void sites_and_filters_are_exact_at_rate_one(void **state)
{
    (void)state;
    made_heap made = {0};
    make_server(&made, 1);
    hf_heap *heap = made_open(&made);
    assert_first_row(heap, "by=site", "Buffer.resize < Http.read  made.ml:12", 1000, true);
    assert_first_row(heap, "by=site hide=Buffer|Http", "Server.loop  made.ml:12", 1000, true);
    assert_first_row(heap, "by=site depth=all", "Buffer.resize < Http.read < Server.loop  made.ml:12", 1000, true);
    assert_first_row(heap, "by=site ignore=Server", HF_NAME_NOT_SAMPLED, 56, true);
    assert_first_row(heap, "focus=Page", "Cache[2] + Server.loop", 300, true);
    assert_first_row(heap, "by=type size=..500", "string", 300, true);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void sampled_sites_are_shares_of_the_exact_total(void **state)
{
    (void)state;
    made_heap made = {0};
    make_server(&made, 0.02);
    hf_heap *heap = made_open(&made);
    assert_first_row(heap, "by=site", "Buffer.resize < Http.read  made.ml:12", 1356 * 3 / 4, false);
    assert_first_row(heap, "focus=Page", "Cache[2] + Server.loop", 1356 / 4, false);
    assert_first_row(heap, "by=type", "string", 1300, true);
    assert_int_equal(hf_warnings_count(&made.warnings), 0);
    hf_heap_close(heap);

    made.sample_rate = 0.9;
    hf_heap_close(made_open(&made));
    assert_non_null(strstr(hf_warnings_text(&made.warnings, 0), "only about 3% of the snapshot"));
    made_heap_deinit(&made);
}

static void the_account_adds_up_to_the_resident_size(void **state)
{
    (void)state;
    made_heap made = {0};
    make_server(&made, 1);
    made.memory = (hf_memory_sizes){
        .resident = 5001000, .major_heap = 4000, .major_free = 2000, .minor_heaps = 500, .live_in_minor_heaps = 56};
    hf_heap *heap = made_open(&made);
    json_t *table = made_ask(heap->source, "heap", "");
    assert_int_equal(sum_of(json_at(table, "account.rows"), "bytes"), 5001000);
    assert_json_text(table, "account.rows.1.key", "garbage");
    assert_json_count(table, "account.rows.1.bytes", 700);
    assert_json_text(table, "account.rows.5.key", "other");
    assert_json_count(table, "account.rows.5.bytes", -3500);
    json_decref(table);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

enum {
    SERIES_LENGTH = 5
};

/* The leak's line moves in each, as after an edit, and in every other one a call is using it. */
static void make_series(made_heap *made, hf_snapshot_ref *snapshots)
{
    static const uint64_t cache_bytes[SERIES_LENGTH] = {100, 9000, 9000, 9000, 9000};
    for (uint32_t place = 0; place < SERIES_LENGTH; place++) {
        hf_node_id roots[] = {made_root(&made[place], HF_ROOT_GLOBAL, "Cache"),
                              made_root(&made[place], HF_ROOT_GLOBAL, "Leak"),
                              made_root(&made[place], HF_ROOT_GLOBAL, "Settings"),
                              made_root(&made[place], HF_ROOT_STACK, "Stdlib__Hashtbl.add")};
        made_child(&made[place], roots[0], "string", cache_bytes[place]);
        hf_node_id leak = made_child(&made[place], roots[1], "string", (uint64_t)500 * (place + 1));
        made_sample(&made[place], leak, "Leak.add", 10 + place, 1);
        if (place % 2 == 1)
            made_edge(&made[place], roots[3], leak);
        made_child(&made[place], roots[2], "string", 64);
        made[place].sample_rate = 1;
        snapshots[place] = (hf_snapshot_ref){made_source(&made[place]), 0};
    }
}

static json_t *compare(const hf_snapshot_ref *snapshots, size_t count, const char *by)
{
    hf_settings settings = {&(hf_setting){"by", by}, 1, 1};
    hf_heap_diff diff = {.limit = HF_HEAP_DEFAULT_LIMIT};
    assert_ok(hf_heap_diff_compute(snapshots, count, &settings, &diff));
    json_t *object = hf_heap_diff_json(&diff);
    hf_heap_diff_deinit(&diff);
    return object;
}

static void steady_growth_outranks_one_larger_jump(void **state)
{
    (void)state;
    made_heap made[SERIES_LENGTH] = {0};
    hf_snapshot_ref snapshots[SERIES_LENGTH];
    make_series(made, snapshots);

    json_t *series = compare(snapshots, SERIES_LENGTH, "root");
    assert_json_text(series, "rows.0.name", "Leak");
    assert_true(json_is_true(json_at(series, "rows.0.steady")));
    assert_json_count(series, "rows.0.series.2", 1500);
    assert_true(json_is_false(json_at(series, "rows.1.steady")));
    assert_json_count(series, "rest.new_bytes", 64);
    assert_json_count(series, "delta_bytes", 8900 + 2000);
    json_decref(series);

    json_t *pair = compare(snapshots + 1, 2, "site");
    assert_int_equal(json_array_size(json_at(pair, "rows")), 1);
    assert_json_text(pair, "rows.0.name", "Leak.add");
    assert_json_count(pair, "rows.0.delta_bytes", 500);
    json_decref(pair);
    for (size_t place = 0; place < SERIES_LENGTH; place++)
        made_heap_deinit(&made[place]);
}

static bool is_steady(const uint64_t *sizes)
{
    made_heap made[SERIES_LENGTH] = {0};
    hf_snapshot_ref snapshots[SERIES_LENGTH];
    for (size_t place = 0; place < SERIES_LENGTH; place++) {
        made_child(&made[place], made_root(&made[place], HF_ROOT_GLOBAL, "Table"), "array", sizes[place]);
        snapshots[place] = (hf_snapshot_ref){made_source(&made[place]), 0};
    }
    json_t *series = compare(snapshots, SERIES_LENGTH, "root");
    bool steady = json_is_true(json_at(series, "rows.0.steady"));
    json_decref(series);
    for (size_t place = 0; place < SERIES_LENGTH; place++)
        made_heap_deinit(&made[place]);
    return steady;
}

static void a_dip_does_not_hide_steady_growth(void **state)
{
    (void)state;
    assert_true(is_steady((uint64_t[]){100, 200, 16, 400, 500}));
    assert_false(is_steady((uint64_t[]){100, 500, 100, 300, 500}));
    assert_false(is_steady((uint64_t[]){100, 200, 300, 400, 120}));
}

static hf_error *report_everything(hf_heap *heap, hf_text *text)
{
    static const char *const questions[][2] = {{"heap", ""},
                                               {"heap", "by=ref"},
                                               {"heap", "matching=type:string"},
                                               {"heap/why", "pattern=Server"},
                                               {"heap/holders", "pattern=Server"},
                                               {"heap/children", ""},
                                               {"heap/icicle", ""},
                                               {"heap/selection", ""},
                                               {"waste", ""},
                                               {"explain", ""},
                                               {"check", "max-retained=Cache=1 unreachable=string"}};
    for (size_t index = 0; index < 2 * HF_COUNT(questions); index++) {
        hf_reply reply = {.text = index % 2 ? text : NULL};
        hf_error *error = made_reply(heap->source, questions[index / 2][0], questions[index / 2][1], &reply);
        json_decref(reply.object);

        /* An empty heap knows no name. */
        if (error && error->kind == HF_ERROR_ABSENT && heap->total.blocks == 0 &&
            strcmp(questions[index / 2][0], "check") == 0)
            hf_error_destroy(error);
        else
            HF_TRY(error);
    }

    hf_settings settings = {0};
    hf_heap_diff diff = {.limit = HF_HEAP_DEFAULT_LIMIT};
    hf_error *error = hf_heap_diff_compute((hf_snapshot_ref[]){{heap->source}, {heap->source}}, 2, &settings, &diff);
    if (!error)
        hf_heap_diff_text(&diff, text);
    hf_heap_diff_deinit(&diff);
    return error ? error : hf_buffer_error(&text->buffer);
}

static hf_error *open_and_report(void *source)
{
    hf_heap *heap;
    HF_TRY(hf_heap_open(source, 0, 0, &heap));
    hf_text text = {0};
    hf_error *error = report_everything(heap, &text);
    hf_buffer_deinit(&text.buffer);
    hf_heap_close(heap);
    return error;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    made_heap made = {0};
    make_server(&made, 0.02);
    unit_fail_each_allocation(open_and_report, made_source(&made));
    made_heap_deinit(&made);
}

static void an_empty_heap_has_reports(void **state)
{
    (void)state;
    made_heap made = {0};
    assert_ok(open_and_report(made_source(&made)));
    made_heap_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_partitions_the_total),
        cmocka_unit_test(roots_are_merged_by_name_and_sharers_are_named),
        cmocka_unit_test(sites_and_filters_are_exact_at_rate_one),
        cmocka_unit_test(sampled_sites_are_shares_of_the_exact_total),
        cmocka_unit_test(the_account_adds_up_to_the_resident_size),
        cmocka_unit_test(steady_growth_outranks_one_larger_jump),
        cmocka_unit_test(a_dip_does_not_hide_steady_growth),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(an_empty_heap_has_reports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
