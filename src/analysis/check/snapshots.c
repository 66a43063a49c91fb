/* The checks that are answered from snapshots. */
#include "analysis/check/check.h"
#include "analysis/heap/names.h"
#include "analysis/heap/selector.h"
#include "base/units.h"

enum {
    EXPLAINING_PATHS = 3
};

/* Explains a failure by the paths to the set that was measured. */
static hf_error *report_on_set(hf_checks *checks, hf_heap *heap, const hf_node_set *set, hf_verdict verdict)
{
    hf_paths paths = {.files.heap = heap};
    hf_error *error = hf_verdict_is_broken(&verdict) ? hf_paths_add(&paths, set) : NULL;
    hf_paths_finish(&paths, EXPLAINING_PATHS);
    verdict.paths = &paths;
    if (!error)
        error = checks->report(checks->context, &verdict);
    hf_paths_deinit(&paths);
    return error;
}

/* The heap may have been larger between two snapshots, so the figure is never exact. */
hf_error *hf_check_heap_size(hf_checks *checks, hf_heap *heap)
{
    hf_verdict verdict = {"max-peak", "live in the largest snapshot, with outside buffers",
                          (double)hf_amount_weight(heap->total), .budget = (double)checks->peak};
    double missed = 0;
    hf_node_set everything = {0};
    hf_error *error = hf_verdict_is_broken(&verdict) ? hf_select(heap, ".", &everything, NULL)
                                                     : hf_check_missed_peak(checks, heap, &missed);
    if (missed > 0) {
        verdict.doubt = hf_arena_printf(&checks->texts,
                                        "the samples, which count garbage, reached %s at another time; take a snapshot "
                                        "there, or record with --snapshot every=TIME as well",
                                        hf_format_size(missed).text);
        error = error || verdict.doubt ? error : &hf_out_of_memory;
    }
    if (!error)
        error = report_on_set(checks, heap, &everything, verdict);
    hf_node_set_deinit(&everything);
    if (!error && hf_verdict_passes(&verdict))
        error = hf_check_beyond_peak(checks, heap->source);
    return error;
}

hf_error *hf_check_heap_growth(hf_checks *checks, hf_source *source)
{
    hf_snapshot_ref snapshots[] = {{checks->baseline}, {source}};
    for (size_t index = 0; index < HF_COUNT(snapshots); index++)
        HF_TRY(hf_snapshot_choose(snapshots[index].source, checks->settings, "at", &snapshots[index].index));

    hf_heap_diff diff = {.limit = 5};
    hf_error *error = hf_heap_diff_compute(snapshots, HF_COUNT(snapshots), &(hf_settings){0}, &diff);
    if (!error) {
        hf_verdict verdict = {"max-growth", "growth of the snapshot", diff.total.growth, .exact = diff.exact};
        verdict.budget = hf_allowed_growth(checks, (double)hf_amount_weight(diff.total.amounts[0]));
        verdict.heap_growth = &diff;
        error = checks->report(checks->context, &verdict);
    }
    hf_heap_diff_deinit(&diff);
    return error;
}

static hf_error *unknown_name(const hf_heap *heap, const char *selector)
{
    const char *suggestion = hf_selector_suggestion(heap, selector);
    if (suggestion)
        return hf_error_create(HF_ERROR_ABSENT, "%s: no root, type or function matches \"%s\"; did you mean \"%s\"?",
                               heap->source->name, selector, suggestion);
    return hf_error_create(HF_ERROR_ABSENT, "%s: no root, type or function matches \"%s\"; if it is spelt right, %s",
                           heap->source->name, selector,
                           heap->graph.has_types ? "record with --rate 1, which names all of the program"
                                                 : "compile with -g, and record where the build files are");
}

static hf_error *select_checked(hf_heap *heap, const char *selector, hf_node_set *set, hf_certainty *certainty)
{
    HF_TRY(hf_select(heap, selector, set, certainty));
    return certainty->is_known ? NULL : unknown_name(heap, selector);
}

static const char unsampled_doubt[] =
    "only sampled blocks are known to come from there; record all of a run with --rate 1";
static const char untyped_doubt[] =
    "blocks without a type have the size of one; record with --rate 1, where the .cmt files of their makers are";

/* The verdict on a type holds only if it would with all the blocks that may have that type. */
static hf_error *doubt_retained(hf_heap *heap, hf_set_budget budget, hf_verdict *verdict)
{
    hf_node_set set = {0};
    hf_amount retained = {0};
    hf_error *error = hf_select(heap, budget.selector, &set, NULL);
    if (!error)
        error = hf_select_doubtful(heap, &set);
    if (!error)
        error = hf_node_set_become_retained(&set, heap, &retained);
    verdict->exact = (double)hf_amount_weight(retained) == verdict->bytes;
    verdict->doubt = hf_amount_weight(retained) > budget.bytes ? untyped_doubt : NULL;
    hf_node_set_deinit(&set);
    return error;
}

/* A root's row has only what the root holds alone, so its reach is that of the root's name. */
static hf_error *measure_reach(hf_checks *checks, hf_heap *heap, hf_node_set *set, hf_amount *reached_out)
{
    hf_heap_grouping by;
    if (!hf_selector_grouping(set->selector, &by) || by != HF_HEAP_BY_ROOT)
        return hf_node_set_reached(set, heap, reached_out);

    const char *pattern = hf_arena_printf(&checks->texts, "^\\Q%s\\E$", strchr(set->selector, ':') + 1);
    hf_node_set roots = {0};
    hf_error *error = pattern ? hf_select(heap, pattern, &roots, NULL) : &hf_out_of_memory;
    if (!error)
        error = hf_node_set_reached(&roots, heap, reached_out);
    hf_node_set_deinit(&roots);
    return error;
}

static hf_error *judge_retained(hf_checks *checks, hf_heap *heap, hf_set_budget budget, hf_node_set *set)
{
    hf_certainty certainty;
    hf_amount reached;
    hf_amount retained;
    HF_TRY(select_checked(heap, budget.selector, set, &certainty));
    bool is_only_sampled = set->count == set->by_site.sampled.blocks;
    HF_TRY(measure_reach(checks, heap, set, &reached));
    HF_TRY(hf_node_set_become_retained(set, heap, &retained));

    hf_verdict verdict = {"max-retained", hf_arena_printf(&checks->texts, "retained by \"%s\"", budget.selector),
                          (double)hf_amount_weight(retained), .budget = (double)budget.bytes};
    verdict.exact = certainty.is_complete;
    verdict.error = set->keeps_estimate ? hf_sample_sum_error(set->by_site, heap->whole, heap->total) : 0;
    if (!certainty.is_complete && is_only_sampled && hf_amount_weight(heap->total) > budget.bytes)
        verdict.doubt = unsampled_doubt;
    else if (certainty.is_type)
        HF_TRY(doubt_retained(heap, budget, &verdict));
    if (!hf_verdict_is_broken(&verdict) && hf_amount_weight(reached) > budget.bytes)
        hf_warn(heap->source->warnings,
                "%s: \"%s\" reaches %s, but shares it with other roots; --max-owned counts that", heap->source->name,
                budget.selector, hf_format_size((double)hf_amount_weight(reached)).text);
    return verdict.subject ? report_on_set(checks, heap, set, verdict) : &hf_out_of_memory;
}

hf_error *hf_check_retained(hf_checks *checks, hf_heap *heap, hf_set_budget budget)
{
    hf_node_set set = {0};
    hf_error *error = judge_retained(checks, heap, budget, &set);
    hf_node_set_deinit(&set);
    return error;
}

/* Data that a more specific owner has taken is not in the figure, and may be what the budget was meant for. */
static void warn_of_reach(const hf_heap *heap, const bool *owners, hf_set_budget budget)
{
    for (hf_owner_id id = 1; id < heap->owners.list.count; id++) {
        const hf_owner *owner = &heap->owners.list.items[id];
        if (owners[id] && owner->whole == 0 && hf_amount_weight(owner->reachable) > budget.bytes)
            hf_warn(heap->source->warnings, "%s: %s reaches %s, counting what other owners are charged for",
                    heap->source->name, owner->name, hf_format_size((double)hf_amount_weight(owner->reachable)).text);
    }
}

static hf_verdict owned_verdict(hf_checks *checks, hf_set_budget budget)
{
    return (hf_verdict){"max-owned", hf_arena_printf(&checks->texts, "owned by \"%s\"", budget.selector),
                        .budget = (double)budget.bytes, .exact = true};
}

static hf_error *judge_owned(hf_checks *checks, hf_heap *heap, hf_set_budget budget, const bool *owners,
                             hf_node_set *set)
{
    hf_verdict verdict = owned_verdict(checks, budget);
    if (!set->nodes || !verdict.subject)
        return &hf_out_of_memory;
    hf_node_set_add_owned(set, heap, owners);
    uint64_t bytes = 0;
    for (hf_node_id node = 1; node < heap->graph.node_count; node++)
        bytes += hf_node_set_has(set, node) ? hf_amount_weight(hf_node_amount(&heap->graph, node)) : 0;
    verdict.bytes = (double)bytes;
    if (hf_verdict_passes(&verdict))
        warn_of_reach(heap, owners, budget);
    return report_on_set(checks, heap, set, verdict);
}

/* A global that holds no block is no owner. Any other name that is none would let the budget pass whatever happens. */
static hf_error *pass_if_empty(hf_checks *checks, hf_heap *heap, hf_set_budget budget)
{
    bool is_declared;
    bool *owners;
    HF_TRY(hf_matches_declared_global(&heap->graph, budget.selector, &is_declared));
    if (!is_declared)
        return hf_owners_require(&heap->owners, heap->source->name, budget.selector, HF_BY_PATTERN, &owners);
    hf_verdict verdict = owned_verdict(checks, budget);
    return verdict.subject ? checks->report(checks->context, &verdict) : &hf_out_of_memory;
}

hf_error *hf_check_owned(hf_checks *checks, hf_heap *heap, hf_set_budget budget)
{
    bool *owners;
    HF_TRY(hf_heap_need_owners(heap));
    HF_TRY(hf_owners_find(&heap->owners, budget.selector, HF_BY_PATTERN, &owners));
    if (!owners)
        return pass_if_empty(checks, heap, budget);
    hf_node_set set = {.selector = budget.selector, .nodes = hf_array_new(uint8_t, heap->graph.node_count)};
    hf_error *error = judge_owned(checks, heap, budget, owners, &set);
    hf_node_set_deinit(&set);
    hf_free(owners);
    return error;
}

static const char *field_between(const hf_heap *heap, hf_node_id parent, hf_node_id child)
{
    const hf_heap_graph *graph = &heap->graph;
    uint32_t edge = graph->first_edge[parent];
    while (graph->edges[edge] != child)
        edge++;
    hf_string_id label = graph->edge_field ? hf_node_label(graph, parent, graph->edge_field[edge]) : 0;
    return label != 0 ? hf_code_name(heap->code, label) : NULL;
}

/* Blocks of one type that follow each other are one step. */
static hf_error *fold_path(const hf_heap *heap, const hf_u32_vector *path, hf_witness *witness)
{
    const hf_heap_graph *graph = &heap->graph;
    hf_holder_id holder = heap->holders.of_node[path->items[path->count - 1]];
    const hf_holder *root = &heap->holders.list.items[holder];
    witness->root = (hf_root_label){root->name, hf_root_kind_name(root->kind), root->detail};
    for (size_t index = path->count - 1; index > 0; index--) {
        hf_node_id parent = path->items[index];
        hf_node_id node = path->items[index - 1];
        hf_string_id type = hf_node_shape(graph, node)->type;
        if (witness->steps.count == 0 || hf_node_shape(graph, parent)->type != type)
            HF_TRY(hf_vector_push(&witness->steps, (hf_step){hf_type_name(heap->code, type),
                                                             .fields.names = {field_between(heap, parent, node)}}));
        hf_step *step = &witness->steps.items[witness->steps.count - 1];
        hf_heap_site_id site = hf_heap_site_of_node(&heap->sites, graph, node);
        step->site = site != 0 ? heap->sites.list.items[site].name : NULL;
        step->count++;
    }
    return NULL;
}

typedef struct {
    hf_node_set from;
    hf_node_set to;
    hf_reach reach;
    hf_witness witness;
} search;

static hf_error *doubt_reach(const hf_heap *heap, search *state, bool widens_ends, bool widens_starts,
                             hf_verdict *verdict)
{
    if (widens_ends)
        HF_TRY(hf_select_doubtful(heap, &state->to));
    if (widens_starts)
        HF_TRY(hf_select_doubtful(heap, &state->from));
    HF_TRY(hf_reach_compute(heap, state->from.nodes ? &state->from : NULL, &state->to, &state->reach));
    verdict->exact = state->reach.count == 0;
    verdict->doubt = verdict->exact ? NULL : untyped_doubt;
    return NULL;
}

static hf_error *judge_reach(hf_checks *checks, hf_heap *heap, const char *selector, const char *from, search *state)
{
    hf_certainty of_ends;
    hf_certainty of_starts = {.is_complete = true};
    HF_TRY(select_checked(heap, selector, &state->to, &of_ends));
    hf_node_set_add_values(&state->to, &heap->graph);
    if (from)
        HF_TRY(select_checked(heap, from, &state->from, &of_starts));
    HF_TRY(hf_reach_compute(heap, from ? &state->from : NULL, &state->to, &state->reach));

    hf_verdict verdict = {"unreachable", .bytes = (double)hf_amount_weight(state->reach.amount),
                          .witness = &state->witness};
    verdict.subject = from ? hf_arena_printf(&checks->texts, "\"%s\" reachable from \"%s\"", selector, from)
                           : hf_arena_printf(&checks->texts, "\"%s\" reachable", selector);
    verdict.exact = of_ends.is_complete && of_starts.is_complete;
    state->witness.blocks = state->reach.count;
    if (hf_verdict_is_broken(&verdict))
        HF_TRY(fold_path(heap, &state->reach.path, &state->witness));
    else if (!verdict.exact)
        verdict.doubt = unsampled_doubt;
    else if (of_ends.is_type || of_starts.is_type)
        HF_TRY(doubt_reach(heap, state, of_ends.is_type, of_starts.is_type, &verdict));
    return verdict.subject ? checks->report(checks->context, &verdict) : &hf_out_of_memory;
}

hf_error *hf_check_unreachable(hf_checks *checks, hf_heap *heap, const char *selector, const char *from)
{
    search state = {0};
    hf_error *error = judge_reach(checks, heap, selector, from, &state);
    hf_node_set_deinit(&state.from);
    hf_node_set_deinit(&state.to);
    hf_vector_deinit(&state.reach.path);
    hf_vector_deinit(&state.witness.steps);
    return error;
}
