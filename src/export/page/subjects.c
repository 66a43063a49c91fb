/* What matters enough in a file to be in its exported page. Names and numbers come from the answers, as they do when a
 * reader follows a link. */
#include "analysis/select/moment.h"
#include "analysis/timeline/view.h"
#include "base/units.h"
#include "export/page/answers.h"

enum {
    MARKS = 6,
    FUNCTIONS = 20,
    THREADS = 4,
    SNAPSHOTS = 5,
    HEAP_ROWS = 12,
    NODES_OF_LARGEST = 150,
    NODES_OF_OTHERS = 20,
    NODES_PER_HOLDER = 5, /* one node in this many, the largest, also gets its flame graph */
    EVENTS_AT_FULL_DETAIL = 30000,
    TASKS = 300,
};

static const hf_setting usual_heap = {"heap", NULL};

/* Each of these takes NULL, and gives NULL or 0 for what is not there. */

static const json_t *item(const json_t *object, const char *list, size_t index)
{
    return json_array_get(json_object_get(object, list), index);
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static hf_short_text spell(const char *before, long long number, const char *after)
{
    hf_short_text spelt;
    snprintf(spelt.text, sizeof spelt.text, "%s%lld%s", before, number, after);
    return spelt;
}

static const json_t *live_memory(const json_t *info)
{
    const json_t *census = json_object_get(info, "census");
    return census ? census : json_object_get(info, "allocations");
}

static const char *largest_snapshot(hf_page *page, const json_t *info)
{
    size_t index = 0;
    if (item(info, "snapshots", 0) && !page->error)
        page->error = hf_moment_choose_snapshot(page->session->files.items->source, NULL, NULL, &index);
    return text_of(item(info, "snapshots", index), "moment");
}

static void add_comparisons(hf_page *page, const json_t *info)
{
    if (live_memory(info)) {
        hf_short_text middle = spell("", number_of(live_memory(info), "duration_us") / 2, "us");
        hf_page_add(page, HF_ABOUT_CHANGE, HF_SUBJECT({"from", middle.text}, {"to", "end"}));
        hf_page_add(page, HF_ABOUT_CHANGE, HF_SUBJECT({"from", "peak"}, {"to", "end"}));
        hf_page_leave_out(page, "Allocations can be compared only from half way or the peak to the end.");
    }
    long long half = number_of(json_object_get(info, "cpu"), "duration_us") / 2;
    if (half == 0)
        return;
    hf_short_text halves[] = {spell("..", half, "us"), spell("", half + 1, "us..")};
    hf_page_add(page, HF_ABOUT_CHANGE, HF_SUBJECT({"cpu", "1"}, {"from", halves[0].text}, {"to", halves[1].text}));
    hf_page_leave_out(page, "CPU time can be compared only between the run's two halves.");
}

static void add_largest_rows(hf_page *page, hf_setting selection, hf_setting heap)
{
    const json_t *functions = hf_page_answer(page, "top", HF_SUBJECT(selection, heap));
    const json_t *files = hf_page_answer(page, "top", HF_SUBJECT(selection, heap, {"by", "file"}));
    const char *name;
    for (size_t i = 0; i < FUNCTIONS && (name = text_of(item(functions, "rows", i), "name")); i++)
        hf_page_add(page, HF_ABOUT_FUNCTION, HF_SUBJECT(selection, heap, {"function", name}));
    for (size_t i = 0; i < FUNCTIONS && (name = text_of(item(files, "rows", i), "name")); i++)
        hf_page_add(page, HF_ABOUT_SOURCE, HF_SUBJECT(selection, heap, {"name", name}));
}

static void add_cpu(hf_page *page, const json_t *info)
{
    if (!json_object_get(info, "cpu"))
        return;
    hf_page_add(page, HF_ABOUT_CPU, HF_SUBJECT({"cpu", "1"}));
    const json_t *load = hf_page_answer(page, "cpu/threads", HF_SUBJECT({0}));
    for (size_t i = 0; i < THREADS && item(load, "threads", i); i++) {
        hf_short_text id = spell("", number_of(item(load, "threads", i), "id"), "");
        hf_page_add(page, HF_ABOUT_THREAD, HF_SUBJECT({"thread", id.text}));
    }
    add_largest_rows(page, (hf_setting){"cpu", "1"}, usual_heap);
    hf_page_leave_out(page,
                      "CPU time is here for the whole run, without filters or ranges, with the flame charts of the %d "
                      "busiest threads.",
                      THREADS);
}

static int compare_nodes(const void *left_node, const void *right_node)
{
    const json_t *left = *(const json_t *const *)left_node;
    const json_t *right = *(const json_t *const *)right_node;
    int by_size = HF_COMPARE(number_of(right, "bytes") + number_of(right, "outside_bytes"),
                             number_of(left, "bytes") + number_of(left, "outside_bytes"));
    return by_size ? by_size : HF_COMPARE(number_of(left, "id"), number_of(right, "id"));
}

static void add_largest_nodes(hf_page *page, hf_setting at, hf_setting by, size_t wanted)
{
    const json_t *icicle = hf_page_answer(page, "heap/icicle", HF_SUBJECT(at, by));
    hf_vector(const json_t *) nodes = {0};
    for (size_t i = 0; !page->error && item(icicle, "nodes", i); i++)
        page->error = hf_vector_push(&nodes, item(icicle, "nodes", i));
    hf_vector_sort(&nodes, compare_nodes);
    for (size_t i = 0; i < HF_MIN(nodes.count, wanted); i++) {
        hf_short_text id = spell("", number_of(nodes.items[i], "id"), "");
        hf_page_add(page, HF_ABOUT_NODE, HF_SUBJECT(at, by, {"node", id.text}));
        if (i < wanted / NODES_PER_HOLDER)
            hf_page_add(page, HF_ABOUT_HOLDER, HF_SUBJECT(at, by, {"holder", id.text}));
    }
    hf_vector_deinit(&nodes);
}

/* Deep nodes of the largest can crowd out the owners that the first screen shows. */
static void add_largest_owners(hf_page *page, hf_setting at)
{
    hf_setting by = {"by", "owner"};
    const json_t *top = hf_page_answer(page, "heap/children", HF_SUBJECT(at, by));
    for (size_t i = 0; i < HEAP_ROWS && item(top, "children", i); i++) {
        hf_short_text id = spell("", number_of(item(top, "children", i), "id"), "");
        hf_page_add(page, HF_ABOUT_NODE, HF_SUBJECT(at, by, {"node", id.text}));
    }
}

/* The other tabs link from a function to its blocks by a pattern, that of exactPattern in web/src/format/names.ts. */
static void add_function_blocks(hf_page *page, hf_setting at, const char *name)
{
    hf_buffer pattern = {0};
    hf_buffer_u8(&pattern, '^');
    for (const char *next = name; *next; next++)
        hf_buffer_printf(&pattern, "%s%c", strchr("\\^$.*+?()[]{}|", *next) ? "\\" : "", *next);
    hf_buffer_u8(&pattern, '$');

    const char *text = hf_buffer_text(&pattern);
    if (!page->error)
        page->error = hf_buffer_error(&pattern);
    hf_page_add(page, HF_ABOUT_ROW, HF_SUBJECT(at, {"pattern", text}));
    hf_buffer_deinit(&pattern);
}

static void add_snapshot(hf_page *page, const char *moment, bool is_largest)
{
    static const char *const groupings[] = {"site", "type"};
    hf_setting at = {"at", moment};
    hf_page_add(page, HF_ABOUT_SNAPSHOT | (is_largest ? HF_ABOUT_LARGEST : 0), HF_SUBJECT(at));
    for (size_t by = 0; by < HF_COUNT(groupings); by++) {
        const json_t *table = hf_page_answer(page, "heap", HF_SUBJECT(at, {"by", groupings[by]}));
        for (size_t i = 0; i < HEAP_ROWS; i++) {
            const char *selector = text_of(item(table, "rows", i), "selector");
            if (selector)
                hf_page_add(page, HF_ABOUT_ROW, HF_SUBJECT(at, {"pattern", selector}));
            const char *function = text_of(item(table, "rows", i), "function");
            if (function && *function)
                add_function_blocks(page, at, function);
        }
    }
    size_t wanted = is_largest ? NODES_OF_LARGEST : NODES_OF_OTHERS;
    add_largest_nodes(page, at, (hf_setting){"by", "root"}, wanted);
    add_largest_nodes(page, at, (hf_setting){"by", "owner"}, wanted);
    if (is_largest)
        add_largest_owners(page, at);
}

static void add_snapshots(hf_page *page, const json_t *info)
{
    size_t count = json_array_size(json_object_get(info, "snapshots"));
    if (count == 0)
        return;
    if (count > 1)
        hf_page_add(page, HF_ABOUT_GROWTH,
                    HF_SUBJECT({"from", text_of(item(info, "snapshots", 0), "moment")},
                               {"to", text_of(item(info, "snapshots", count - 1), "moment")}));
    const char *largest = largest_snapshot(page, info);
    add_snapshot(page, largest, true);

    size_t spread = HF_MIN(count, SNAPSHOTS);
    for (size_t i = 0; spread > 1 && i < spread; i++) {
        const char *moment = text_of(item(info, "snapshots", (count - 1) * (spread - 1 - i) / (spread - 1)), "moment");
        if (moment != largest)
            add_snapshot(page, moment, false);
    }
    if (count > SNAPSHOTS)
        hf_page_leave_out(page, "Of %zu snapshots, the largest and %d evenly spread ones are here.", count, SNAPSHOTS);
    hf_page_leave_out(page,
                      "Details of each tree are here for %d nodes of the largest snapshot and %d of another, "
                      "and holders for the %d largest sites and types. Only the first and last snapshots can be "
                      "compared.",
                      NODES_OF_LARGEST, NODES_OF_OTHERS, HEAP_ROWS);
}

static void add_allocations(hf_page *page, const json_t *info)
{
    if (json_object_get(info, "allocated")) {
        hf_page_add(page, HF_ABOUT_MOMENT, HF_SUBJECT({"at", NULL}));
        add_largest_rows(page, (hf_setting){"at", NULL}, usual_heap);
    }
    if (!live_memory(info))
        return;

    /* NULL is the whole run, and adds nothing when it comes again. */
    const char *moments[] = {NULL, "peak", "end", largest_snapshot(page, info)};
    for (size_t i = 0; i < HF_COUNT(moments); i++)
        hf_page_add(page, HF_ABOUT_MOMENT, HF_SUBJECT({"at", moments[i]}));
    for (size_t i = 0; i < HF_COUNT(moments); i++)
        add_largest_rows(page, (hf_setting){"at", moments[i]}, usual_heap);

    /* The Overview offers the holders of what the samples have at the peak, which may be garbage. */
    const json_t *live = hf_page_answer(page, "top", HF_SUBJECT({"at", "peak"}));
    for (size_t i = 0; moments[3] && i < HEAP_ROWS && item(live, "rows", i); i++)
        add_function_blocks(page, (hf_setting){"at", moments[3]}, text_of(item(live, "rows", i), "name"));
    const json_t *chart = hf_page_answer(page, "memory", HF_SUBJECT({0}));
    for (size_t i = 0; item(chart, "sites", i); i++)
        hf_page_add(page, HF_ABOUT_FUNCTION,
                    HF_SUBJECT({"at", "peak"}, {"function", text_of(item(chart, "sites", i), "name")}));
    for (size_t i = 0; i < MARKS; i++) {
        hf_page_add(page, HF_ABOUT_MARK, HF_SUBJECT({"at", text_of(item(info, "snapshots", i), "moment")}));
        hf_page_add(page, HF_ABOUT_MARK, HF_SUBJECT({"at", text_of(item(info, "marks", i), "moment")}));
    }
    hf_page_leave_out(page,
                      "Allocations are here for the whole run, the peak, the end, the largest snapshot and the first "
                      "%d marks and snapshots, without filters or source text. Tables keep their 100 largest rows, "
                      "flame graphs at most 1,000 nodes, and the %d largest functions their callers and callees.",
                      MARKS, FUNCTIONS);
}

static void add_native(hf_page *page, const json_t *info)
{
    static const char *const moments[] = {NULL, "peak", "end"};
    hf_setting heap = {"heap", "native"};
    if (!json_object_get(info, "native"))
        return;
    hf_page_add(page, HF_ABOUT_NATIVE, HF_SUBJECT(heap));
    for (size_t i = 0; i < HF_COUNT(moments); i++) {
        hf_page_add(page, HF_ABOUT_MOMENT, HF_SUBJECT({"at", moments[i]}, heap));
        add_largest_rows(page, (hf_setting){"at", moments[i]}, heap);
    }
    hf_page_leave_out(page, "C's memory is here for the whole run, its peak and the end, and cannot be compared.");
}

static void add_task(hf_page *page, long long task)
{
    hf_short_text number = spell("", task, "");
    hf_page_add(page, HF_ABOUT_TASK, HF_SUBJECT({"task", number.text}));
}

static void add_timeline(hf_page *page, const json_t *info)
{
    static const char *const states[] = {"failed", "unresolved", "labelled"};
    const json_t *totals = json_object_get(info, "timeline");
    if (!totals)
        return;
    bool is_short = number_of(totals, "events") <= EVENTS_AT_FULL_DETAIL;
    hf_page_add(page, HF_ABOUT_TIMELINE, HF_SUBJECT({"limit", is_short ? "all" : "4000"}));
    for (size_t state = 0; state < HF_COUNT(states); state++) {
        const json_t *list =
            hf_page_answer(page, "timeline/tasks", HF_SUBJECT({"state", states[state]}, {"order", "duration"}));
        for (size_t i = 0; item(list, "tasks", i); i++)
            add_task(page, number_of(item(list, "tasks", i), "task"));
    }
    long long task_count =
        number_of(hf_page_answer(page, "timeline/tasks", HF_SUBJECT({"order", "duration"})), "count");
    for (long long task = 0; task < HF_MIN(task_count, TASKS); task++)
        add_task(page, task);

    long long cell = number_of(hf_page_answer(page, "timeline/view", HF_SUBJECT({0})), "cell_ns");
    hf_page_leave_out(page,
                      "The timeline is one picture of the whole run, in which things under %s apart are grouped "
                      "however far you zoom, with its first %d rows and %d counters. It has no search and no figures "
                      "for a range. The first %d tasks, and the 100 longest of each list, have the "
                      "last 20 steps of their chains of waits.",
                      hf_format_duration((uint64_t)cell).text, HF_MAX_VIEW_ROWS, HF_DEFAULT_VIEW_COUNTERS, TASKS);
}

hf_page_section *const hf_page_sections[] = {add_comparisons, add_cpu,      add_snapshots, add_allocations,
                                             add_native,      add_timeline, NULL};
