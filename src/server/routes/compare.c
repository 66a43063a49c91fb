#include "render/sampled.h"
#include "server/flames.h"
#include "server/sampled_summary.h"
#include "server/selection.h"

#define SIDES "new-file from to cpu " HF_FILTER_SETTINGS

enum {
    OLD,
    NEW,
    SIDE_COUNT
};

typedef hf_error *comparison(const hf_request *request, hf_selection *sides, json_t **object_out);

static hf_error *with_sides(comparison *compare, const hf_request *request, json_t **object_out)
{
    const hf_settings *settings = request->settings;
    const char *key = hf_settings_get(settings, "cpu") ? "during" : "at";
    hf_selection sides[SIDE_COUNT] = {0};
    hf_error *error =
        hf_selection_open(request->file, settings, (hf_setting){key, hf_settings_get(settings, "from")}, &sides[OLD]);
    if (!error)
        error = hf_selection_open(request->new_file, settings, (hf_setting){key, hf_settings_get(settings, "to")},
                                  &sides[NEW]);
    if (!error)
        error = compare(request, sides, object_out);
    hf_selection_close(&sides[OLD]);
    hf_selection_close(&sides[NEW]);
    return error;
}

static hf_error *compare_tables(const hf_request *request, hf_selection *sides, json_t **object_out)
{
    hf_flat_query query;
    HF_TRY(hf_flat_query_parse(request->settings, &query));

    hf_sampled_diff diff = {0};
    hf_error *error = hf_sampled_diff_compute((hf_diff_side){sides[OLD].samples, &sides[OLD].filter},
                                              (hf_diff_side){sides[NEW].samples, &sides[NEW].filter}, &query, &diff);
    if (!error)
        *object_out = hf_sampled_diff_json(&diff);
    hf_sampled_diff_deinit(&diff);
    return error;
}

static hf_error *compare_trees(const hf_request *request, hf_selection *sides, json_t **object_out)
{
    hf_weighted_stacks weighted[SIDE_COUNT] = {0};
    hf_error *error = NULL;
    for (size_t side = 0; !error && side < SIDE_COUNT; side++)
        error = hf_samples_weigh(sides[side].samples, &sides[side].filter, HF_WHOLE_STACKS, &weighted[side]);
    if (!error)
        error = hf_answer_flame(request, weighted, SIDE_COUNT, object_out);
    hf_weighted_stacks_deinit(&weighted[OLD]);
    hf_weighted_stacks_deinit(&weighted[NEW]);
    return error;
}

static hf_error *answer_diff(const hf_request *request, json_t **object_out)
{
    return with_sides(compare_tables, request, object_out);
}

static hf_error *answer_diff_flame(const hf_request *request, json_t **object_out)
{
    return with_sides(compare_trees, request, object_out);
}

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

static hf_error *summarise_comparisons(hf_page_summary *summary, hf_viewed_file *file)
{
    const json_t *info;
    char from[32];
    char to[32];
    HF_TRY(hf_page_summary_info(summary, &info));
    if (file->source->profile.contents & HF_HAS_ALLOCATIONS) {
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

static const hf_route compare_routes[] = {
    {"diff", "by " SIDES, answer_diff, 200, 2000},
    {"diff/flame", HF_FLAME_PARAMETERS " " SIDES, answer_diff_flame, HF_FLAME_DEFAULT_NODES, HF_FLAME_MAX_NODES},
    {0},
};

const hf_route_group hf_route_group_compare = {compare_routes, summarise_comparisons};
