#include "render/heap/json_parts.h"
#include "render/heap/owners.h"
#include "render/heap/reports.h"
#include "render/shares.h"

/* Only the numbers of one dominator tree mean something to the other answers. */
static bool has_nodes(const hf_paths *paths)
{
    return paths->follows_dominators && !paths->files.is_sum;
}

static json_t *steps_json(const hf_paths *paths, const hf_path *path)
{
    json_t *list = json_array();
    for (const hf_step *step = path->steps; step < path->steps + path->step_count; step++) {
        json_t *object = json_pack("{s:o}", "name", hf_json_name(step->type));
        if (has_nodes(paths))
            object = hf_json_set(object, "id", json_integer(step->group));
        list = hf_json_append(list, hf_heap_json_members(object, step));
    }
    return list;
}

static json_t *path_json(const hf_paths *paths, const hf_path *path)
{
    json_t *sharers = json_array();
    for (uint32_t index = 0; index < path->sharer_count; index++)
        sharers = hf_json_append(sharers, hf_heap_json_root(json_object(), path->sharers[index]));
    double percent = hf_percent(hf_amount_weight(path->amount), hf_amount_weight(paths->paths.total.amount));

    json_t *object = hf_json_set(hf_heap_json_amount(json_object(), "", path->amount), "percent", json_real(percent));
    object = hf_json_set(object, "root", hf_heap_json_root(json_object(), path->root));
    object = hf_json_set(object, "steps", steps_json(paths, path));
    object = hf_json_set(object, "merged_paths", hf_heap_json_count(path->merged_count));
    object = hf_json_set(object, "also_held_by", sharers);
    object = hf_json_set(object, "more_roots", json_boolean(path->has_more_sharers));
    if (paths->files.is_sum)
        return hf_heap_json_spread(hf_json_set(object, "partly_shared", json_boolean(path->is_partly_shared)),
                                   &path->spread);
    return has_nodes(paths) ? hf_json_set(object, "node", json_integer(path->last_group)) : object;
}

json_t *hf_paths_json(const hf_paths *paths)
{
    json_t *list = json_array();
    for (size_t index = 0; index < paths->paths.rows.count; index++)
        list = hf_json_append(list, path_json(paths, &paths->paths.rows.items[index]));

    json_t *object = hf_json_set(hf_heap_json_files(&paths->files), "pattern", hf_json_name(paths->selector));
    object = hf_json_set(object, "matched", json_string(hf_match_kind_names[paths->matched]));
    if (paths->is_unknown)
        object = hf_json_set(
            object, "unknown",
            json_pack("{s:o}", "suggestion", paths->suggestion ? hf_json_name(paths->suggestion) : json_null()));
    object = hf_json_set(object, "exact", json_boolean(!paths->is_estimated));
    object = hf_json_set(object, "outside_estimated", json_boolean(paths->outside.is_estimate));
    object = hf_heap_json_amount(object, "total_", paths->paths.total.amount);
    object = hf_json_set(object, "error_bytes", hf_json_rounded(paths->error));
    if (paths->owner != 0)
        object = hf_json_set(object, "owner", hf_owner_json(paths->files.heap, paths->owner));
    object = hf_json_set(object, "paths", list);
    return hf_json_set(object, "rest", hf_heap_json_rest(paths->paths.rest_rows, paths->paths.rest.amount));
}
