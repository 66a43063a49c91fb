#include "analysis/heap/contest.h"

#include "analysis/heap/reachers.h"
#include "os/os.h"

enum {
    NOTABLE_ONE_IN = 100,
    NEAR_ONE_IN = 20,
};

typedef struct {
    hf_contest *contest;
    hf_id_sets *sets;
    hf_set_weights *weights;
    uint64_t notable;
    size_t id_count;
    uint32_t *keys;  /* by id */
    uint64_t *sums;  /* by id */
    uint64_t *taken; /* by turn */
} referee;

hf_error *hf_contest_add(hf_contest *contest, hf_claimant claimant)
{
    claimant.first_start = contest->starts.count;
    return hf_vector_push(&contest->claimants, claimant);
}

hf_error *hf_contest_add_start(hf_contest *contest, hf_node_id node)
{
    HF_TRY(hf_vector_push(&contest->starts, node));
    contest->claimants.items[contest->claimants.count - 1].start_count++;
    return NULL;
}

void hf_contest_deinit(hf_contest *contest)
{
    hf_vector_deinit(&contest->claimants);
    hf_vector_deinit(&contest->starts);
    hf_vector_deinit(&contest->barriers);
    hf_free(contest->set_of_node);
    hf_vector_deinit(&contest->amount_of_set);
    hf_vector_deinit(&contest->turn_of_set);
    *contest = (hf_contest){0};
}

static hf_set_id *set_of_start(const hf_contest *contest, const hf_claimant *claimant, size_t index)
{
    return &contest->set_of_node[contest->starts.items[claimant->first_start + index]];
}

static void mark_starts(const referee *state)
{
    const hf_contest *contest = state->contest;
    for (size_t turn = 0; turn < contest->claimants.count; turn++) {
        const hf_claimant *claimant = &contest->claimants.items[turn];
        hf_set_id alone = hf_id_set_of(state->sets, claimant->id);
        for (size_t index = 0; index < claimant->start_count; index++) {
            hf_set_id *set = set_of_start(contest, claimant, index);
            *set = hf_id_set_join(state->sets, *set, alone);
        }
    }
}

static hf_error *find_reachers(const referee *state, const hf_heap_graph *graph)
{
    hf_contest *contest = state->contest;
    mark_starts(state);
    HF_TRY(hf_reachers_spread(graph, &contest->barriers, state->sets, contest->set_of_node));
    for (size_t index = 0; index < contest->barriers.count; index++)
        contest->set_of_node[contest->barriers.items[index]] = 0;
    if (contest->barriers.count > 0)
        mark_starts(state);

    HF_TRY(hf_vector_extend(&contest->amount_of_set, state->sets->tries.count));
    for (hf_node_id node = 1; node < graph->node_count; node++)
        hf_amount_add(&contest->amount_of_set.items[contest->set_of_node[node]], hf_node_amount(graph, node));
    return hf_id_sets_error(state->sets);
}

static uint64_t heap_bytes(const hf_contest *contest, hf_set_id set, size_t turn)
{
    (void)turn;
    return contest->amount_of_set.items[set].bytes;
}

static uint64_t outside_bytes(const hf_contest *contest, hf_set_id set, size_t turn)
{
    (void)turn;
    return contest->amount_of_set.items[set].outside_bytes;
}

static uint64_t weight_taken(const hf_contest *contest, hf_set_id set, size_t turn)
{
    return contest->turn_of_set.items[set] == turn ? hf_amount_weight(contest->amount_of_set.items[set]) : 0;
}

/* Leaves in `sums` how much each claimant reaches, by some measure of the sets. */
static hf_error *sum_reached(const referee *state, uint64_t (*measure)(const hf_contest *, hf_set_id, size_t),
                             size_t turn)
{
    for (hf_set_id set = 1; set < state->contest->amount_of_set.count; set++)
        HF_TRY(hf_set_weights_add(state->weights, set, measure(state->contest, set, turn)));
    memset(state->sums, 0, state->id_count * sizeof *state->sums);
    return hf_id_sets_weigh(state->sets, state->weights, state->sums);
}

static hf_error *measure_reach(const referee *state)
{
    hf_claimant *claimants = state->contest->claimants.items;
    HF_TRY(sum_reached(state, heap_bytes, 0));
    for (size_t turn = 0; turn < state->contest->claimants.count; turn++)
        claimants[turn].reachable.bytes = state->sums[claimants[turn].id];
    HF_TRY(sum_reached(state, outside_bytes, 0));
    for (size_t turn = 0; turn < state->contest->claimants.count; turn++)
        claimants[turn].reachable.outside_bytes = state->sums[claimants[turn].id];
    return NULL;
}

static hf_error *demote_borrowers(const referee *state)
{
    hf_contest *contest = state->contest;
    hf_claimant *end = contest->claimants.items + contest->claimants.count;
    for (const hf_claimant *claimant = contest->claimants.items; claimant != end; claimant++)
        state->keys[claimant->id] = claimant->tier != HF_TIER_FIRST || claimant->may_borrow;
    HF_TRY(hf_id_sets_least(state->sets, state->keys, &contest->turn_of_set));
    for (hf_claimant *claimant = contest->claimants.items; claimant != end; claimant++) {
        for (size_t index = 0; claimant->may_borrow && index < claimant->start_count; index++) {
            if (contest->turn_of_set.items[*set_of_start(contest, claimant, index)] == 0)
                claimant->tier = HF_MAX(claimant->tier, HF_TIER_BORROWING_CALL);
        }
    }
    return NULL;
}

static int compare_claimants(const void *left_item, const void *right_item)
{
    const hf_claimant *left = left_item;
    const hf_claimant *right = right_item;
    if (left->tier != right->tier)
        return HF_COMPARE(left->tier, right->tier);
    if (left->fixed_turn != right->fixed_turn)
        return HF_COMPARE(left->fixed_turn - 1, right->fixed_turn - 1);
    int order = HF_COMPARE(hf_amount_weight(left->reachable), hf_amount_weight(right->reachable));
    return order != 0 ? order : HF_COMPARE(left->id, right->id);
}

static hf_error *award(const referee *state)
{
    hf_contest *contest = state->contest;
    for (size_t turn = 0; turn < contest->claimants.count; turn++) {
        state->keys[contest->claimants.items[turn].id] = (uint32_t)turn;
        state->taken[turn] = 0;
    }
    HF_TRY(hf_id_sets_least(state->sets, state->keys, &contest->turn_of_set));
    for (hf_set_id set = 1; set < contest->amount_of_set.count; set++) {
        uint64_t weight = hf_amount_weight(contest->amount_of_set.items[set]);
        if (weight > 0)
            state->taken[contest->turn_of_set.items[set]] += weight;
    }
    return NULL;
}

/* Whether the claimant whose turn is `rival` reaches a start of one from `turn` up to it. */
static bool is_less_specific(const referee *state, size_t rival, size_t turn)
{
    const hf_claimant *claimants = state->contest->claimants.items;
    for (; turn < rival; turn++) {
        for (size_t index = 0; index < claimants[turn].start_count; index++) {
            if (hf_id_set_has(state->sets, *set_of_start(state->contest, &claimants[turn], index), claimants[rival].id))
                return true;
        }
    }
    return false;
}

/* Gives `turn` itself if there is none. */
static hf_error *find_rival(const referee *state, size_t turn, size_t *rival_out)
{
    const hf_claimant *claimants = state->contest->claimants.items;
    uint64_t reach = hf_amount_weight(claimants[turn].reachable);
    bool has_sums = false;
    *rival_out = turn;
    for (size_t other = turn + 1; other < state->contest->claimants.count; other++) {
        if (claimants[other].tier != claimants[turn].tier ||
            hf_amount_weight(claimants[other].reachable) > reach + reach / NEAR_ONE_IN)
            break;
        if (claimants[other].id > claimants[*rival_out].id || is_less_specific(state, other, turn))
            continue;
        if (!has_sums)
            HF_TRY(sum_reached(state, weight_taken, turn));
        has_sums = true;
        if (state->sums[claimants[other].id] > 0)
            *rival_out = other;
    }
    return NULL;
}

static hf_error *settle_near_ties(const referee *state)
{
    hf_claimant *claimants = state->contest->claimants.items;
    for (size_t turn = 0; turn < state->contest->claimants.count;) {
        size_t rival = turn;
        if (state->taken[turn] >= state->notable && claimants[turn].fixed_turn == 0)
            HF_TRY(find_rival(state, turn, &rival));
        if (rival == turn) {
            turn++;
            continue;
        }
        hf_claimant moved = claimants[rival];
        memmove(&claimants[turn + 1], &claimants[turn], (rival - turn) * sizeof *claimants);
        claimants[turn] = moved;
        HF_TRY(award(state));
    }
    return NULL;
}

static hf_error *judge(const referee *state, const hf_heap_graph *graph)
{
    if (!state->keys || !state->sums || !state->taken || !state->contest->set_of_node)
        return &hf_out_of_memory;
    HF_TRY(find_reachers(state, graph));
    if (state->contest->claimants.count == 0)
        return NULL;
    HF_TRY(measure_reach(state));
    HF_TRY(demote_borrowers(state));
    hf_vector_sort(&state->contest->claimants, compare_claimants);
    HF_TRY(award(state));
    return settle_near_ties(state);
}

hf_error *hf_contest_run(hf_contest *contest, const hf_heap_graph *graph, uint64_t heap_weight, hf_id_sets *sets)
{
    hf_set_weights weights = {0};
    referee state = {contest, sets, &weights, HF_MAX(1, heap_weight / NOTABLE_ONE_IN)};
    for (size_t turn = 0; turn < contest->claimants.count; turn++)
        state.id_count = HF_MAX(state.id_count, (size_t)contest->claimants.items[turn].id + 1);
    state.keys = hf_array_new(uint32_t, state.id_count);
    state.sums = hf_array_new(uint64_t, state.id_count);
    state.taken = hf_array_new(uint64_t, contest->claimants.count);
    contest->set_of_node = hf_array_new(hf_set_id, graph->node_count);

    hf_preparation preparation;
    hf_preparation_start(&preparation, contest->set_of_node, graph->node_count * sizeof *contest->set_of_node);
    hf_error *error = judge(&state, graph);
    hf_preparation_finish(&preparation);
    hf_set_weights_deinit(&weights);
    hf_free(state.keys);
    hf_free(state.sums);
    hf_free(state.taken);
    return error;
}
