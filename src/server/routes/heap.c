#include "analysis/heap/origins.h"
#include "render/heap/answers.h"
#include "render/heap/diff.h"
#include "server/flames.h"
#include "server/parts.h"
#include "server/summary.h"

#define SNAPSHOT "at process"
#define TABLE "by focus ignore hide size cells depth"

enum {
    SUMMARISED_SNAPSHOTS = 5,
    NODES_OF_LARGEST = 150,
    NODES_OF_OTHERS = 20,
    STACKS_PER_NODES = 5, /* one node in this many, the largest, also gets its flame graph */
    SUMMARISED_NAMES = 12,
};

static hf_error *ask_heap(hf_heap_answer *answer, const hf_request *request, json_t **object_out)
{
    hf_heap *heap;
    HF_TRY(hf_viewed_heap(request->file, request->settings, &heap));
    return answer(heap, request->settings, object_out);
}

static hf_error *answer_table(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_table, request, object_out);
}

static hf_error *answer_children(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_children, request, object_out);
}

static hf_error *answer_icicle(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_icicle, request, object_out);
}

static hf_error *answer_selection(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_selection, request, object_out);
}

static hf_error *answer_why(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_why, request, object_out);
}

static hf_error *answer_holders(const hf_request *request, json_t **object_out)
{
    return ask_heap(hf_heap_answer_holders, request, object_out);
}

static hf_error *answer_flame(const hf_request *request, json_t **object_out)
{
    hf_heap *heap;
    HF_TRY(hf_viewed_heap(request->file, request->settings, &heap));

    hf_weighted_stacks weighted = {0};
    hf_error *error = hf_heap_weigh(heap, request->settings, "holder", &weighted);
    if (!error)
        error = hf_answer_flame(request, &weighted, 1, object_out);
    hf_weighted_stacks_deinit(&weighted);
    return error;
}

static hf_error *compare_snapshots(const hf_request *request, hf_heap_diff *diff)
{
    hf_snapshot_ref sides[] = {{request->file->source}, {request->new_file->source}};
    HF_TRY(hf_snapshot_choose(sides[0].source, request->settings, "from", &sides[0].index));
    HF_TRY(hf_snapshot_choose(sides[1].source, request->settings, "to", &sides[1].index));
    if (!hf_settings_get(request->settings, "series"))
        return hf_heap_diff_compute(sides, HF_COUNT(sides), request->settings, diff);
    if (request->file != request->new_file || sides[0].index >= sides[1].index)
        return hf_error_create(HF_ERROR_USAGE,
                               "a series runs from an earlier snapshot to a later one of the same file");
    return hf_heap_diff_series(sides[0].source, sides[0].index, sides[1].index, request->settings, diff);
}

static hf_error *answer_diff(const hf_request *request, json_t **object_out)
{
    hf_heap_diff diff = {0};
    hf_error *error = compare_snapshots(request, &diff);
    if (!error)
        *object_out = hf_heap_diff_json(&diff);
    hf_heap_diff_deinit(&diff);
    return error;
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

static hf_error *summarise_heaps(hf_page_summary *summary, hf_viewed_file *file)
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

static const hf_route heap_routes[] = {
    {"heap", TABLE " " SNAPSHOT, answer_table, 200, 2000},
    {"heap/children", "node offset " SNAPSHOT, answer_children, 50, 2000},
    {"heap/icicle", "node " SNAPSHOT, answer_icicle, 1000, 5000},
    {"heap/selection", "node " SNAPSHOT, answer_selection, 10, 200},
    {"heap/why", "pattern " SNAPSHOT, answer_why, 10, 200},
    {"heap/holders", "pattern " SNAPSHOT, answer_holders, 10, 200},
    {"heap/flame", "holder " HF_FLAME_PARAMETERS " " SNAPSHOT, answer_flame, HF_FLAME_DEFAULT_NODES,
     HF_FLAME_MAX_NODES},
    {"heap/diff", "new-file from to series process " TABLE, answer_diff, 200, 2000},
    {0},
};

const hf_route_group hf_route_group_heap = {heap_routes, summarise_heaps};
