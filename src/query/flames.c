#include "query/flames.h"

#include "render/viewer/charts.h"

/* About a pixel of a wide screen. */
#define LEAST_PERCENT 0.05

static hf_error *load_paths(hf_session_file *file, const void *context, hf_call_paths *paths)
{
    (void)file;
    (void)context;
    *paths = (hf_call_paths){0};
    return NULL;
}

HF_DEFINE_PART(paths_part, hf_call_paths, load_paths, hf_call_paths_deinit)

static hf_error *parse_query(const hf_request *request, const hf_call_paths *paths, hf_tree_query *query)
{
    static const char *const directions[] = {"callees", "callers", NULL};
    unsigned direction = 0;
    size_t node = 0;
    size_t opposite = 0;
    HF_TRY(hf_settings_choice(request->settings, "direction", directions, &direction));
    HF_TRY(hf_settings_count(request->settings, "node", &node));
    HF_TRY(hf_settings_count(request->settings, "opposite", &opposite));
    *query = (hf_tree_query){.callers = direction == 1,
                             .root = hf_settings_get(request->settings, "function"),
                             .limit = request->limit,
                             .depth = SIZE_MAX,
                             .min_percent = LEAST_PERCENT};
    HF_TRY(hf_call_paths_spell(paths, opposite, &query->opposite));
    return hf_call_paths_spell(paths, node, &query->path);
}

hf_error *hf_answer_flame(const hf_request *request, const hf_weighted_stacks *sides, size_t side_count,
                          json_t **object_out)
{
    /* The first file keeps them for all, so that a node's id stays good when the page turns to another file. */
    hf_call_paths *paths;
    HF_TRY(paths_part(request->session->files.items, HF_NO_KEY, NULL, &paths));

    hf_tree_query query = {0};
    hf_flame flame = {0};
    hf_error *error = parse_query(request, paths, &query);
    if (!error)
        error = hf_flame_compute(sides, side_count, &query, hf_settings_get(request->settings, "search"), &flame);
    if (!error)
        *object_out = hf_flame_json(&flame, paths);
    hf_flame_deinit(&flame);
    hf_tree_query_deinit(&query);
    return error;
}
