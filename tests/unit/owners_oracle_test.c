/* Owners of seeded graphs, against the rule as the manual states it, carried out with one search for each owner. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "made_heap.h"
#include "unit.h"

enum {
    MAX_ROOTS = 80,
    MAX_NODES = 400,
    NAME_BYTES = 40,
};

/* In the order that settles ties. */
typedef enum {
    GLOBAL,
    CALL,
    LIBRARY_CALL,
    RUNTIME,
    SORT_COUNT,
} root_sort;

typedef struct {
    char name[NAME_BYTES];
    root_sort sort;
    hf_node_id root;
    hf_node_id only_value;
    bool holds[MAX_NODES];
    bool reaches[MAX_NODES];
    uint64_t reach;
    unsigned tier;
    unsigned preference;
} claimant;

typedef struct {
    made_heap made;
    hf_heap *heap;
    claimant claimants[MAX_ROOTS];
    size_t count;
    const claimant *owner[MAX_NODES];
    size_t overtakings;
} oracle;

static void add_root(oracle *state, uint64_t *seed)
{
    static const char *const prefixes[] = {"M", "call", "Stdlib.call", "runtime"};
    static const hf_root_kind kinds[] = {HF_ROOT_GLOBAL, HF_ROOT_STACK, HF_ROOT_STACK, HF_ROOT_RUNTIME};
    claimant *added = &state->claimants[state->count];
    added->sort = unit_random(seed) % 2 ? GLOBAL : (root_sort)(unit_random(seed) % SORT_COUNT);
    (void)snprintf(added->name, sizeof added->name, "%s%u.v%03u%s", prefixes[added->sort],
                   added->sort == GLOBAL ? (unsigned)(unit_random(seed) % 3) : 0, (unsigned)state->count,
                   unit_random(seed) % 12 == 0 ? "_demoted" : "");
    added->root = made_root(&state->made, kinds[added->sort], added->name);
    state->count++;
}

/* Most edges lead forwards, or one cycle would take in nearly everything. */
static void make_graph(oracle *state, uint64_t *seed)
{
    made_heap *made = &state->made;
    uint32_t root_count = 1 + (uint32_t)(unit_random(seed) % (unit_random(seed) % 2 ? 6 : MAX_ROOTS));
    uint32_t block_count = 1 + (uint32_t)(unit_random(seed) % (MAX_NODES - MAX_ROOTS - 1));
    while (state->count < root_count)
        add_root(state, seed);
    for (hf_node_id node = root_count + 1; node <= root_count + block_count; node++) {
        hf_space space = unit_random(seed) % 8 ? HF_SPACE_HEAP : (hf_space)(unit_random(seed) % HF_SPACE_COUNT);
        made_node(made, space, unit_random(seed) % 5 ? "data" : "closure f", 16 + 8 * (unit_random(seed) % 9));
        uint64_t below = node - root_count - 1;
        bool from_root = below == 0 || unit_random(seed) % block_count < root_count / 2;
        made_edge(made,
                  (hf_node_id)(from_root ? 1 + unit_random(seed) % root_count : node - 1 - unit_random(seed) % below),
                  node);
    }
    for (uint64_t extra = unit_random(seed) % block_count; extra > 0; extra--) {
        hf_node_id one = root_count + 1 + (hf_node_id)(unit_random(seed) % block_count);
        hf_node_id other = root_count + 1 + (hf_node_id)(unit_random(seed) % block_count);
        bool is_forwards = unit_random(seed) % 20 != 0;
        made_edge(made, is_forwards ? HF_MIN(one, other) : one, is_forwards ? HF_MAX(one, other) : other);
    }
    for (hf_node_id root = 1; root <= root_count; root++) {
        if (unit_random(seed) % 3 != 0)
            made_edge(made, root, root_count + 1 + (hf_node_id)(unit_random(seed) % block_count));
    }
}

static uint64_t weight_of(const oracle *state, hf_node_id node)
{
    return hf_amount_weight(hf_node_amount(&state->heap->graph, node));
}

static void visit(const oracle *state, claimant *walker, hf_node_id node)
{
    const hf_heap_graph *graph = &state->heap->graph;
    for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        hf_node_id target = graph->edges[edge];
        walker->holds[target] |= node == walker->root;
        if (walker->reaches[target])
            continue;
        walker->reaches[target] = true;
        walker->reach += weight_of(state, target);
        visit(state, walker, target);
    }
}

static void measure(const oracle *state, claimant *walker)
{
    visit(state, walker, walker->root);
    size_t value_count = 0;
    for (hf_node_id node = 0; node < MAX_NODES; node++) {
        if (walker->holds[node])
            walker->only_value = value_count++ == 0 ? node : 0;
    }
    bool is_call = walker->sort == CALL || walker->sort == LIBRARY_CALL;
    hf_string_id type = hf_node_shape(&state->heap->graph, walker->only_value)->type;
    bool is_closure = !is_call && strcmp(hf_code_name(state->heap->code, type), "closure f") == 0;
    walker->preference =
        (2 * walker->sort + is_closure) * MAX_NODES + (is_call ? MAX_ROOTS - walker->root : walker->root);
    walker->tier = walker->sort <= CALL ? 0 : walker->sort;
    walker->tier = strstr(walker->name, "_demoted") ? SORT_COUNT : walker->tier;
}

static bool reaches_a_value(const claimant *outer, const claimant *inner)
{
    for (hf_node_id node = 0; node < MAX_NODES; node++) {
        if (inner->holds[node] && outer->reaches[node])
            return true;
    }
    return false;
}

static int compare_preferences(const void *left, const void *right)
{
    return HF_COMPARE(((const claimant *)left)->preference, ((const claimant *)right)->preference);
}

static int compare_turns(const void *left_item, const void *right_item)
{
    const claimant *left = left_item;
    const claimant *right = right_item;
    if (left->tier != right->tier)
        return HF_COMPARE(left->tier, right->tier);
    return left->reach != right->reach ? HF_COMPARE(left->reach, right->reach) : compare_preferences(left, right);
}

static void merge_aliases(oracle *state)
{
    qsort(state->claimants, state->count, sizeof(claimant), compare_preferences);
    size_t kept = 0;
    for (size_t index = 0; index < state->count; index++) {
        const claimant *added = &state->claimants[index];
        size_t same = 0;
        while (same < kept && (added->only_value == 0 || state->claimants[same].only_value != added->only_value))
            same++;
        if (same == kept && reaches_a_value(added, added))
            state->claimants[kept++] = *added;
        else if (same < kept && added->sort == state->claimants[same].sort)
            state->claimants[same].tier = HF_MAX(state->claimants[same].tier, added->tier);
    }
    state->count = kept;
}

static void demote_borrowers(oracle *state)
{
    for (claimant *call = state->claimants; call < state->claimants + state->count; call++) {
        for (const claimant *global = state->claimants; global < state->claimants + state->count; global++) {
            if (call->sort == CALL && call->tier == 0 && global->sort == GLOBAL && global->tier == 0 &&
                reaches_a_value(global, call))
                call->tier = 1;
        }
    }
}

/* Of what `taker` would take now, the weight that `other` reaches. */
static uint64_t weight_wanted(const oracle *state, const claimant *taker, const claimant *other)
{
    uint64_t weight = 0;
    for (hf_node_id node = 1; node < state->heap->graph.node_count; node++)
        weight += !state->owner[node] && taker->reaches[node] && other->reaches[node] ? weight_of(state, node) : 0;
    return weight;
}

static claimant *find_rival(oracle *state, claimant *next)
{
    claimant *best = next;
    if (weight_wanted(state, next, next) < HF_MAX(1, hf_amount_weight(state->heap->total) / 100))
        return best;
    for (claimant *rival = next + 1; rival < state->claimants + state->count; rival++) {
        bool is_rival = rival->tier == next->tier && rival->reach <= next->reach + next->reach / 20 &&
                        rival->preference < best->preference && weight_wanted(state, next, rival) > 0;
        for (const claimant *overtaken = next; is_rival && overtaken < rival; overtaken++)
            is_rival = !reaches_a_value(rival, overtaken);
        best = is_rival ? rival : best;
    }
    return best;
}

static void take_turns(oracle *state)
{
    qsort(state->claimants, state->count, sizeof(claimant), compare_turns);
    for (claimant *next = state->claimants; next < state->claimants + state->count; next++) {
        for (claimant *rival; (rival = find_rival(state, next)) != next; state->overtakings++) {
            claimant moved = *rival;
            memmove(next + 1, next, (size_t)(rival - next) * sizeof *next);
            *next = moved;
        }
        for (hf_node_id node = 0; node < MAX_NODES; node++) {
            if (!state->owner[node] && next->reaches[node])
                state->owner[node] = next;
        }
    }
}

static hf_owner_id id_of(const oracle *state, const claimant *wanted)
{
    const hf_owners *owners = &state->heap->owners;
    hf_owner_id id = 1;
    while (id < owners->list.count && strcmp(owners->list.items[id].short_name, wanted->name) != 0)
        id++;
    assert_true(id < owners->list.count);
    return id;
}

static void check_co_holders(const oracle *state, hf_owner_id id, const uint64_t *also_held, const hf_owner_id *ids)
{
    hf_co_holders holders;
    assert_ok(hf_co_holders_of(&state->heap->owners, id, &holders));
    size_t count = 0;
    size_t listed_count = 0;
    for (size_t index = 0; index < state->count; index++) {
        count += also_held[index] > 0;
        size_t place = 0;
        while (place < HF_MAX_CO_HOLDERS && holders.owners[place] != ids[index])
            place++;
        listed_count += place < HF_MAX_CO_HOLDERS;
        if (place < HF_MAX_CO_HOLDERS)
            assert_int_equal(holders.bytes[place], also_held[index]);
        else
            assert_true(also_held[index] <= holders.bytes[HF_MAX_CO_HOLDERS - 1]);
    }
    assert_int_equal(holders.count, count);
    assert_int_equal(listed_count, HF_MIN(count, (size_t)HF_MAX_CO_HOLDERS));
}

/* For a whole owner, or for a module. */
static void check_figures(const oracle *state, hf_owner_id id, const hf_owner_id *ids)
{
    const hf_owners *owners = &state->heap->owners;
    hf_owner expected = {0};
    uint64_t also_held[MAX_ROOTS] = {0};
    for (hf_node_id node = (hf_node_id)state->made.roots.count + 1; node < state->heap->graph.node_count; node++) {
        bool is_owned = hf_owner_is_in(owners, ids[state->owner[node] - state->claimants], id);
        bool is_reached = false;
        bool is_shared = false;
        for (size_t index = 0; index < state->count; index++) {
            bool is_member = hf_owner_is_in(owners, ids[index], id);
            if (!state->claimants[index].reaches[node])
                continue;
            is_reached |= is_member;
            is_shared |= !is_member;
            also_held[index] += is_owned && !is_member ? weight_of(state, node) : 0;
        }
        hf_amount amount = hf_node_amount(&state->heap->graph, node);
        hf_amount_add(&expected.owned, is_owned ? amount : (hf_amount){0});
        hf_amount_add(&expected.exclusive, is_shared ? (hf_amount){0} : amount);
        hf_amount_add(&expected.reachable, is_reached ? amount : (hf_amount){0});
    }
    expected.reachable.blocks = 0;
    assert_memory_equal(&owners->list.items[id].owned, &expected.owned, sizeof(hf_amount));
    assert_memory_equal(&owners->list.items[id].exclusive, &expected.exclusive, sizeof(hf_amount));
    assert_memory_equal(&owners->list.items[id].reachable, &expected.reachable, sizeof(hf_amount));
    check_co_holders(state, id, also_held, ids);
}

static size_t compare_with_oracle(const oracle *state)
{
    const hf_owners *owners = &state->heap->owners;
    hf_owner_id ids[MAX_ROOTS] = {0};
    for (size_t index = 0; index < state->count; index++)
        ids[index] = id_of(state, &state->claimants[index]);
    for (hf_node_id node = (hf_node_id)state->made.roots.count + 1; node < state->heap->graph.node_count; node++)
        assert_int_equal(owners->of_node[node], ids[state->owner[node] - state->claimants]);
    size_t module_count = 0;
    for (hf_owner_id id = 1; id < owners->list.count; id++) {
        check_figures(state, id, ids);
        module_count += owners->list.items[id].form == HF_OWNER_MODULE;
    }
    assert_int_equal(owners->list.count, 1 + state->count + module_count);
    return module_count;
}

/* Each owner's group has what it owns, so the tree has every node once. */
static void check_tree(hf_heap *heap)
{
    assert_ok(hf_heap_need_owned(heap));
    const hf_group *groups = heap->owned.groups.items;
    assert_memory_equal(&groups[0].retained, &heap->total, sizeof(hf_amount));
    for (hf_group_id id = 1; id < heap->owned.groups.count; id++) {
        if (groups[id].is_holder)
            assert_memory_equal(&groups[id].retained, &heap->owners.list.items[groups[id].holder].owned,
                                sizeof(hf_amount));
    }
}

static void owners_are_those_of_the_naive_rule(void **unused)
{
    (void)unused;
    size_t overtakings = 0;
    size_t modules = 0;
    for (uint64_t trial = 1; trial <= (unit_is_soaking() ? 20000 : 400); trial++) {
        oracle *state = hf_new(oracle);
        assert_non_null(state);
        uint64_t seed = trial;
        make_graph(state, &seed);
        state->heap = made_open(&state->made);
        hf_setting demote = {"demote", "_demoted$"};
        assert_ok(hf_heap_rule_owners(state->heap, &(hf_settings){&demote, 1, 1}, (hf_owner_rules){0}));
        check_tree(state->heap);

        for (size_t index = 0; index < state->count; index++)
            measure(state, &state->claimants[index]);
        merge_aliases(state);
        demote_borrowers(state);
        take_turns(state);
        modules += compare_with_oracle(state);
        overtakings += state->overtakings;
        hf_heap_close(state->heap);
        made_heap_deinit(&state->made);
        hf_free(state);
    }
    assert_true(overtakings >= 10);
    assert_true(modules >= 10);
}

static uint64_t weight_freed_without(const hf_heap *heap, const hf_owner *whole, hf_node_id field)
{
    hf_search search;
    assert_ok(hf_search_init(&search, &heap->graph, 0));
    search.found[field] = true;
    hf_search_spread(&search, 0);
    hf_amount freed = heap->total;
    for (uint32_t place = 0; place < search.count; place++)
        hf_amount_subtract(&freed, hf_node_amount(&heap->graph, search.tree.node[place]));
    hf_search_deinit(&search);
    return HF_MIN(hf_amount_weight(freed), hf_amount_weight(whole->exclusive));
}

/* Returns how many fields are parts. */
static size_t check_parts(const hf_heap *heap)
{
    const hf_owner *list = heap->owners.list.items;
    size_t field_count = 0;
    uint64_t in_parts = 0;
    hf_owner_id whole = 0;
    for (hf_owner_id id = 1; id < heap->owners.list.count; id++) {
        if (list[id].whole == 0)
            continue;
        whole = list[id].whole;
        in_parts += hf_amount_weight(list[id].owned);
        field_count += list[id].form == HF_OWNER_FIELD;
        assert_true(list[id].owned.bytes <= list[id].reachable.bytes);
        assert_true(list[id].reachable.bytes <= list[whole].reachable.bytes);
        if (list[id].form == HF_OWNER_FIELD)
            assert_true(hf_amount_weight(list[id].exclusive) <=
                        weight_freed_without(heap, &list[whole], list[id].value));
    }
    assert_int_equal(in_parts, hf_amount_weight(list[whole].owned));
    return field_count;
}

static void parts_divide_their_whole(void **unused)
{
    (void)unused;
    size_t field_count = 0;
    for (uint64_t trial = 1; trial <= (unit_is_soaking() ? 20000 : 1000); trial++) {
        made_heap made = {0};
        uint64_t seed = trial;
        made_at_random(&made, &seed, 60, (uint32_t)(trial % 20));
        for (hf_node_id node = (hf_node_id)made.roots.count + 1; node <= made.shapes.count; node++) {
            made.shapes.items[node - 1].bytes *= 1000;
            made_labels(&made, node, "a b c");
        }
        hf_heap *heap = made_open(&made);
        check_tree(heap);
        field_count += check_parts(heap);
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
    assert_true(field_count >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owners_are_those_of_the_naive_rule),
        cmocka_unit_test(parts_divide_their_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
