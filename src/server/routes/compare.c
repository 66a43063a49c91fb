#include "query/flames.h"
#include "query/route.h"
#include "query/selection.h"
#include "render/sampled.h"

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

static const hf_route compare_routes[] = {
    {"diff", "by " SIDES, answer_diff, 200, 2000},
    {"diff/flame", HF_FLAME_PARAMETERS " " SIDES, answer_diff_flame, HF_FLAME_DEFAULT_NODES, HF_FLAME_MAX_NODES},
    {0},
};

const hf_route_group hf_route_group_compare = {compare_routes};
