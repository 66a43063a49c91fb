#include "analysis/heap/paths.h"
#include "render/heap/answers.h"
#include "render/heap/json_parts.h"
#include "render/heap/words.h"

/* Only the dominator tree's numbers mean something to the other answers. */
static bool has_nodes(const hf_paths *paths)
{
    return paths->tree == &paths->heap->dominators;
}

static json_t *steps_json(const hf_paths *paths, const hf_steps *steps)
{
    json_t *list = json_array();
    for (uint32_t index = 1; index < steps->count; index++) {
        const hf_group *group = &paths->tree->groups.items[steps->groups[index]];
        json_t *step = json_pack("{s:o}", "name", hf_json_name(hf_heap_group_type(paths->heap, group)));
        if (has_nodes(paths))
            step = hf_json_set(step, "id", json_integer(steps->groups[index]));
        list = hf_json_append(list, hf_heap_json_members(step, paths->heap->code, group));
    }
    return list;
}

static json_t *path_json(const hf_paths *paths, const hf_path *path)
{
    const hf_holders *holders = &paths->heap->holders;
    const hf_group *groups = paths->tree->groups.items;
    hf_steps steps = hf_steps_to(paths->tree, path->last_step);
    hf_holder_id holder = groups[path->last_step].holder;
    double percent = hf_percent(hf_amount_weight(path->amount), hf_amount_weight(paths->total));

    json_t *object = hf_json_set(hf_heap_json_amount(json_object(), "", path->amount), "percent", json_real(percent));
    object = hf_json_set(object, "root", hf_heap_json_holder(json_object(), holders, groups[steps.groups[0]].holder));
    object = hf_json_set(object, "steps", steps_json(paths, &steps));
    object = hf_json_set(object, "merged_paths", json_integer(path->merged_count));
    object =
        hf_json_set(object, "also_held_by", has_nodes(paths) ? json_array() : hf_heap_json_sharers(holders, holder, 1));
    object = hf_json_set(object, "more_roots", json_boolean(holders->list.items[holder].has_more_sharers));
    return has_nodes(paths) ? hf_json_set(object, "node", json_integer(path->last_step)) : object;
}

static json_t *paths_json(const hf_paths *paths, size_t limit)
{
    static const char *const matches[] = {"blocks", "roots", "callers", "nothing"};
    size_t shown = HF_MIN(limit, paths->paths.count);
    hf_amount rest = paths->total;
    json_t *list = json_array();
    for (size_t index = 0; index < shown; index++) {
        list = hf_json_append(list, path_json(paths, &paths->paths.items[index]));
        hf_amount_subtract(&rest, paths->paths.items[index].amount);
    }

    json_t *object =
        json_pack("{s:o,s:o,s:s,s:b}", "snapshot", hf_heap_json_snapshot(paths->heap->source, paths->heap->snapshot),
                  "pattern", hf_json_name(paths->pattern), "matched", matches[paths->matched], "exact", paths->exact);
    object = hf_heap_json_amount(object, "total_", paths->total);
    object = hf_json_set(object, "error_bytes", hf_json_rounded(paths->error));
    object = hf_json_set(object, "paths", list);
    return hf_json_set(object, "rest", hf_heap_json_rest(paths->paths.count - shown, rest));
}

static hf_error *answer_in(hf_heap *heap, const hf_folded_tree *tree, const hf_settings *settings, json_t **object_out)
{
    hf_paths_query query;
    HF_TRY(hf_paths_query_parse(settings, &query));
    hf_paths paths = {0};
    hf_error *error = hf_paths_compute(heap, tree, query.pattern, &paths);
    if (!error)
        error = hf_heap_json_give(paths_json(&paths, query.limit), object_out);
    hf_paths_deinit(&paths);
    return error;
}

hf_error *hf_heap_answer_why(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    HF_TRY(hf_heap_need_paths(heap));
    return answer_in(heap, &heap->paths, settings, object_out);
}

hf_error *hf_heap_answer_holders(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    HF_TRY(hf_heap_need_dominators(heap));
    return answer_in(heap, &heap->dominators, settings, object_out);
}
