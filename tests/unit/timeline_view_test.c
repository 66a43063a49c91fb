/* The timeline's store and its queries, against plain scans of random events. */
#include "unit.h"

#include "analysis/timeline/layout.h"
#include "render/timeline/answers.h"

#define NONE HF_NO_TASK

typedef struct {
    hf_source source;
    hf_vector(hf_timeline_event) events;
    hf_timeline timeline;
} made;

static hf_error *replay(hf_source *source, const hf_sink *sink)
{
    const made *run = source->state;
    for (size_t index = 0; index < run->events.count; index++)
        HF_TRY(sink->timeline(sink->context, &run->events.items[index]));
    return NULL;
}

static hf_timeline_event *add(made *run, uint64_t time, hf_timeline_kind kind, uint64_t task, uint64_t other,
                              const char *name)
{
    hf_timeline_event event = {.time = time, .kind = kind, .task = task, .other = other};
    assert_ok(hf_code_intern_name(&run->source.profile.code, hf_slice_of(name), &event.name));
    assert_ok(hf_vector_push(&run->events, event));
    return &run->events.items[run->events.count - 1];
}

static const hf_timeline *load(made *run)
{
    run->source.read = replay;
    run->source.state = run;
    assert_ok(hf_timeline_load(&run->source, &run->timeline));
    return &run->timeline;
}

static void forget(made *run)
{
    hf_timeline_deinit(&run->timeline);
    hf_vector_deinit(&run->events);
    hf_profile_deinit(&run->source.profile);
}

/* Bursts and pauses, so that cells hold anything from nothing to hundreds of events. Ids count up from 0, so each is
 * its task's index. */
static void make_random(made *run, uint64_t *seed, size_t events, uint64_t reach)
{
    uint64_t time = 0;
    uint64_t tasks = 1;
    add(run, 0, HF_TIMELINE_CREATE, NONE, 0, "task");
    while (run->events.count < events) {
        time += unit_random(seed) % 50 ? unit_random(seed) % 20 : unit_random(seed) % 20000;
        uint64_t task = tasks - 1 - unit_random(seed) % HF_MIN(tasks, reach);
        uint64_t other = tasks - 1 - unit_random(seed) % HF_MIN(tasks, reach);
        uint64_t choice = unit_random(seed) % 20;
        if (choice < 3)
            add(run, time, HF_TIMELINE_CREATE, task, tasks++, choice ? "task" : "join");
        else if (choice < 12)
            add(run, time, choice == 3 ? HF_TIMELINE_FAIL : HF_TIMELINE_RESOLVE, task, other, "");
        else if (choice < 14)
            add(run, time, HF_TIMELINE_READ, task, other, "");
        else if (choice < 17)
            add(run, time, HF_TIMELINE_SWITCH, choice == 14 ? NONE : task, NONE, "");
        else if (choice < 18)
            add(run, time, HF_TIMELINE_NOTE, task, NONE, "note");
        else
            add(run, time, HF_TIMELINE_COUNTER, NONE, NONE, "level")->value = (double)(unit_random(seed) % 1000) - 500;
    }
}

static uint32_t naive_free_row(const uint64_t *free_at, uint32_t row, uint64_t time)
{
    while (free_at[row] > time)
        row++;
    return row;
}

static void check_layout(const hf_timeline *timeline)
{
    uint64_t *free_at = hf_array_new(uint64_t, timeline->lines.count + 1);
    assert_non_null(free_at);
    for (hf_task_index index = 0; index < timeline->lines.count; index++) {
        const hf_task *task = hf_timeline_task(timeline, index);
        uint32_t from = task->parent == HF_NO_TASK_INDEX ? 0 : timeline->lines.items[task->parent].row;
        if (naive_free_row(free_at, 0, task->start) + HF_MAX_ROW_DRIFT < from &&
            hf_timeline_task(timeline, task->parent)->end < task->end)
            from = 0;
        uint32_t row = naive_free_row(free_at, from, task->start);
        assert_int_equal(timeline->lines.items[index].row, row);
        free_at[row] = task->end + 1;
    }
    hf_free(free_at);
}

static bool is_in_grid(hf_time_grid grid, uint64_t start, uint64_t end)
{
    return start < grid.to && (end > grid.from || start >= grid.from);
}

static const hf_piece *piece_over(const hf_view *view, hf_strip_kind kind, uint32_t row, uint64_t start, uint64_t end)
{
    for (const hf_strip *strip = view->rows.items; strip && strip < view->rows.items + view->rows.count; strip++) {
        if (strip->kind != kind || row < strip->place || (row - strip->place) >> (HF_BAND_BITS * strip->level))
            continue;
        for (size_t index = 0; index < strip->piece_count; index++) {
            const hf_piece *piece = &view->pieces.items[strip->first_piece + index];
            if (piece->start <= start && end <= piece->end)
                return piece;
        }
    }
    return NULL;
}

static hf_piece total_of(const hf_view *view, const hf_strips *strips, unsigned kind, size_t first, size_t count)
{
    hf_piece total = {0};
    for (const hf_strip *strip = strips->items; strip && strip < strips->items + strips->count; strip++) {
        for (size_t index = 0; strip->kind == kind && strip->place - first < count && index < strip->piece_count;
             index++) {
            total.count += view->pieces.items[strip->first_piece + index].count;
            total.covered += view->pieces.items[strip->first_piece + index].covered;
        }
    }
    return total;
}

static void check_lines(const hf_timeline *timeline, const hf_view_query *query, const hf_view *view)
{
    size_t counts[HF_STRIP_KIND_COUNT] = {0};
    for (hf_task_index index = 0; index < timeline->lines.count; index++) {
        const hf_task *task = hf_timeline_task(timeline, index);
        uint32_t row = timeline->lines.items[index].row;
        if (is_in_grid(view->grid, task->end, task->end) && task->state != HF_TASK_RESOLVED) {
            hf_strip_kind kind = task->state == HF_TASK_FAILED ? HF_STRIP_FAILED : HF_STRIP_UNRESOLVED;
            assert_non_null(piece_over(view, kind, row, task->end, task->end));
            counts[kind]++;
        }
        if (!is_in_grid(view->grid, task->start, task->end))
            continue;
        const hf_piece *piece = piece_over(view, HF_STRIP_LINES, row, task->start, task->end);
        assert_non_null(piece);
        if (row - query->first_row >= query->row_count)
            continue;
        counts[HF_STRIP_LINES]++;
        if (task->end - task->start >= view->grid.cell)
            assert_true(piece->count == 1 && piece->first->task == index);
    }
    assert_int_equal(total_of(view, &view->rows, HF_STRIP_LINES, query->first_row, query->row_count).count,
                     counts[HF_STRIP_LINES]);
    for (unsigned kind = HF_STRIP_FAILED; kind < HF_STRIP_KIND_COUNT; kind++)
        assert_int_equal(total_of(view, &view->rows, kind, 0, SIZE_MAX).count, counts[kind]);
}

static void check_points(const made *run, const hf_view *view)
{
    size_t arrows = 0;
    size_t notes = 0;
    for (size_t index = 0; index < run->events.count; index++) {
        const hf_timeline_event *event = &run->events.items[index];
        if (is_in_grid(view->grid, event->time, event->time)) {
            arrows += event->kind != HF_TIMELINE_CREATE && event->other != NONE && event->other != event->task;
            notes += event->kind == HF_TIMELINE_NOTE;
        }
    }
    for (size_t index = 0; index < view->arrows.shown.count; index++)
        arrows += run->timeline.arrows.items[view->arrows.shown.items[index]].start >= view->grid.to;
    assert_int_equal(view->arrows.shown.count + view->arrows.hidden, arrows);
    assert_int_equal(view->notes.shown.count + view->notes.hidden, notes);
}

static void check_runs(const made *run, const hf_view_query *query, const hf_view *view)
{
    hf_piece expected = {0};
    uint64_t within = 0;
    hf_timeline_event running = {.task = NONE};
    for (size_t index = 0; index < run->events.count; index++) {
        const hf_timeline_event *event = &run->events.items[index];
        if (index + 1 < run->events.count && (event->kind != HF_TIMELINE_SWITCH || event->task == running.task))
            continue;
        if (running.task != NONE && is_in_grid(view->grid, running.time, event->time)) {
            expected.covered += event->time - running.time;
            within += HF_MIN(event->time, query->to) - HF_MAX(running.time, query->from);
        }
        running = *event;
    }
    assert_int_equal(total_of(view, &view->lanes, HF_LANE_RUNNING, 0, 1).covered, expected.covered);

    hf_activity activity = {0};
    assert_ok(hf_activity_compute(&run->timeline, query->from, query->to, &activity));
    for (size_t index = 0; index < activity.rows.count; index++)
        within -= activity.rows.items[index].time;
    assert_int_equal(within, 0);
    hf_activity_deinit(&activity);
}

static void check_counter(const made *run, const hf_view *view)
{
    size_t next = 0;
    for (size_t index = 0; index < view->steps.count; index++) {
        const hf_counter_step *step = &view->steps.items[index];
        uint64_t end = index + 1 < view->steps.count ? view->steps.items[index + 1].time : view->grid.to;
        hf_counter_step expected = {.extremes = {1e9, -1e9}};
        for (; next < run->events.count && run->events.items[next].time < end; next++) {
            const hf_timeline_event *event = &run->events.items[next];
            if (event->kind != HF_TIMELINE_COUNTER)
                continue;
            if (event->time < view->grid.from)
                expected.extremes = (hf_extremes){event->value, event->value};
            expected.last = event->value;
            expected.extremes.least = HF_MIN(expected.extremes.least, event->value);
            expected.extremes.greatest = HF_MAX(expected.extremes.greatest, event->value);
        }
        assert_true(step->last == expected.last && step->extremes.least == expected.extremes.least &&
                    step->extremes.greatest == expected.extremes.greatest);
    }
}

static void views_agree_with_a_scan(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (uint64_t reach = 2; reach < 1000; reach *= 4) {
        made run = {0};
        make_random(&run, &seed, 10000, reach);
        const hf_timeline *timeline = load(&run);
        check_layout(timeline);
        for (int attempt = 0; attempt < 40; attempt++) {
            uint32_t counter = 0;
            hf_view_query query = {.from = attempt ? unit_random(&seed) % timeline->end_time : 0,
                                   .cells = 1 + unit_random(&seed) % 300,
                                   .first_row = unit_random(&seed) % timeline->row_count,
                                   .row_count = unit_random(&seed) % 40,
                                   .counters = {&counter, 1}};
            query.to = query.from + (timeline->end_time >> attempt % 16);
            hf_view view = {0};
            assert_ok(hf_view_compute(timeline, &query, &view));
            check_lines(timeline, &query, &view);
            check_points(&run, &view);
            check_runs(&run, &query, &view);
            check_counter(&run, &view);
            hf_view_deinit(&view);
        }
        forget(&run);
    }
}

static void a_view_of_many_rows_stays_small(void **state)
{
    (void)state;
    made run = {0};
    for (uint64_t task = 1; task <= 100000; task++)
        add(&run, task, HF_TIMELINE_CREATE, 0, task << 40, "task");
    const hf_timeline *timeline = load(&run);
    hf_view_query query = {.to = timeline->end_time, .cells = 400, .first_row = 54321, .row_count = 100};
    hf_view view = {0};
    assert_ok(hf_view_compute(timeline, &query, &view));
    assert_int_equal(timeline->row_count, 100001);
    assert_in_range(view.pieces.count, 100, 400);
    check_lines(timeline, &query, &view);
    hf_view_deinit(&view);
    forget(&run);
}

static void a_loop_reuses_its_rows(void **state)
{
    (void)state;
    made run = {0};
    for (uint64_t turn = 0; turn < 1000; turn++) {
        add(&run, 10 * turn, HF_TIMELINE_CREATE, turn, turn + 1, "task");
        add(&run, 10 * turn + 1, HF_TIMELINE_RESOLVE, turn, turn, "");
    }
    assert_in_range(load(&run)->row_count, 2, HF_MAX_ROW_DRIFT + 2);
    forget(&run);
}

/* Main joins a quick and a slow timer, and a bind on the join then resolves `reply`. */
static void make_request(made *run)
{
    enum {
        MAIN,
        QUICK,
        SLOW,
        JOIN,
        BIND,
        REPLY
    };
    add(run, 0, HF_TIMELINE_SWITCH, MAIN, NONE, "");
    add(run, 10, HF_TIMELINE_CREATE, MAIN, QUICK, "task");
    add(run, 20, HF_TIMELINE_CREATE, MAIN, SLOW, "task");
    add(run, 20, HF_TIMELINE_LABEL, SLOW, NONE, "slow timer");
    add(run, 30, HF_TIMELINE_CREATE, MAIN, JOIN, "join");
    add(run, 40, HF_TIMELINE_CREATE, MAIN, BIND, "bind");
    add(run, 50, HF_TIMELINE_CREATE, MAIN, REPLY, "task");
    add(run, 100, HF_TIMELINE_RESOLVE, MAIN, QUICK, "");
    add(run, 101, HF_TIMELINE_READ, JOIN, QUICK, "");
    add(run, 900, HF_TIMELINE_RESOLVE, MAIN, SLOW, "");
    add(run, 901, HF_TIMELINE_READ, JOIN, SLOW, "");
    add(run, 901, HF_TIMELINE_READ, JOIN, QUICK, "");
    add(run, 902, HF_TIMELINE_RESOLVE, JOIN, JOIN, "");
    add(run, 903, HF_TIMELINE_READ, BIND, JOIN, "");
    add(run, 903, HF_TIMELINE_SWITCH, BIND, NONE, "");
    add(run, 904, HF_TIMELINE_READ, BIND, QUICK, "");
    add(run, 910, HF_TIMELINE_BEGIN, BIND, NONE, "render");
    add(run, 920, HF_TIMELINE_COUNTER, BIND, NONE, "level");
    add(run, 940, HF_TIMELINE_END, BIND, NONE, "");
    add(run, 950, HF_TIMELINE_FAIL, BIND, REPLY, "Not_found");
    add(run, 960, HF_TIMELINE_RESOLVE, BIND, BIND, "");
    add(run, 970, HF_TIMELINE_BEGIN, NONE, NONE, "minor")->span = HF_SPAN_GC_PAUSE;
    add(run, 980, HF_TIMELINE_END, NONE, NONE, "minor")->span = HF_SPAN_GC_PAUSE;
    add(run, 990, HF_TIMELINE_LOST, NONE, NONE, "");
}

static void the_chain_follows_the_slower_wait(void **state)
{
    (void)state;
    static const hf_chain_step expected[] = {
        {5, 950, 950, HF_TIMELINE_FAIL},  {4, 902, 950, HF_TIMELINE_READ}, {3, 900, 902, HF_TIMELINE_READ},
        {2, 20, 900, HF_TIMELINE_CREATE}, {0, 0, 20, HF_TIMELINE_OTHER},
    };
    made run = {0};
    make_request(&run);
    hf_chain chain = {0};
    assert_ok(hf_chain_compute(load(&run), 5, 100, &chain));
    assert_int_equal(chain.steps.count, HF_COUNT(expected));
    for (size_t index = 0; index < HF_COUNT(expected); index++) {
        assert_int_equal(chain.steps.items[index].task, expected[index].task);
        assert_int_equal(chain.steps.items[index].from, expected[index].from);
        assert_int_equal(chain.steps.items[index].to, expected[index].to);
        assert_int_equal(chain.steps.items[index].cause, expected[index].cause);
    }
    hf_chain_deinit(&chain);
    forget(&run);
}

static void the_chain_of_a_pick_follows_the_winner(void **state)
{
    (void)state;
    for (uint64_t first_read = 0; first_read < 2; first_read++) {
        made run = {0};
        for (uint64_t task = 0; task < 3; task++)
            add(&run, 0, HF_TIMELINE_CREATE, NONE, task, task < 2 ? "task" : "pick");
        add(&run, 10, HF_TIMELINE_RESOLVE, NONE, 0, "");
        add(&run, 11, HF_TIMELINE_CANCEL, NONE, 1, "");
        add(&run, 12, HF_TIMELINE_READ, 2, first_read, "");
        add(&run, 13, HF_TIMELINE_READ, 2, 1 - first_read, "");
        add(&run, 14, HF_TIMELINE_RESOLVE, 2, 2, "");
        hf_chain chain = {0};
        assert_ok(hf_chain_compute(load(&run), 2, 100, &chain));
        assert_true(chain.steps.count == 2 && chain.steps.items[1].task == 0);
        hf_chain_deinit(&chain);
        forget(&run);
    }
}

static void binds_spans_and_losses_are_placed(void **state)
{
    (void)state;
    made run = {0};
    make_request(&run);
    const hf_timeline *timeline = load(&run);
    const hf_track *first_row = hf_bands_track(&timeline->rows, 0, 1);
    const hf_track_item *lost = timeline->lanes.items[0].tracks[HF_LANE_LOST].items[0].track.items;
    const hf_task *span = hf_timeline_task(timeline, 6);
    assert_true(first_row->count == 2 && first_row->items[1].task == 4 && first_row->items[1].start == 903);
    assert_true(span->start == 910 && span->end == 940 && timeline->lines.items[6].row == 2);
    assert_true(lost->start == 980 && lost->end == 990);
    assert_int_equal(timeline->totals.tasks, 6);
    forget(&run);
}

static void a_search_finds_labels_kinds_failures_and_locations(void **state)
{
    (void)state;
    static const char *const patterns[] = {NULL, "shop.ml:12", "slow", "^join$", "bind", "Not_found", "render"};
    made run = {0};
    make_request(&run);
    hf_frame frame = {.line = 12};
    assert_ok(hf_code_intern_name(&run.source.profile.code, hf_slice_of("bin/shop.ml"), &frame.file));
    assert_ok(hf_code_intern_location(&run.source.profile.code, &frame, 1, &run.events.items[1].location));
    load(&run);
    for (size_t task = 1; task < HF_COUNT(patterns); task++) {
        hf_task_matches matches = {0};
        assert_ok(hf_task_matches_compute(&run.timeline, patterns[task], &matches));
        assert_true(matches.tasks.count == 1 && matches.tasks.items[0] == task);
        hf_task_matches_deinit(&matches);
    }
    forget(&run);
}

static hf_error *load_and_ask(void *context)
{
    hf_timeline timeline = {0};
    hf_task_matches matches = {0};
    hf_view view = {0};
    hf_chain chain = {0};
    hf_activity activity = {0};
    uint32_t counter = 0;
    hf_view_query query = {.to = 1000, .cells = 100, .row_count = 9, .counters = {&counter, 1}, .matches = &matches};
    hf_error *error = hf_timeline_load(context, &timeline);
    if (!error)
        error = hf_task_matches_compute(&timeline, "task", &matches);
    if (!error)
        error = hf_view_compute(&timeline, &query, &view);
    if (!error)
        error = hf_chain_compute(&timeline, 5, 9, &chain);
    if (!error)
        error = hf_activity_compute(&timeline, 0, 1000, &activity);
    hf_activity_deinit(&activity);
    hf_chain_deinit(&chain);
    hf_view_deinit(&view);
    hf_task_matches_deinit(&matches);
    hf_timeline_deinit(&timeline);
    return error;
}

static void exhausted_memory_is_reported(void **state)
{
    (void)state;
    made run = {0};
    make_request(&run);
    load(&run);
    unit_fail_each_allocation(load_and_ask, &run.source);
    forget(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_agree_with_a_scan),
        cmocka_unit_test(a_view_of_many_rows_stays_small),
        cmocka_unit_test(a_loop_reuses_its_rows),
        cmocka_unit_test(the_chain_follows_the_slower_wait),
        cmocka_unit_test(the_chain_of_a_pick_follows_the_winner),
        cmocka_unit_test(binds_spans_and_losses_are_placed),
        cmocka_unit_test(a_search_finds_labels_kinds_failures_and_locations),
        cmocka_unit_test(exhausted_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
