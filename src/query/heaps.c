#include "query/heaps.h"

#include "analysis/heap/selector.h"
#include "query/parts.h"

const hf_option hf_snapshot_options[] = {
    {"at", "MOMENT", "the snapshot: peak (the largest; default), end, a time, or its name"},
    {0},
};

const hf_option hf_selector_options[] = {
    {"pattern", "PATTERN", "which blocks are meant: a regular expression, or a row as KIND:NAME", .is_operand = true},
    {0},
};

const hf_option hf_tree_options[] = {
    {"by", "KEY", "root for the dominator tree (default), or owner for the tree of owners", HF_TYPE_CHOICE,
     HF_CHOICES("root", "owner")},
    {"under", "NAME", "in place of a node's number, the owner whose node is meant"},
    {0},
};

const hf_option hf_node_options[] = {
    {"node", "N", "a node of the tree; by default 0, the whole heap", HF_TYPE_COUNT, .by_default = "0"},
    {0},
};

typedef struct {
    unsigned parts;
    hf_heap_files *files;
    hf_error *(*add)(const hf_settings *settings, void *result);
    void *result;
} heap_visit;

static hf_error *visit_heap(hf_request *request, hf_session_file *file, void *context)
{
    heap_visit *visit = context;
    HF_TRY(hf_session_heap(file, request->settings, visit->parts, &visit->files->heap));
    if (visit->files->is_sum)
        HF_TRY(hf_heap_rule_owners(visit->files->heap, request->settings,
                                   (hf_owner_rules){.is_for_matching = true, .never_splits = true}));
    visit->files->name = file->path ? file->path : file->source->name;
    visit->files->count++;
    return visit->add(request->settings, visit->result);
}

hf_error *hf_request_each_heap(hf_request *request, unsigned parts, hf_heap_files *files,
                               hf_error *(*add)(const hf_settings *settings, void *result), void *result)
{
    files->is_sum = request->file_count > 1;
    return hf_request_each_file(request, visit_heap, &(heap_visit){parts, files, add, result});
}

static hf_error *add_paths(const hf_settings *settings, void *result)
{
    hf_paths *paths = result;
    hf_node_set set = {0};
    hf_error *error = hf_select(paths->files.heap, hf_settings_get(settings, "pattern"), &set, NULL);
    if (!error)
        error = hf_paths_add(paths, &set);
    hf_node_set_deinit(&set);
    return error;
}

static hf_error *check_spelling(hf_paths *paths)
{
    hf_node_set set = {0};
    hf_certainty certainty;
    hf_error *error = hf_select(paths->files.heap, paths->selector, &set, &certainty);
    hf_node_set_deinit(&set);
    HF_TRY(error);
    paths->is_unknown = !certainty.is_known;
    paths->suggestion = paths->is_unknown ? hf_selector_suggestion(paths->files.heap, paths->selector) : NULL;
    return NULL;
}

hf_error *hf_request_paths(hf_request *request, hf_paths *paths)
{
    HF_TRY(hf_request_each_heap(request, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &paths->files, add_paths, paths));
    hf_paths_finish(paths, request->limit);
    return paths->matched == HF_MATCHED_NOTHING && !paths->files.is_sum ? check_spelling(paths) : NULL;
}

hf_error *hf_request_tree_view(hf_request *request, hf_tree_view *view)
{
    view->limit = request->limit;
    HF_TRY(hf_session_heap(request->file, request->settings, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &view->heap));
    return hf_heap_choose_group(view->heap, request->settings, "node", &view->group);
}

hf_error *hf_request_sound_heap(hf_request *request, hf_heap **heap_out)
{
    const hf_profile *profile = &request->file->source->profile;
    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(request->settings, request->file->source, &processes);
    bool has_snapshot = hf_largest_snapshot(profile, &processes) != SIZE_MAX;
    hf_process_set_deinit(&processes);
    if (error || !has_snapshot)
        return error;

    error = hf_session_heap(request->file, request->settings, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, heap_out);
    if (!error || !(profile->contents & HF_HAS_MEMORY) ||
        (error->kind != HF_ERROR_DAMAGED && error->kind != HF_ERROR_LIMIT))
        return error;
    hf_warn(request->warnings, "%s", error->message);
    hf_error_destroy(error);
    return NULL;
}
