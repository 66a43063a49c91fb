#include "query/samples.h"

#include "query/parts.h"

/* About a pixel of a wide screen. */
#define LEAST_FLAME_PERCENT 0.05

const hf_option hf_grouping_options[] = {
    {"by", "KEY", "group frames by function (the default), line, module or file", HF_TYPE_CHOICE, hf_grouping_names},
    {0},
};

const hf_option hf_chart_options[] = {
    {"from", "TIME", "where the chart starts, such as 1.5s"},
    {"to", "TIME", "where it ends"},
    {"points", "N|all", "how many points it has across", HF_TYPE_COUNT},
    {0},
};

const hf_option hf_flame_options[] = {
    {"direction", "WAY", "a node's children are its callees (the default) or its callers", HF_TYPE_CHOICE,
     HF_CHOICES("callees", "callers")},
    {"function", "NAME", "start at this function, wherever it is called"},
    {"node", "ID", "zoom to this node of an earlier answer from the same server", HF_TYPE_COUNT},
    {"search", "PATTERN", "also count the stacks with a matching name"},
    {0},
};

hf_error *hf_request_select(hf_request *request, hf_session_file *file, hf_setting added, hf_selection_user *use,
                            void *result)
{
    hf_samples *samples;
    hf_selection selection = {0};
    HF_TRY(hf_session_samples(file, &samples));
    hf_error *error = hf_selection_open(samples, request->settings, added, &selection);
    if (!error)
        error = use(request, &selection, result);
    hf_selection_close(&selection);
    return error;
}

typedef struct {
    hf_selection_sum *sum;
    hf_stack_detail detail;
} weighing;

static hf_error *weigh_file(hf_request *request, hf_session_file *file, void *context)
{
    const weighing *state = context;
    hf_samples *samples;
    HF_TRY(hf_session_samples(file, &samples));
    return hf_selection_sum_add(state->sum, samples, request->settings, state->detail);
}

hf_error *hf_request_weigh(hf_request *request, hf_stack_detail detail, hf_selection_sum *sum)
{
    sum->is_of_many = request->file_count > 1;
    HF_TRY(hf_request_each_file(request, weigh_file, &(weighing){sum, detail}));
    return hf_selection_sum_finish(sum, request->settings, request->warnings);
}

/* The session keeps the paths, so that a node's id stays good when the page turns to another file. */
hf_error *hf_flame_compute(hf_request *request, const hf_stack_column *columns, size_t side_count, hf_flame *flame)
{
    flame->paths = &request->session->call_paths;
    flame->query = (hf_tree_query){.callers = hf_request_choice(request, "direction") == 1,
                                   .root = hf_request_text(request, "function"),
                                   .limit = request->limit,
                                   .depth = SIZE_MAX,
                                   .min_percent = LEAST_FLAME_PERCENT,
                                   .search = hf_request_text(request, "search")};
    uint64_t node = hf_request_count(request, "node", 0);
    uint64_t opposite = hf_request_count(request, "opposite", 0);
    hf_tree_query other_way = {.callers = !flame->query.callers, .root = flame->query.root};
    HF_TRY(hf_call_paths_recover(flame->paths, columns, side_count, other_way, opposite));
    HF_TRY(hf_call_paths_recover(flame->paths, columns, side_count, flame->query, node));
    HF_TRY(hf_call_paths_spell(flame->paths, opposite, &flame->query.opposite));
    HF_TRY(hf_call_paths_spell(flame->paths, node, &flame->query.path));
    return hf_call_tree_compute(columns, side_count, &flame->query, &flame->tree);
}

void hf_flame_deinit(hf_flame *flame)
{
    hf_call_tree_deinit(&flame->tree);
    hf_tree_query_deinit(&flame->query);
}
