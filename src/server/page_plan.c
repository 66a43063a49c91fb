/* Which answers an exported page holds. */
#include "analysis/heap/table.h"
#include "base/units.h"
#include "query/timeline.h"
#include "server/sampled_summary.h"

enum {
    SUMMARISED_MOMENTS = 6,
    SUMMARISED_SNAPSHOTS = 5,
    NODES_OF_LARGEST = 150,
    NODES_OF_OTHERS = 20,
    STACKS_PER_NODES = 5,
    SUMMARISED_NAMES = 12,
    SUMMARISED_THREADS = 4,
    DEFAULT_COUNTERS = 4,
    WHOLLY_EXPORTED_EVENTS = 30000,
    EXPORTED_TASKS = 300,
};

/* `cpu` may be NULL. */
static hf_error *summarise_pair(hf_page_summary *summary, const char *cpu, const char *from, const char *to)
{
    const hf_setting kind = {"cpu", cpu};
    const hf_setting old_side = {"from", from};
    const hf_setting new_side = {"to", to};
    for (hf_grouping by = HF_BY_FUNCTION; hf_grouping_names[by]; by++)
        HF_TRY(HF_SUMMARISE(summary, "diff", NULL, kind, old_side, new_side, {"by", hf_grouping_setting(by)},
                            {"limit", "50"}));
    HF_TRY(HF_SUMMARISE(summary, "diff/flame", NULL, kind, old_side, new_side, {"limit", "600"}));
    return HF_SUMMARISE(summary, "diff/flame", NULL, kind, old_side, new_side, {"direction", "callers"},
                        {"limit", "600"});
}

static long long half_way_us(const json_t *info, const char *kind)
{
    return json_integer_value(json_object_get(json_object_get(info, kind), "duration_us")) / 2;
}

static hf_error *summarise_comparisons(hf_page_summary *summary, hf_session_file *file)
{
    const json_t *info;
    char from[32];
    char to[32];
    HF_TRY(hf_page_summary_info(summary, &info));
    if (file->source->profile.contents & HF_HAS_MEMORY) {
        const char *kind = file->source->profile.contents & HF_HAS_CENSUS ? "census" : "allocations";
        snprintf(from, sizeof from, "%lldus", half_way_us(info, kind));
        HF_TRY(summarise_pair(summary, NULL, from, "end"));
        HF_TRY(summarise_pair(summary, NULL, "peak", "end"));
        HF_TRY(hf_page_summary_leave_out(summary,
                                         "Allocations can be compared only from half way or the peak to the end."));
    }
    if (half_way_us(info, "cpu") == 0)
        return NULL;

    snprintf(from, sizeof from, "..%lldus", half_way_us(info, "cpu"));
    snprintf(to, sizeof to, "%lldus..", half_way_us(info, "cpu") + 1);
    HF_TRY(summarise_pair(summary, "1", from, to));
    return hf_page_summary_leave_out(summary, "CPU time can be compared only between the run's two halves.");
}

static hf_error *summarise_threads(hf_page_summary *summary)
{
    const json_t *load;
    HF_TRY(HF_SUMMARISE(summary, "cpu/threads", &load, {"points", "1000"}));
    HF_TRY(HF_SUMMARISE(summary, "cpu/chart", NULL, {0}));

    const json_t *threads = json_object_get(load, "threads");
    for (size_t i = 0; i < HF_MIN(json_array_size(threads), SUMMARISED_THREADS); i++) {
        char id[24];
        snprintf(id, sizeof id, "%llu",
                 (unsigned long long)json_integer_value(json_object_get(json_array_get(threads, i), "id")));
        HF_TRY(HF_SUMMARISE(summary, "cpu/chart", NULL, {"thread", id}, {"limit", "2000"}));
    }
    return NULL;
}

static hf_error *summarise_cpu(hf_page_summary *summary, hf_session_file *file)
{
    static const hf_setting cpu = {"cpu", "1"};
    if (!(file->source->profile.contents & HF_HAS_CPU))
        return NULL;

    HF_TRY(hf_summarise_selection(summary, cpu, "2000"));
    HF_TRY(summarise_threads(summary));
    HF_TRY(hf_summarise_largest_rows(summary, cpu));
    return hf_page_summary_leave_out(summary,
                                     "CPU time is here for the whole run, without filters or ranges, with the flame "
                                     "charts of the %d busiest threads.",
                                     SUMMARISED_THREADS);
}

static hf_error *summarise_files(hf_page_summary *summary, hf_session_file *file)
{
    (void)file;
    HF_TRY(HF_SUMMARISE(summary, "files", NULL, {0}));
    return HF_SUMMARISE(summary, "overview", NULL, {0});
}

static hf_error *summarise_node(hf_page_summary *summary, const char *at, json_int_t id, bool with_stacks)
{
    char number[24];
    snprintf(number, sizeof number, "%lld", (long long)id);
    const char *node = id ? number : NULL;
    HF_TRY(HF_SUMMARISE(summary, "heap/children", NULL, {"at", at}, {"node", node}, {"limit", "25"}));
    HF_TRY(HF_SUMMARISE(summary, "heap/selection", NULL, {"at", at}, {"node", node}, {"limit", "3"}));
    if (!with_stacks)
        return NULL;

    const char *limit = id ? "80" : "500";
    HF_TRY(HF_SUMMARISE(summary, "heap/flame", NULL, {"at", at}, {"holder", node}, {"limit", limit}));
    return HF_SUMMARISE(summary, "heap/flame", NULL, {"at", at}, {"holder", node}, {"direction", "callers"},
                        {"limit", limit});
}

typedef struct {
    json_int_t id;
    json_int_t bytes;
} weighed_node;

static int compare_nodes(const void *left_node, const void *right_node)
{
    const weighed_node *left = left_node;
    const weighed_node *right = right_node;
    return left->bytes != right->bytes ? HF_COMPARE(right->bytes, left->bytes) : HF_COMPARE(left->id, right->id);
}

static hf_error *summarise_largest_nodes(hf_page_summary *summary, const char *at, size_t wanted)
{
    const json_t *icicle;
    HF_TRY(
        HF_SUMMARISE(summary, "heap/icicle", &icicle, {"at", at}, {"limit", wanted > NODES_OF_OTHERS ? "600" : "200"}));
    const json_t *listed = json_object_get(icicle, "nodes");
    size_t count = json_array_size(listed);
    weighed_node *nodes = hf_array_new(weighed_node, count);
    if (!nodes)
        return &hf_out_of_memory;

    for (size_t i = 0; i < count; i++) {
        const json_t *node = json_array_get(listed, i);
        nodes[i].id = json_integer_value(json_object_get(node, "id"));
        nodes[i].bytes = json_integer_value(json_object_get(node, "bytes")) +
                         json_integer_value(json_object_get(node, "outside_bytes"));
    }
    hf_sort(nodes, count, sizeof *nodes, compare_nodes);
    hf_error *error = NULL;
    for (size_t i = 0; !error && i < HF_MIN(count, wanted); i++)
        error = summarise_node(summary, at, nodes[i].id, i < wanted / STACKS_PER_NODES);
    hf_free(nodes);
    return error;
}

/* The pattern is spelt as the page spells it. */
static hf_error *summarise_name(hf_page_summary *summary, const char *at, const char *name)
{
    hf_buffer pattern = {0};
    hf_buffer_u8(&pattern, '^');
    for (const char *next = name; *next; next++)
        hf_buffer_printf(&pattern, "%s%c", strchr("\\^$.*+?()[]{}|", *next) ? "\\" : "", *next);
    hf_buffer_u8(&pattern, '$');

    const char *text = hf_buffer_text(&pattern);
    hf_error *error = hf_buffer_error(&pattern);
    if (!error)
        error = HF_SUMMARISE(summary, "heap/holders", NULL, {"at", at}, {"pattern", text}, {"limit", "5"});
    if (!error)
        error = HF_SUMMARISE(summary, "heap/why", NULL, {"at", at}, {"pattern", text}, {"limit", "5"});
    hf_buffer_deinit(&pattern);
    return error;
}

/* Whether the snapshot can be grouped so: only some say which blocks are mutable cells. */
static hf_error *has_grouping(hf_page_summary *summary, const char *at, hf_heap_grouping by, bool *has_out)
{
    const json_t *by_root;
    HF_TRY(HF_SUMMARISE(summary, "heap", &by_root, {"at", at}, {"limit", "50"}));
    *has_out = strcmp(hf_heap_grouping_names[by], "ref") != 0 || json_is_true(json_object_get(by_root, "has_cells"));
    return NULL;
}

static hf_error *summarise_snapshot(hf_page_summary *summary, const char *at, size_t nodes)
{
    for (hf_heap_grouping by = HF_HEAP_BY_ROOT; hf_heap_grouping_names[by]; by++) {
        bool possible;
        HF_TRY(has_grouping(summary, at, by, &possible));
        if (!possible)
            continue;

        const json_t *table;
        const char *grouping = by == HF_HEAP_BY_ROOT ? NULL : hf_heap_grouping_names[by];
        HF_TRY(HF_SUMMARISE(summary, "heap", &table, {"at", at}, {"by", grouping}, {"limit", "50"}));
        for (size_t i = 0; (by == HF_HEAP_BY_SITE || by == HF_HEAP_BY_TYPE) && i < SUMMARISED_NAMES; i++) {
            const char *name = hf_answer_text(table, "rows", i, by == HF_HEAP_BY_SITE ? "function" : "name");
            if (name && *name)
                HF_TRY(summarise_name(summary, at, name));
        }
    }
    return summarise_largest_nodes(summary, at, nodes);
}

static hf_error *summarise_growth(hf_page_summary *summary, const char *from, const char *to)
{
    for (hf_heap_grouping by = HF_HEAP_BY_ROOT; hf_heap_grouping_names[by]; by++) {
        const char *grouping = by == HF_HEAP_BY_ROOT ? NULL : hf_heap_grouping_names[by];
        bool possible;
        HF_TRY(has_grouping(summary, to, by, &possible));
        if (possible)
            HF_TRY(HF_SUMMARISE(summary, "heap/diff", NULL, {"from", from}, {"to", to}, {"by", grouping},
                                {"limit", "50"}));
    }
    return NULL;
}

static hf_error *summarise_heaps(hf_page_summary *summary, hf_session_file *file)
{
    size_t count = file->source->profile.snapshots.count;
    if (count == 0)
        return NULL;

    const json_t *info;
    size_t largest;
    HF_TRY(hf_page_summary_info(summary, &info));
    HF_TRY(hf_snapshot_choose(file->source, &(hf_settings){0}, "at", &largest));
    if (count > 1)
        HF_TRY(summarise_growth(summary, hf_answer_text(info, "snapshots", 0, "moment"),
                                hf_answer_text(info, "snapshots", count - 1, "moment")));
    HF_TRY(summarise_snapshot(summary, hf_answer_text(info, "snapshots", largest, "moment"), NODES_OF_LARGEST));

    size_t spread = HF_MIN(count, SUMMARISED_SNAPSHOTS);
    for (size_t i = 0; spread > 1 && i < spread; i++) {
        size_t index = (count - 1) * (spread - 1 - i) / (spread - 1);
        if (index != largest)
            HF_TRY(summarise_snapshot(summary, hf_answer_text(info, "snapshots", index, "moment"), NODES_OF_OTHERS));
    }
    if (count > SUMMARISED_SNAPSHOTS)
        HF_TRY(hf_page_summary_leave_out(summary, "Of %zu snapshots, the largest and %d evenly spread ones are here.",
                                         count, SUMMARISED_SNAPSHOTS));
    return hf_page_summary_leave_out(
        summary,
        "Details of the dominator tree are here for %d nodes of the largest snapshot and "
        "%d of another, and holders for the %d largest sites and types. Only the first and "
        "last snapshots can be compared.",
        NODES_OF_LARGEST, NODES_OF_OTHERS, SUMMARISED_NAMES);
}

/* `at` may be NULL. */
static hf_error *summarise_moment(hf_page_summary *summary, const char *at, const char *flame_nodes)
{
    HF_TRY(hf_summarise_selection(summary, (hf_setting){"at", at}, flame_nodes));
    for (hf_grouping by = HF_BY_FUNCTION; hf_grouping_names[by]; by++)
        HF_TRY(HF_SUMMARISE(summary, "lifetimes", NULL, {"at", at}, {"by", hf_grouping_setting(by)}, {"limit", "50"}));
    return NULL;
}

static hf_error *summarise_allocations(hf_page_summary *summary, hf_session_file *file)
{
    const hf_profile *profile = &file->source->profile;
    if (!(profile->contents & HF_HAS_MEMORY))
        return NULL;

    const json_t *info;
    size_t largest = 0;
    HF_TRY(hf_page_summary_info(summary, &info));
    if (profile->snapshots.count > 0)
        HF_TRY(hf_snapshot_choose(file->source, &(hf_settings){0}, "at", &largest));

    /* Without a snapshot the last is NULL again, which adds nothing. */
    const char *main_moments[] = {NULL, "peak", "end", hf_answer_text(info, "snapshots", largest, "moment")};
    HF_TRY(HF_SUMMARISE(summary, "memory", NULL, {"points", "3000"}));
    for (size_t i = 0; i < HF_COUNT(main_moments); i++)
        HF_TRY(summarise_moment(summary, main_moments[i], "1000"));
    for (size_t i = 0; i < HF_COUNT(main_moments); i++)
        HF_TRY(hf_summarise_largest_rows(summary, (hf_setting){"at", main_moments[i]}));

    const char *at;
    for (size_t i = 0; i < SUMMARISED_MOMENTS; i++) {
        if ((at = hf_answer_text(info, "snapshots", i, "moment")))
            HF_TRY(summarise_moment(summary, at, "300"));
        if ((at = hf_answer_text(info, "marks", i, "moment")))
            HF_TRY(summarise_moment(summary, at, "300"));
    }
    return hf_page_summary_leave_out(
        summary,
        "Allocations are here for the whole run, the peak, the end, the largest snapshot and the first %d marks and "
        "snapshots, without "
        "filters or source text. Tables keep their 100 largest rows, flame graphs at most 1,000 nodes, and the %d "
        "largest functions their callers and callees.",
        SUMMARISED_MOMENTS, HF_SUMMARISED_ROWS);
}

static hf_error *summarise_task(hf_page_summary *summary, json_int_t task)
{
    char number[24];
    snprintf(number, sizeof number, "%lld", (long long)task);
    return HF_SUMMARISE(summary, "timeline/task", NULL, {"task", number}, {"limit", "20"});
}

static hf_error *summarise_state(hf_page_summary *summary, const char *state)
{
    const json_t *answer;
    HF_TRY(HF_SUMMARISE(summary, "timeline/tasks", &answer, {"state", state}));
    const json_t *tasks = json_object_get(answer, "tasks");
    for (size_t index = 0; index < json_array_size(tasks); index++)
        HF_TRY(summarise_task(summary, json_integer_value(json_object_get(json_array_get(tasks, index), "task"))));
    return NULL;
}

static hf_error *summarise_timeline(hf_page_summary *summary, hf_session_file *file)
{
    if (!(file->source->profile.contents & HF_HAS_TIMELINE))
        return NULL;

    const hf_timeline *timeline;
    const json_t *view;
    HF_TRY(hf_session_timeline(file, &timeline));
    HF_TRY(HF_SUMMARISE(summary, "timeline", NULL, {0}));
    HF_TRY(HF_SUMMARISE(summary, "timeline/view", &view,
                        {"limit", timeline->totals.events <= WHOLLY_EXPORTED_EVENTS ? "all" : "4000"}));
    uint64_t cell = (uint64_t)json_integer_value(json_object_get(view, "cell_ns"));
    HF_TRY(summarise_state(summary, "failed"));
    HF_TRY(summarise_state(summary, "unresolved"));
    for (size_t task = 0; task < HF_MIN(timeline->lines.count, (size_t)EXPORTED_TASKS); task++)
        HF_TRY(summarise_task(summary, (json_int_t)task));
    return hf_page_summary_leave_out(
        summary,
        "The timeline is one picture of the whole run, in which things under %s apart are grouped however far you "
        "zoom, with its first %d rows and %d counters. It has no search and no figures for a range. The first %d "
        "tasks, and the first 100 failed and never resolved ones, have the last 20 steps of their chains of waits.",
        hf_format_duration(cell).text, HF_MAX_VIEW_ROWS, DEFAULT_COUNTERS, EXPORTED_TASKS);
}

hf_page_section *const hf_page_sections[] = {
    summarise_comparisons, summarise_cpu, summarise_files, summarise_heaps, summarise_allocations,
    summarise_timeline,    NULL};
