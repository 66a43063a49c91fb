/* Moments, totals, the sampled diff, and the reports when memory runs out. */
#include <math.h>

#include "made_heap.h"
#include "made_samples.h"
#include "render/info.h"
#include "render/sampled.h"
#include "render/shares.h"
#include "unit.h"

static hf_string_id name_in(made_samples *made, const char *text)
{
    hf_string_id id;
    assert_ok(hf_code_intern_name(&made->source.profile.code, hf_slice_of(text), &id));
    return id;
}

static int make_source(void **state)
{
    made_samples *made = made_samples_create(5, 120);
    hf_profile *profile = &made->source.profile;
    assert_ok(hf_vector_push(&profile->marks, (hf_mark){name_in(made, "parse"), 0, 1000}));
    assert_ok(hf_vector_push(&profile->marks, (hf_mark){name_in(made, "tick"), 1, 2000}));
    assert_ok(hf_vector_push(&profile->marks, (hf_mark){name_in(made, "tick"), 0, 6000}));
    assert_ok(hf_vector_push(&profile->snapshots, (hf_snapshot_entry){name_in(made, "tick"), 0, 4000, 10, 800}));
    assert_ok(hf_vector_push(&profile->snapshots, (hf_snapshot_entry){name_in(made, "peak"), 0, 8000, 20, 900}));
    assert_ok(hf_vector_push(&profile->snapshots, (hf_snapshot_entry){name_in(made, "exit"), 1, 9000, 5, 100}));
    *state = made;
    return 0;
}

static int destroy_source(void **state)
{
    made_samples_destroy(*state);
    return 0;
}

static void assert_moment(const hf_source *source, const hf_process_set *processes, const char *text,
                          hf_moment_kind kind, uint64_t time)
{
    hf_moment moment;
    assert_ok(hf_moment_parse(source, processes, text, &moment));
    assert_int_equal(moment.kind, kind);
    assert_int_equal(moment.time, time);
}

static void moments_are_keywords_times_or_names(void **state)
{
    made_samples *made = *state;
    const hf_source *source = &made->source;
    assert_moment(source, NULL, "peak", HF_MOMENT_PEAK, 0);
    assert_moment(source, NULL, "peak#1", HF_MOMENT_SNAPSHOT, 8000);
    assert_moment(source, NULL, "1.5ms", HF_MOMENT_TIME, 1500000);
    assert_moment(source, NULL, "parse", HF_MOMENT_MARK, 1000);
    assert_moment(source, NULL, "tick#2", HF_MOMENT_SNAPSHOT, 4000);
    assert_moment(source, NULL, "tick#3", HF_MOMENT_MARK, 6000);
    assert_moment(source, &(hf_process_set){(bool[]){true, false, false}, 3}, "tick#2", HF_MOMENT_MARK, 6000);
    assert_int_equal(hf_warnings_count(&made->warnings), 0);

    assert_moment(source, NULL, "tick", HF_MOMENT_MARK, 2000);
    assert_non_null(strstr(hf_warnings_text(&made->warnings, 0), "\"tick#3\" is the last"));
}

static void wrong_moments_say_what_there_is(void **state)
{
    const hf_source *source = &((made_samples *)*state)->source;
    hf_moment moment;
    assert_error(hf_moment_parse(source, NULL, "prase", &moment), HF_ERROR_ABSENT,
                 "it has: parse, tick, peak, exit; did you mean \"parse\"?");
    assert_error(hf_moment_parse(source, NULL, "tick#4", &moment), HF_ERROR_ABSENT, "from #1 to #3");
    assert_error(hf_moment_parse(source, NULL, "tick#0", &moment), HF_ERROR_ABSENT, "from #1 to #3");
    assert_error(hf_moment_parse(source, NULL, "1.5", &moment), HF_ERROR_USAGE, "needs a unit");
}

static size_t snapshot_at(const hf_source *source, const hf_process_set *processes, const char *text)
{
    size_t index;
    assert_ok(hf_moment_choose_snapshot(source, processes, text, &index));
    return index;
}

static void a_moment_chooses_a_snapshot(void **state)
{
    const hf_source *source = &((made_samples *)*state)->source;
    assert_int_equal(snapshot_at(source, NULL, NULL), 1);
    assert_int_equal(snapshot_at(source, NULL, "end"), 2);
    assert_int_equal(snapshot_at(source, NULL, "7999ns"), 0);
    assert_int_equal(snapshot_at(source, NULL, "8us"), 1);
    assert_int_equal(snapshot_at(source, NULL, "tick#3"), 0);
    assert_int_equal(snapshot_at(source, &(hf_process_set){(bool[]){false, true, false}, 3}, "peak"), 2);

    size_t index;
    assert_error(hf_moment_choose_snapshot(source, NULL, "parse", &index), HF_ERROR_ABSENT, "at or before parse");
    assert_error(hf_moment_choose_snapshot(source, &(hf_process_set){(bool[]){false, false, true}, 3}, NULL, &index),
                 HF_ERROR_ABSENT, "no snapshot of that process");
}

static hf_error *select_samples(hf_samples *samples, const char *text, made_settings *storage, hf_selection *selection)
{
    return hf_selection_open(samples, made_settings_parse(storage, text), (hf_setting){0}, selection);
}

static uint64_t total_at(hf_samples *samples, const char *text)
{
    made_settings settings;
    hf_selection selection = {0};
    hf_flat_table table = {0};
    assert_ok(select_samples(samples, text, &settings, &selection));
    assert_ok(hf_selection_table(&selection, &(hf_flat_query){0}, &table));
    uint64_t total = table.total.samples;
    hf_flat_table_deinit(&table);
    hf_selection_close(&selection);
    return total;
}

static void totals_agree_with_the_tables(void **state)
{
    made_samples *made = *state;
    uint64_t complete = 0;
    for (size_t index = 0; index < made->block_count; index++)
        complete += made->blocks[index].allocation.stack.depth ? made->blocks[index].allocation.samples : 0;

    for (int in_memory = 0; in_memory <= 1; in_memory++) {
        hf_samples samples = {.source = &made->source, .in_memory = in_memory};
        hf_totals totals;
        assert_ok(hf_samples_totals(&samples, NULL, &totals));
        assert_int_equal(totals.allocations.alloc_events, made->block_count);
        assert_int_equal(totals.allocations.alloc_events + totals.allocations.promote_events +
                             totals.allocations.collect_events,
                         made->event_count - 2);
        assert_int_equal(totals.allocations.peak_live_samples, total_at(&samples, "at=peak"));
        assert_int_equal(totals.allocations.live_samples_at_end, total_at(&samples, "at=end"));
        assert_int_equal(totals.cpu.samples, total_at(&samples, "cpu"));
        assert_int_equal(totals.cpu.complete_stacks, complete);

        assert_ok(hf_samples_totals(&samples, &(hf_process_set){(bool[]){false, false, true}, 3}, &totals));
        assert_int_equal(totals.allocations.peak_live_samples, total_at(&samples, "at=peak process=102"));
        assert_int_equal(totals.allocations.live_samples_at_end, total_at(&samples, "at=end process=102"));
        hf_samples_deinit(&samples);
    }
}

static void blocks_on_both_sides_add_no_error(void **state)
{
    hf_samples samples = {.source = &((made_samples *)*state)->source};
    made_settings settings[2];
    hf_sampled_diff diff = {0};
    assert_ok(select_samples(&samples, "at=10us", &settings[0], &diff.sides[HF_OLD]));
    assert_ok(select_samples(&samples, "at=12us", &settings[1], &diff.sides[HF_NEW]));
    assert_ok(hf_sampled_diff_compute(&diff, HF_BY_FUNCTION, 2));

    uint64_t common = total_at(&samples, "live-throughout=10us..12us");
    uint64_t changed = total_at(&samples, "at=10us") + total_at(&samples, "at=12us") - 2 * common;
    assert_true(common > 0 && changed > 0);
    assert_int_equal(diff.total.common_samples, common);
    assert_true(fabs(diff.total.error - 1.96 * 800 * sqrt(0.99 * (double)changed)) < 1e-6);
    hf_sampled_diff_deinit(&diff);
}

static void shares_sum_to_a_hundred_percent(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 1; count <= 60; count++) {
        uint64_t values[60];
        unsigned tenths[60];
        uint64_t total = 0;
        for (size_t index = 0; index < count; index++)
            total += values[index] = index % 7 == 3 ? 0 : 1 + unit_random(&seed) % 50;
        assert_ok(hf_shares_round(values, count, tenths));

        unsigned sum = 0;
        for (size_t index = 0; index < count; index++) {
            assert_true(fabs(tenths[index] - 10 * hf_percent(values[index], total)) < 1);
            sum += tenths[index];
        }
        assert_int_equal(sum, 1000);
    }
}

typedef struct {
    hf_samples samples;
    made_settings settings[3];
    hf_selection selection;
    hf_flat_table table;
    hf_call_tree tree;
    hf_sampled_diff diff;
    hf_info info;
    hf_text text;
} every_report;

static hf_error *finish_json(json_t *object, every_report *all)
{
    return hf_json_finish(object, all->samples.source->warnings, &all->text.buffer);
}

static hf_error *make_every_report(every_report *all)
{
    hf_source *source = all->samples.source;
    const char *live = "live=parse..tick#3 domain=1";
    HF_TRY(select_samples(&all->samples, "at=peak focus=App hide=find process=100 heap=minor,major", &all->settings[0],
                          &all->selection));
    HF_TRY(select_samples(&all->samples, live, &all->settings[1], &all->diff.sides[HF_OLD]));
    HF_TRY(select_samples(&all->samples, live, &all->settings[2], &all->diff.sides[HF_NEW]));
    const char *step = "App.main";
    hf_tree_query tree_query = {.callers = true, .path = {&step, 1}, .limit = 5, .depth = SIZE_MAX};

    hf_flat_query query = {.by = HF_BY_LINE, .limit = 2};
    hf_totals totals;
    HF_TRY(hf_samples_totals(&all->samples, NULL, &totals));
    HF_TRY(hf_selection_table(&all->selection, &query, &all->table));
    HF_TRY(hf_selection_tree(all->diff.sides, &tree_query, &all->tree));
    HF_TRY(hf_sampled_diff_compute(&all->diff, query.by, query.limit));

    all->info.source = source;
    HF_TRY(hf_info_add(&all->info, &source->profile, &totals));
    hf_info_text(&all->info, &all->text);
    hf_flat_table_text(&all->table, &all->text);
    hf_call_tree_text(&all->tree, &all->text);
    hf_sampled_diff_text(&all->diff, &all->text);
    HF_TRY(finish_json(hf_info_json(&all->info), all));
    HF_TRY(finish_json(hf_flat_table_json(&all->table), all));
    HF_TRY(finish_json(hf_call_tree_json(&all->tree), all));
    return finish_json(hf_sampled_diff_json(&all->diff), all);
}

static hf_error *attempt_every_report(void *context)
{
    every_report all = {.samples = *(hf_samples *)context};
    hf_error *error = make_every_report(&all);
    hf_buffer_deinit(&all.text.buffer);
    hf_info_deinit(&all.info);
    hf_sampled_diff_deinit(&all.diff);
    hf_call_tree_deinit(&all.tree);
    hf_flat_table_deinit(&all.table);
    hf_selection_close(&all.selection);
    hf_samples_deinit(&all.samples);
    return error;
}

static void any_allocation_may_fail(void **state)
{
    hf_source *source = &((made_samples *)*state)->source;
    unit_fail_each_allocation(attempt_every_report, &(hf_samples){.source = source});
    unit_fail_each_allocation(attempt_every_report, &(hf_samples){.source = source, .in_memory = true});
}

static void without_a_snapshot_the_summary_is_the_table_at_the_peak(void **state)
{
    hf_samples samples = {.source = &((made_samples *)*state)->source};
    hf_text text = {0};
    samples.source->profile.snapshots.count = 0;
    assert_ok(made_reply(samples.source, "explain", "", &(hf_reply){&text}));
    const char *summary = hf_buffer_text(&text.buffer);
    assert_non_null(strstr(summary, "Live at the peak"));
    assert_non_null(strstr(summary, hf_format_size(800 * (double)total_at(&samples, "at=peak")).text));
    assert_non_null(strstr(summary, "100.0%"));
    hf_buffer_deinit(&text.buffer);
}

#define WITH_SOURCE(test) cmocka_unit_test_setup_teardown(test, make_source, destroy_source)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SOURCE(moments_are_keywords_times_or_names),
        WITH_SOURCE(wrong_moments_say_what_there_is),
        WITH_SOURCE(a_moment_chooses_a_snapshot),
        WITH_SOURCE(totals_agree_with_the_tables),
        WITH_SOURCE(blocks_on_both_sides_add_no_error),
        WITH_SOURCE(any_allocation_may_fail),
        WITH_SOURCE(without_a_snapshot_the_summary_is_the_table_at_the_peak),
        cmocka_unit_test(shares_sum_to_a_hundred_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
