#include "analysis/heap/owner_builder.h"

#include "analysis/heap/spanning_tree.h"

enum {
    SPARE_SUBTRIES = 1 << 23
};

hf_error *hf_owners_add(hf_owner_builder *builder, hf_owner owner, hf_owner_id *id_out)
{
    hf_buffer *text = &builder->text;
    size_t length = text->length;
    hf_string_id id;
    for (unsigned repeat = 1; !text->failed && hf_strings_find(&builder->short_names, text->bytes, text->length, &id);
         repeat++) {
        text->length = length;
        if (repeat == 1)
            hf_buffer_printf(text, " (%s)", owner.kind);
        else
            hf_buffer_printf(text, "#%u", (unsigned)builder->owners->list.count + repeat);
    }
    HF_TRY(hf_buffer_error(text));
    HF_TRY(hf_strings_intern(&builder->short_names, text->bytes, text->length, &id));
    owner.selector =
        hf_arena_printf(&builder->owners->texts, HF_OWNER_PREFIX "%s", hf_strings_text(&builder->short_names, id));
    text->length = 0;
    if (!owner.selector)
        return &hf_out_of_memory;
    owner.name = owner.short_name = owner.selector + strlen(HF_OWNER_PREFIX);
    owner.main_value = owner.value;
    *id_out = (hf_owner_id)builder->owners->list.count;
    return hf_vector_push(&builder->owners->list, owner);
}

static void note_reach(hf_owners *owners, const hf_contest *contest)
{
    for (size_t turn = 0; turn < contest->claimants.count; turn++)
        owners->list.items[contest->claimants.items[turn].id].reachable = contest->claimants.items[turn].reachable;
}

/* The rest of a split owner has its whole's start. */
static hf_error *note_starts(hf_owners *owners, const hf_contest *contest)
{
    for (size_t turn = 0; turn < contest->claimants.count; turn++) {
        const hf_claimant *claimant = &contest->claimants.items[turn];
        if (owners->list.items[claimant->id].form == HF_OWNER_REST && contest->barriers.count > 0)
            continue;
        for (size_t index = 0; index < claimant->start_count; index++) {
            hf_node_id start = contest->starts.items[claimant->first_start + index];
            if (owners->of_node[start] == claimant->id)
                HF_TRY(hf_vector_push(&owners->starts, start));
        }
    }
    return NULL;
}

static hf_error *hand_out(hf_owner_builder *builder)
{
    hf_owners *owners = builder->owners;
    const hf_contest *contest = &builder->contest;
    for (hf_node_id node = (hf_node_id)builder->graph->roots.count + 1; node < builder->graph->node_count; node++) {
        owners->of_node[node] = hf_contest_winner(contest, contest->set_of_node[node]);
        if (owners->of_node[node] == 0)
            return hf_unreachable_blocks_error();
    }

    note_reach(owners, contest);
    for (hf_set_id set = 1; set < contest->amount_of_set.count; set++) {
        if (hf_amount_is_empty(contest->amount_of_set.items[set]))
            continue;
        hf_owned_share share = {hf_contest_winner(contest, set), set, contest->amount_of_set.items[set]};
        hf_owner *owner = &owners->list.items[share.owner];
        hf_amount_add(&owner->owned, share.amount);
        if (set == hf_id_set_of(&owners->sets, share.owner))
            owner->exclusive = share.amount;
        HF_TRY(hf_vector_push(&owners->shares, share));
    }
    return note_starts(owners, contest);
}

/* A node's reachers are now those of the whole heap and those among the parts. */
static hf_error *hand_to_parts(hf_owner_builder *builder, hf_owner_id whole, const hf_contest *parts, hf_map *places)
{
    hf_owners *owners = builder->owners;
    for (hf_node_id node = 1; node < builder->graph->node_count; node++) {
        if (owners->of_node[node] != whole)
            continue;
        hf_set_id outer = builder->contest.set_of_node[node];
        hf_set_id inner = parts->set_of_node[node];
        owners->of_node[node] = hf_contest_winner(parts, inner);
        uint64_t *place = hf_map_find(places, hf_pair(outer, inner));
        if (!place) {
            hf_set_id reachers = hf_id_set_join(&owners->sets, outer, inner);
            HF_TRY(hf_vector_push(&owners->shares, (hf_owned_share){owners->of_node[node], reachers}));
            HF_TRY(hf_map_put(places, hf_pair(outer, inner), owners->shares.count - 1));
        }
        hf_owned_share *share = &owners->shares.items[place ? *place : owners->shares.count - 1];
        hf_amount_add(&share->amount, hf_node_amount(builder->graph, node));
    }
    return NULL;
}

hf_error *hf_owners_divide(hf_owner_builder *builder, hf_owner_id whole, hf_contest *parts)
{
    hf_owners *owners = builder->owners;
    HF_TRY(hf_contest_run(parts, builder->graph, builder->heap_weight, &owners->sets));
    note_reach(owners, parts);
    owners->list.items[whole].member_count = (uint32_t)parts->claimants.count;

    size_t first_share = owners->shares.count;
    hf_map places = {0};
    hf_error *error = hand_to_parts(builder, whole, parts, &places);
    hf_map_deinit(&places);
    hf_set_id only_whole = hf_id_set_of(&owners->sets, whole);
    for (size_t index = first_share; index < owners->shares.count; index++) {
        const hf_owned_share *share = &owners->shares.items[index];
        hf_owner *part = &owners->list.items[share->owner];
        hf_amount_add(&part->owned, share->amount);
        if (share->reachers == hf_id_set_join(&owners->sets, only_whole, hf_id_set_of(&owners->sets, share->owner)))
            part->exclusive = share->amount;
    }
    return error ? error : note_starts(owners, parts);
}

static hf_error *plan_order(const hf_owner_builder *builder)
{
    for (size_t turn = 0; turn < builder->contest.claimants.count; turn++) {
        const char *name = builder->owners->list.items[builder->contest.claimants.items[turn].id].short_name;
        hf_string_id id;
        HF_TRY(hf_strings_intern(&builder->rules->plan->order, name, strlen(name), &id));
    }
    return NULL;
}

static hf_error *find_main_values(hf_owners *owners, hf_search *search)
{
    search->region = owners->of_node;
    for (size_t index = 0; index < owners->starts.count; index++) {
        hf_node_id start = owners->starts.items[index];
        const hf_owner *owner = &owners->list.items[owners->of_node[start]];
        if (owner->value == 0 && owner->form != HF_OWNER_REST)
            hf_search_start_once(search, start);
    }
    uint32_t start_count = search->count;
    hf_search_spread(search, 1);
    uint64_t *weights = hf_search_weigh(search);
    uint64_t *most = hf_array_new(uint64_t, owners->list.count);
    bool has_memory = weights && most;
    for (uint32_t place = 1; has_memory && place < start_count; place++) {
        hf_owner_id id = owners->of_node[search->tree.node[place]];
        if (weights[place] > most[id]) {
            most[id] = weights[place];
            owners->list.items[id].main_value = search->tree.node[place];
        }
    }
    hf_free(weights);
    hf_free(most);
    return has_memory ? NULL : &hf_out_of_memory;
}

static hf_error *choose_main_values(const hf_heap_graph *graph, hf_owners *owners)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, graph, 0);
    if (!error)
        error = find_main_values(owners, &search);
    hf_search_deinit(&search);
    return error;
}

static int compare_shares(const void *left_item, const void *right_item)
{
    const hf_owned_share *left = left_item;
    const hf_owned_share *right = right_item;
    return HF_COMPARE(hf_pair(left->owner, left->reachers), hf_pair(right->owner, right->reachers));
}

static hf_error *build(hf_owner_builder *builder)
{
    const hf_heap_graph *graph = builder->graph;
    const hf_owner_rules *rules = builder->rules;
    hf_owners *owners = builder->owners;
    owners->weights = hf_arena_allocate(&owners->texts, 1, sizeof *owners->weights);
    if (!owners->weights)
        return &hf_out_of_memory;
    HF_TRY(hf_owners_add_roots(builder));
    /* Each kind of division also makes a part for the rest. */
    uint32_t capacity = (uint32_t)owners->list.count + HF_MAX_FIELD_PARTS + HF_MAX_EPHEMERON_PARTS + 2;
    HF_TRY(hf_id_sets_init(&owners->sets, capacity, (size_t)SPARE_SUBTRIES + graph->first_edge[graph->node_count]));
    HF_TRY(hf_contest_run(&builder->contest, graph, builder->heap_weight, &owners->sets));
    HF_TRY(hand_out(builder));
    if (rules->plan && !builder->followed)
        HF_TRY(plan_order(builder));

    if (graph->edge_field && !rules->never_splits)
        HF_TRY(hf_owners_split_by_fields(builder));
    HF_TRY(hf_owners_split_ephemerons(builder));
    if (!rules->is_for_matching)
        HF_TRY(hf_owners_group_by_module(builder));
    hf_vector_sort(&owners->shares, compare_shares);
    return hf_id_sets_error(&owners->sets);
}

hf_error *hf_owners_compute(const hf_heap_graph *graph, const hf_code *code, uint64_t heap_weight,
                            const hf_owner_rules *rules, hf_warnings *warnings, hf_shelf *shelf, hf_owners *owners)
{
    if (!hf_shelf_array_new(shelf, &owners->of_node, graph->node_count))
        return &hf_out_of_memory;
    hf_owner_builder builder = {graph, code, rules, warnings, owners, .heap_weight = heap_weight};
    builder.followed = rules->plan && hf_strings_count(&rules->plan->order) > 1 ? rules->plan : NULL;
    hf_error *error = build(&builder);
    hf_contest_deinit(&builder.contest);
    hf_strings_deinit(&builder.short_names);
    hf_buffer_deinit(&builder.text);
    return error || rules->is_for_matching ? error : choose_main_values(graph, owners);
}

void hf_owners_deinit(hf_owners *owners)
{
    hf_vector_deinit(&owners->list);
    hf_free(owners->of_node);
    hf_holders_deinit(&owners->holders);
    hf_vector_deinit(&owners->roots);
    hf_vector_deinit(&owners->starts);
    hf_id_sets_deinit(&owners->sets);
    hf_vector_deinit(&owners->shares);
    if (owners->weights)
        hf_set_weights_deinit(owners->weights);
    hf_arena_deinit(&owners->texts);
    *owners = (hf_owners){0};
}

void hf_owner_plan_deinit(hf_owner_plan *plan)
{
    hf_strings_deinit(&plan->order);
    hf_split_plan_deinit(&plan->split);
}

static hf_error *add_shares(const hf_owners *owners, hf_owner_id owner)
{
    size_t low = 0;
    for (size_t high = owners->shares.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (owners->shares.items[middle].owner < owner)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < owners->shares.count && owners->shares.items[low].owner == owner; low++)
        HF_TRY(hf_set_weights_add(owners->weights, owners->shares.items[low].reachers,
                                  hf_amount_weight(owners->shares.items[low].amount)));
    return NULL;
}

/* Of two that reach as much of it, the more specific comes first. */
static void rank_co_holder(const hf_owners *owners, hf_owner_id id, uint64_t bytes, hf_co_holders *holders)
{
    uint64_t reach = hf_amount_weight(owners->list.items[id].reachable);
    size_t place = HF_MIN(holders->count, (size_t)HF_MAX_CO_HOLDERS);
    holders->count++;
    for (; place > 0; place--) {
        uint64_t other_reach = hf_amount_weight(owners->list.items[holders->owners[place - 1]].reachable);
        if (holders->bytes[place - 1] > bytes || (holders->bytes[place - 1] == bytes && other_reach <= reach))
            break;
        if (place < HF_MAX_CO_HOLDERS) {
            holders->owners[place] = holders->owners[place - 1];
            holders->bytes[place] = holders->bytes[place - 1];
        }
    }
    if (place < HF_MAX_CO_HOLDERS) {
        holders->owners[place] = id;
        holders->bytes[place] = bytes;
    }
}

static hf_error *find_co_holders(const hf_owners *owners, hf_owner_id id, uint64_t *reached, hf_co_holders *holders)
{
    const hf_owner *owner = &owners->list.items[id];
    HF_TRY(add_shares(owners, id));
    for (hf_owner_id member = 1; owner->form == HF_OWNER_MODULE && member < owners->list.count; member++) {
        if (owners->list.items[member].module == id)
            HF_TRY(add_shares(owners, member));
    }
    HF_TRY(hf_id_sets_weigh(&owners->sets, owners->weights, reached));
    for (hf_owner_id other = 1; other < owners->list.count; other++) {
        if (reached[other] > 0 && other != owner->whole && !hf_owner_is_in(owners, other, id))
            rank_co_holder(owners, other, reached[other], holders);
    }
    return NULL;
}

hf_error *hf_co_holders_of(const hf_owners *owners, hf_owner_id owner, hf_co_holders *holders_out)
{
    *holders_out = (hf_co_holders){0};
    if (hf_amount_weight(owners->list.items[owner].exclusive) == hf_amount_weight(owners->list.items[owner].owned))
        return NULL;
    uint64_t *reached = hf_array_new(uint64_t, owners->list.count);
    hf_error *error = reached ? find_co_holders(owners, owner, reached, holders_out) : &hf_out_of_memory;
    hf_free(reached);
    return error;
}
