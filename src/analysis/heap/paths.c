/* Every group of a folded tree that has matching members ends a distinct path. To keep them few, a path under
 * 1/MERGE_BELOW_ONE_IN of all that matches is merged with its neighbours, from the leaves up, until the bundle is that
 * large or has reached its root. */
#include "analysis/heap/paths.h"

#include "analysis/heap/names.h"

enum {
    MERGE_BELOW_ONE_IN = 40,
    ENOUGH_SAMPLES = 10,
};

typedef enum {
    UNTRIED,
    MATCHES,
    DIFFERS,
} verdict;

typedef struct {
    hf_heap *heap;
    const hf_folded_tree *tree;
    hf_paths *paths;
    hf_pattern *pattern;
    hf_buffer text;
    uint8_t *name_verdicts;
    uint8_t *site_verdicts;
    uint8_t *holder_verdicts;
    hf_sample_sum estimated; /* the samples behind the amounts that are not exact */
    hf_amount *matching;     /* by group */
    hf_path *bundles;        /* by group: the small paths at and under it */
} finder;

hf_error *hf_paths_query_parse(const hf_settings *settings, hf_paths_query *query_out)
{
    *query_out = (hf_paths_query){hf_settings_get(settings, "pattern"), HF_PATHS_DEFAULT_LIMIT};
    if (!query_out->pattern)
        return hf_error_create(HF_ERROR_USAGE, "a pattern is needed, to say which blocks are meant");
    return hf_settings_count(settings, "limit", &query_out->limit);
}

/* Sets `*matched` if the text matches, and otherwise leaves it. The verdict is kept in `known`. */
static hf_error *try_text(finder *state, const char *text, uint8_t *known, bool *matched)
{
    if (*known == UNTRIED) {
        bool matches;
        HF_TRY(hf_pattern_match(state->pattern, text, &matches));
        *known = matches ? MATCHES : DIFFERS;
    }
    *matched |= *known == MATCHES;
    return NULL;
}

static hf_error *try_name(finder *state, hf_string_id name, bool *matched)
{
    if (name == 0)
        return NULL;
    return try_text(state, hf_code_name(state->heap->code, name), &state->name_verdicts[name], matched);
}

static hf_error *try_holder(finder *state, hf_holder_id holder, bool *matched)
{
    state->text.length = 0;
    if (state->holder_verdicts[holder] == UNTRIED)
        hf_holder_append_name(&state->heap->holders, holder, &state->text);
    const char *name = hf_buffer_text(&state->text);
    HF_TRY(hf_buffer_error(&state->text));
    return try_text(state, name, &state->holder_verdicts[holder], matched);
}

/* Whether all of a group's members match, whatever allocated them. */
static hf_error *try_group(finder *state, const hf_group *group, bool *matched)
{
    if (state->paths->matched == HF_MATCHED_ROOTS)
        return try_holder(state, group->holder, matched);
    if (state->paths->matched != HF_MATCHED_BLOCKS)
        return NULL;
    const hf_shape *shape = &state->heap->graph.shapes.items[group->shape];
    HF_TRY(try_name(state, shape->type, matched));
    return try_name(state, hf_innermost_frame(state->heap->code, shape->location).function, matched);
}

static hf_error *try_stack(finder *state, uint32_t stack, bool *matched)
{
    const hf_heap *heap = state->heap;
    if (state->paths->matched == HF_MATCHED_BLOCKS) {
        hf_heap_site_id id = heap->sites.of_stack[stack];
        const hf_heap_site *site = &heap->sites.list.items[id];
        HF_TRY(try_text(state, site->name, &state->site_verdicts[id], matched));
        HF_TRY(try_name(state, site->innermost.function, matched));
        return try_name(state, site->caller.function, matched);
    }
    if (state->paths->matched != HF_MATCHED_CALLERS)
        return NULL;
    hf_frame_walk walk = hf_frame_walk_start(&heap->graph, heap->code, stack);
    for (const hf_frame *frame; !*matched && (frame = hf_frame_walk_next(&walk));)
        HF_TRY(try_name(state, frame->function, matched));
    return NULL;
}

/* With enough samples, a group's own exact size is a better scale for them than the heap's. */
static hf_error *estimate_group(finder *state, hf_group_id id)
{
    const hf_folded_tree *tree = state->tree;
    hf_sample_sum all = {0};
    hf_sample_sum matching = {0};
    size_t index = hf_folded_tree_first_samples(tree, id);
    for (; index < tree->samples.count && tree->samples.items[index].group == id; index++) {
        bool matched = false;
        HF_TRY(try_stack(state, tree->samples.items[index].stack, &matched));
        hf_sample_sum_add(&all, tree->samples.items[index].sum);
        if (matched)
            hf_sample_sum_add(&matching, tree->samples.items[index].sum);
    }

    bool exact = hf_heap_sites_are_exact(state->heap);
    if (!exact && all.samples + all.outside_samples >= ENOUGH_SAMPLES)
        state->matching[id] = hf_sample_sum_share(matching, all, tree->groups.items[id].self);
    else
        state->matching[id] = hf_heap_estimate(state->heap, matching);
    if (!exact)
        hf_sample_sum_add(&state->estimated, matching);
    return NULL;
}

static hf_error *match_groups(finder *state)
{
    for (hf_group_id id = 1; id < state->tree->groups.count; id++) {
        const hf_group *group = &state->tree->groups.items[id];
        bool matched = false;
        HF_TRY(try_group(state, group, &matched));
        if (matched)
            state->matching[id] = group->self;
        else
            HF_TRY(estimate_group(state, id));
        hf_amount_add(&state->paths->total, state->matching[id]);
    }
    return NULL;
}

static void join_bundle(hf_path *bundle, hf_group_id group, hf_path path)
{
    if (path.merged_count == 0)
        return;
    bundle->last_step = bundle->merged_count == 0 ? path.last_step : group;
    bundle->merged_count += path.merged_count;
    hf_amount_add(&bundle->amount, path.amount);
}

static hf_error *merge_paths(finder *state)
{
    hf_paths *paths = state->paths;
    uint64_t least = HF_MAX(1, hf_amount_weight(paths->total) / MERGE_BELOW_ONE_IN);
    for (hf_group_id id = (hf_group_id)state->tree->groups.count - 1; id > 0; id--) {
        hf_group_id parent = state->tree->groups.items[id].parent;
        hf_path own = {id, hf_amount_is_empty(state->matching[id]) ? 0 : 1, state->matching[id]};
        hf_path *bundle = &state->bundles[id];
        if (hf_amount_weight(own.amount) >= least)
            HF_TRY(hf_vector_push(&paths->paths, own));
        else
            join_bundle(bundle, id, own);

        if (bundle->merged_count > 0 && (parent == 0 || hf_amount_weight(bundle->amount) >= least))
            HF_TRY(hf_vector_push(&paths->paths, *bundle));
        else
            join_bundle(&state->bundles[parent], parent, *bundle);
    }
    return NULL;
}

static int compare_paths(const void *left_item, const void *right_item)
{
    const hf_path *left = left_item;
    const hf_path *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    if (order != 0)
        return order;
    return HF_COMPARE(hf_pair(left->last_step, left->merged_count), hf_pair(right->last_step, right->merged_count));
}

static hf_error *find_paths(finder *state)
{
    hf_paths *paths = state->paths;
    if (!state->name_verdicts || !state->site_verdicts || !state->holder_verdicts || !state->matching ||
        !state->bundles)
        return &hf_out_of_memory;
    HF_TRY(hf_pattern_create(paths->pattern, &state->pattern));

    for (paths->matched = HF_MATCHED_BLOCKS; paths->matched != HF_MATCHED_NOTHING; paths->matched++) {
        HF_TRY(match_groups(state));
        if (!hf_amount_is_empty(paths->total))
            break;
    }
    paths->exact = state->estimated.samples + state->estimated.outside_samples == 0;
    paths->error = hf_sample_sum_error(state->estimated, state->heap->all_samples, state->heap->total);
    HF_TRY(merge_paths(state));
    hf_vector_sort(&paths->paths, compare_paths);
    return NULL;
}

hf_error *hf_paths_compute(hf_heap *heap, const hf_folded_tree *tree, const char *pattern, hf_paths *paths)
{
    *paths = (hf_paths){.heap = heap, .tree = tree, .pattern = pattern};
    HF_TRY(hf_heap_need_sites(heap));
    finder state = {.heap = heap, .tree = tree, .paths = paths};
    state.name_verdicts = hf_array_new(uint8_t, hf_strings_count(&heap->code->names));
    state.site_verdicts = hf_array_new(uint8_t, heap->sites.list.count);
    state.holder_verdicts = hf_array_new(uint8_t, heap->holders.list.count);
    state.matching = hf_array_new(hf_amount, tree->groups.count);
    state.bundles = hf_array_new(hf_path, tree->groups.count);

    hf_error *error = find_paths(&state);
    hf_pattern_destroy(state.pattern);
    hf_buffer_deinit(&state.text);
    hf_free(state.name_verdicts);
    hf_free(state.site_verdicts);
    hf_free(state.holder_verdicts);
    hf_free(state.matching);
    hf_free(state.bundles);
    return error;
}

void hf_paths_deinit(hf_paths *paths)
{
    hf_vector_deinit(&paths->paths);
}

hf_steps hf_steps_to(const hf_folded_tree *tree, hf_group_id group)
{
    hf_steps steps = {.count = tree->groups.items[group].depth};
    for (uint32_t depth = steps.count; depth > 0; depth--) {
        steps.groups[depth - 1] = group;
        group = tree->groups.items[group].parent;
    }
    return steps;
}
