/* The viewer's routes over runs that a test makes up. */
#include "unit.h"

#include "export/page/answers.h"
#include "made_heap.h"

enum {
    PROCESSES = 2,
    NEVER = INT32_MAX
};

/* Times are in nanoseconds. */
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t process;
    uint32_t samples;
    hf_location_id site;
} made_block;

/* At a rate of 1 and 64 bits, a sample is 8 bytes. Every microsecond, process N reads a heap of N + 1 times that time.
 */
typedef struct {
    hf_source source;
    hf_warnings warnings;
    hf_vector(made_block) blocks;
    uint32_t duration;
    uint32_t step;       /* all times are its multiples */
    uint32_t first_ends; /* when process 0 does */
    hf_session session;
} made_run;

static bool is_running(const made_run *run, uint32_t process, uint64_t time)
{
    return process > 0 || time < run->first_ends;
}

static hf_error *replay_blocks(const made_run *run, const hf_sink *sink, uint32_t time)
{
    for (size_t id = 0; id < run->blocks.count; id++) {
        const made_block *block = &run->blocks.items[id];
        hf_allocation allocation = {time, id, 1, block->samples, block->process, .stack = {&block->site, 1}};
        if (block->start == time && sink->allocation)
            HF_TRY(sink->allocation(sink->context, &allocation));
        if (block->end == time && sink->collection)
            HF_TRY(sink->collection(sink->context, &(hf_block_event){time, id, block->process}));
    }
    return NULL;
}

static hf_error *replay(hf_source *source, const hf_sink *sink)
{
    const made_run *run = source->state;
    for (uint32_t time = 0; time <= run->duration; time += run->step) {
        HF_TRY(replay_blocks(run, sink, time));
        if (time == run->first_ends && sink->process_end)
            HF_TRY(sink->process_end(sink->context, 0, time));
        for (uint32_t process = 0; sink->gauge && time % 1000 == 0 && process < PROCESSES; process++) {
            if (is_running(run, process, time))
                HF_TRY(sink->gauge(sink->context, &(hf_gauge){time, process, (process + 1) * (uint64_t)time, 0}));
        }
    }
    return NULL;
}

static void start_run(made_run *run, uint32_t duration, uint32_t step, uint32_t first_ends)
{
    *run = (made_run){.duration = duration, .step = step, .first_ends = first_ends};
    run->source = (hf_source){.name = "made", .warnings = &run->warnings, .read = replay, .state = run};
    run->source.profile =
        (hf_profile){.format = "made", .contents = HF_HAS_ALLOCATIONS, .sample_rate = 1, .word_size = 64};
    assert_ok(hf_vector_extend(&run->source.profile.processes, PROCESSES));
    run->session.keeps = true;
    assert_ok(hf_session_add_source(&run->session, &run->source));
}

static void end_run(made_run *run)
{
    hf_session_deinit(&run->session);
    hf_vector_deinit(&run->blocks);
    hf_profile_deinit(&run->source.profile);
    hf_warnings_deinit(&run->warnings);
}

static void add_block(made_run *run, const char *function, made_block block)
{
    assert_ok(hf_code_intern_function(&run->source.profile.code, hf_slice_of(function), &block.site));
    assert_ok(hf_vector_push(&run->blocks, block));
}

static void make_at_random(made_run *run, uint64_t *seed, size_t count)
{
    enum {
        STEP = 250,
        STEPS = 240
    };
    start_run(run, STEP * STEPS, STEP, STEP * (uint32_t)(1 + unit_random(seed) % STEPS));
    for (size_t i = 0; i < count; i++) {
        made_block block = {.start = STEP * (uint32_t)(unit_random(seed) % STEPS)};
        block.end = block.start + STEP * (uint32_t)(unit_random(seed) % (i % 2 ? 4 : STEPS));
        block.process = is_running(run, 0, block.start) ? (uint32_t)(unit_random(seed) % PROCESSES) : 1;
        block.samples = 1 + (uint32_t)(unit_random(seed) % 50);
        if (block.end > run->duration || !is_running(run, block.process, block.end))
            block.end = NEVER;
        add_block(run, (char[]){'F', (char)('a' + unit_random(seed) % 12), '\0'}, block);
    }
}

/* `query` ends in a zeroed setting. */
static json_t *ask(made_run *run, const char *route, hf_setting *query)
{
    hf_settings settings = {query};
    while (query[settings.count].name)
        settings.count++;
    hf_buffer text = {0};
    assert_ok(hf_route_answer(&run->session, route, &settings, &text));
    assert_in_range(text.length, 1, HF_MAX_ANSWER_BYTES);
    json_t *answer = json_loads(hf_buffer_text(&text), 0, NULL);
    hf_buffer_deinit(&text);
    assert_non_null(answer);
    return answer;
}

static uint64_t item(json_t *object, const char *key, size_t index)
{
    return (uint64_t)json_integer_value(json_array_get(json_at(object, key), index));
}

/* `function` may be NULL for all. */
static uint64_t live_bytes(const made_run *run, uint64_t time_us, const char *function)
{
    const hf_code *code = &run->source.profile.code;
    uint64_t time = time_us * 1000;
    uint64_t bytes = 0;
    for (size_t i = 0; i < run->blocks.count; i++) {
        const made_block *block = &run->blocks.items[i];
        hf_frames frames = hf_code_frames(code, block->site);
        const char *name = frames.items ? hf_code_name(code, frames.items->function) : "";
        if (block->start <= time && time < block->end && is_running(run, block->process, time) &&
            (!function || strcmp(name, function) == 0))
            bytes += 8 * (uint64_t)block->samples;
    }
    return bytes;
}

static void check_point(const made_run *run, json_t *memory, size_t point)
{
    uint64_t time_us = item(memory, "times_us", point);
    assert_int_equal(item(memory, "live", point), live_bytes(run, time_us, NULL));
    assert_int_equal(item(memory, "filtered", point), live_bytes(run, time_us, "Fc"));
    assert_int_equal(item(memory, "heap", point), (is_running(run, 0, time_us * 1000) ? 3000 : 2000) * time_us);

    uint64_t layers = item(memory, "rest", point);
    for (size_t i = 0; i < json_array_size(json_at(memory, "sites")); i++) {
        json_t *site = json_array_get(json_at(memory, "sites"), i);
        assert_int_equal(item(site, "live", point), live_bytes(run, time_us, json_string_value(json_at(site, "name"))));
        layers += item(site, "live", point);
    }
    assert_int_equal(layers, item(memory, "live", point));
}

static void check_range(made_run *run, uint64_t from, uint64_t to, uint64_t points)
{
    char texts[3][32];
    snprintf(texts[0], sizeof texts[0], "%uus", (unsigned)from);
    snprintf(texts[1], sizeof texts[1], "%uus", (unsigned)to);
    snprintf(texts[2], sizeof texts[2], "%u", (unsigned)points);
    json_t *memory =
        ask(run, "memory",
            (hf_setting[]){{"from", texts[0]}, {"to", texts[1]}, {"points", texts[2]}, {"focus", "Fc"}, {0}});

    size_t count = json_array_size(json_at(memory, "times_us"));
    assert_int_equal(count, HF_MIN(points, to - from + 1));
    assert_int_equal(item(memory, "times_us", 0), from);
    assert_int_equal(item(memory, "times_us", count - 1), to);
    assert_true(json_is_null(json_at(memory, "resident")));

    uint64_t highest_shown = 0;
    for (size_t point = 0; point < count; point++) {
        assert_true(point == 0 || item(memory, "times_us", point) > item(memory, "times_us", point - 1));
        check_point(run, memory, point);
        highest_shown = HF_MAX(highest_shown, item(memory, "live", point));
    }
    for (uint64_t time_us = from; time_us <= to; time_us++)
        assert_true(live_bytes(run, time_us, NULL) <= highest_shown);
    json_decref(memory);
}

static void the_chart_equals_a_count_at_each_point(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        made_run run;
        make_at_random(&run, &seed, round * round / 4);
        for (int i = 0; i < 8; i++) {
            uint64_t from = 1 + unit_random(&seed) % 60;
            check_range(&run, from, from + unit_random(&seed) % (61 - from), 3 + unit_random(&seed) % 30);
        }
        end_run(&run);
    }
}

static void only_a_leak_is_said_to_grow(void **state)
{
    (void)state;
    made_run run;
    start_run(&run, 100000, 1000, NEVER);
    for (uint32_t time = 0; time <= run.duration; time += run.step) {
        add_block(&run, "Window", (made_block){time, time + 30000, 1, 10});
        add_block(&run, "Garbage", (made_block){time, time / 40000 * 40000 + 40000, 1, 10});
        add_block(&run, "Freed", (made_block){time, HF_MAX(time, 95000), 1, 10});
        add_block(&run,
                  time < 20000   ? "Start_up"
                  : time < 50000 ? "Plateau"
                                 : "Late_leak",
                  (made_block){time, NEVER, 1, 10});
    }
    add_block(&run, "Jump", (made_block){75000, NEVER, 1, 1000});

    json_t *overview = ask(&run, "overview", (hf_setting[]){{0}});
    assert_json_text(overview, "findings.1.kind", "growth");
    assert_json_text(overview, "findings.1.site", "Late_leak");
    assert_json_text(overview, "findings.2.kind", "growth");
    assert_json_text(overview, "findings.2.site", "Plateau");
    assert_json_text(overview, "findings.3.kind", "site");
    json_decref(overview);
    end_run(&run);
}

static void add_long_names(made_run *run, size_t count, size_t length)
{
    for (size_t i = 0; i < count; i++) {
        hf_buffer name = {0};
        hf_buffer_printf(&name, "F%0*zu", (int)length, i);
        add_block(run, hf_buffer_text(&name), (made_block){0, NEVER, 1, 1});
        hf_buffer_deinit(&name);
    }
}

static void long_names_shorten_an_answer_and_keep_its_total(void **state)
{
    (void)state;
    made_run run;
    start_run(&run, 0, 1, NEVER);
    add_long_names(&run, 1000, 3000);

    json_t *top = ask(&run, "top", (hf_setting[]){{"limit", "all"}, {0}});
    size_t rows = json_array_size(json_at(top, "rows"));
    assert_in_range(rows, 100, 999);
    assert_json_count(top, "rest.samples", 1000 - rows);
    json_t *flame = ask(&run, "flame", (hf_setting[]){{0}});
    assert_in_range(json_array_size(json_at(flame, "nodes")), 100, 999);
    assert_json_count(flame, "nodes.0.total", 1000);
    json_decref(flame);
    json_decref(top);
    end_run(&run);
}

static void an_answer_that_cannot_fit_is_refused(void **state)
{
    (void)state;
    made_run run;
    start_run(&run, 0, 1, NEVER);
    add_long_names(&run, 1, HF_MAX_ANSWER_BYTES);

    hf_buffer text = {0};
    assert_error(hf_route_answer(&run.session, "lifetimes", &(hf_settings){0}, &text), HF_ERROR_LIMIT,
                 "at most 2000000");
    hf_buffer_deinit(&text);
    end_run(&run);
}

static void an_exported_page_stays_small_and_counts_what_it_drops(void **state)
{
    (void)state;
    made_run run;
    start_run(&run, 0, 1, NEVER);
    add_long_names(&run, 300, 3000);

    hf_buffer page = {0};
    assert_ok(hf_page_export(&run.session, &page));
    assert_in_range(page.length, 1000000, 10000000);
    assert_non_null(strstr(hf_buffer_text(&page), " further views did not fit in the page."));
    hf_buffer_deinit(&page);
    end_run(&run);
}

static hf_error *ask_every_route(void *context)
{
    static const char *const routes[] = {"files", "overview",  "memory", "top",
                                         "flame", "lifetimes", "diff",   "diff/flame"};
    hf_session session = {.keeps = true};
    hf_buffer text = {0};
    hf_error *error = hf_session_add_source(&session, context);
    for (size_t i = 0; !error && i < HF_COUNT(routes); i++) {
        hf_setting query[] = {{"from", "20us"}};
        hf_settings settings = {query, strstr(routes[i], "diff") ? 1 : 0};
        error = hf_route_answer(&session, routes[i], &settings, &text);
    }
    hf_buffer_deinit(&text);
    hf_session_deinit(&session);
    return error;
}

static void exhausted_memory_is_reported(void **state)
{
    (void)state;
    uint64_t seed = 1;
    made_run run;
    make_at_random(&run, &seed, 3);
    unit_fail_each_allocation(ask_every_route, &run.source);
    end_run(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chart_equals_a_count_at_each_point),
        cmocka_unit_test(only_a_leak_is_said_to_grow),
        cmocka_unit_test(long_names_shorten_an_answer_and_keep_its_total),
        cmocka_unit_test(an_answer_that_cannot_fit_is_refused),
        cmocka_unit_test(an_exported_page_stays_small_and_counts_what_it_drops),
        cmocka_unit_test(exhausted_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
