/* Each sampled block votes in its context, and in ever wider circles of contexts that share less of its way. A context
 * goes by the narrowest circle that has enough votes. If those disagree it stays unnamed: a wider circle could only
 * hide that. */
#include "analysis/heap/makers.h"

#include "analysis/heap/names.h"
#include "analysis/stacks/sites.h"

/* From the narrowest to the widest. */
static const struct {
    unsigned hops;
    bool has_root;
    unsigned quorum;
} circles[] = {{HF_CONTEXT_HOPS, true, 1}, {HF_CONTEXT_HOPS, false, 1}, {2, false, 2}, {1, true, 1}};

enum {
    AGREEING_PERCENT = 90,
    FUNCTION_QUORUM = 5, /* fewer votes name only the module */

    /* An allocation in OCaml code has one tag and size, so a place that made this many calls C. */
    KINDS_OF_UNMARSHALLING = 3,
};

typedef struct {
    hf_string_id name;
    uint32_t votes;
} candidate;

typedef struct {
    uint32_t votes;
    uint32_t by_library;
    uint32_t by_program;
    candidate functions[2]; /* the leaders */
    candidate modules[2];
    bool is_decided;
    hf_maker maker;
} ballot;

typedef struct {
    hf_string_id function; /* both as the source spells them */
    hf_string_id module;
    bool is_by_library;
    uint32_t kinds;
} site_facts;

typedef struct {
    hf_heap *heap;
    const hf_contexts *contexts;
    site_facts *sites;
    hf_map site_kinds;     /* site and kind */
    hf_map site_samples;   /* context and site -> sampled blocks */
    hf_map ballot_numbers; /* a circle's hash -> index + 1 */
    hf_map function_votes; /* ballot and name -> votes */
    hf_map module_votes;
    hf_vector(ballot) ballots;
    hf_buffer text;
} election;

static uint64_t hash_circle(const hf_way *way, size_t index)
{
    /* A circle that leaves out a block also leaves out in which of its fields the next one is. */
    uint64_t hash = hf_hash_u64(hf_pair((uint32_t)index + 1, circles[index].has_root ? way->root : 0));
    for (unsigned hop = 0; hop < circles[index].hops; hop++) {
        uint32_t field = hop + 1 < circles[index].hops || hop + 1 == HF_CONTEXT_HOPS ? way->hops[hop].field : 0;
        hash = hf_hash_u64(hash + hf_pair(way->hops[hop].kind, field << 8 | way->form));
    }
    return hash;
}

/* An array says what it is, and a large one is so often sampled that it would outvote its neighbours. */
static bool has_vote(const hf_heap_graph *graph, const hf_shape *shape)
{
    return shape->form != HF_FORM_NONE && hf_shape_words(graph, shape) <= HF_WIDEST_RECORD;
}

static hf_error *intern(election *state, hf_slice name, hf_string_id *id_out)
{
    return hf_code_intern_name(&state->heap->source->profile.code, name, id_out);
}

static hf_error *name_sites(election *state)
{
    const hf_heap *heap = state->heap;
    for (size_t site = 0; site < heap->sites.list.count; site++) {
        const hf_heap_site *frames = &heap->sites.list.items[site];
        state->sites[site].is_by_library = hf_is_library_function(hf_code_name(heap->code, frames->innermost.function));
        hf_string_id function =
            (state->sites[site].is_by_library ? hf_heap_site_position(frames) : frames->innermost).function;
        const char *name = hf_source_spelling(hf_code_name(heap->code, function));
        HF_TRY(intern(state, hf_slice_of(name), &state->sites[site].function));
        HF_TRY(intern(state, (hf_slice){name, strcspn(name, ".")}, &state->sites[site].module));
    }
    return NULL;
}

static hf_error *gather_samples(election *state)
{
    const hf_heap_graph *graph = &state->heap->graph;
    for (size_t index = 0; index < graph->samples.count; index++) {
        const hf_node_sample *sample = &graph->samples.items[index];
        uint32_t context = hf_part_context(state->contexts->of_node[sample->node]);
        if (context == 0 || !has_vote(graph, hf_node_shape(graph, sample->node)))
            continue;
        hf_heap_site_id site = state->heap->sites.of_stack[sample->stack];
        uint32_t kind = state->contexts->list.items[context].way.hops[0].kind;
        uint64_t *samples = hf_map_slot(&state->site_samples, hf_pair(context, site));
        uint64_t *of_kind = hf_map_slot(&state->site_kinds, hf_pair(site, kind));
        if (!samples || !of_kind)
            return &hf_out_of_memory;
        ++*samples;
        state->sites[site].kinds += (*of_kind)++ == 0;
    }
    return NULL;
}

static hf_error *add_votes(hf_map *totals, uint32_t number, candidate added, candidate leaders[2])
{
    uint64_t *total = hf_map_slot(totals, hf_pair(number, added.name));
    if (!total)
        return &hf_out_of_memory;
    *total += added.votes;
    candidate *place = &leaders[leaders[0].name != added.name];
    if (*total > place->votes)
        *place = (candidate){added.name, (uint32_t)*total};
    if (leaders[1].votes > leaders[0].votes) {
        leaders[1] = leaders[0];
        leaders[0] = (candidate){added.name, (uint32_t)*total};
    }
    return NULL;
}

static hf_error *vote(election *state, uint64_t circle_hash, hf_heap_site_id site, uint32_t votes)
{
    uint64_t *slot = hf_map_slot(&state->ballot_numbers, circle_hash);
    if (!slot)
        return &hf_out_of_memory;
    if (*slot == 0) {
        HF_TRY(hf_vector_push(&state->ballots, (ballot){0}));
        *slot = state->ballots.count;
    }
    uint32_t number = (uint32_t)*slot;
    ballot *tally = &state->ballots.items[number - 1];
    site_facts facts = state->sites[site];
    tally->votes += votes;
    tally->by_library += facts.is_by_library ? votes : 0;
    tally->by_program += !facts.is_by_library && facts.kinds < KINDS_OF_UNMARSHALLING ? votes : 0;
    HF_TRY(add_votes(&state->function_votes, number, (candidate){facts.function, votes}, tally->functions));
    return add_votes(&state->module_votes, number, (candidate){facts.module, votes}, tally->modules);
}

static hf_error *count_votes(election *state)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->site_samples, &position));) {
        const hf_way *way = &state->contexts->list.items[entry->key >> 32].way;
        for (size_t index = 0; index < HF_COUNT(circles); index++)
            HF_TRY(vote(state, hash_circle(way, index), (hf_heap_site_id)entry->key, (uint32_t)entry->value));
    }
    return NULL;
}

static bool agree(const ballot *tally, uint64_t votes)
{
    return votes * 100 >= (uint64_t)tally->votes * AGREEING_PERCENT;
}

static hf_error *name_both(election *state, const candidate modules[2], hf_string_id *name_out)
{
    const char *first = hf_code_name(state->heap->code, modules[0].name);
    const char *second = hf_code_name(state->heap->code, modules[1].name);
    bool in_order = strcmp(first, second) < 0;
    state->text.length = 0;
    hf_buffer_printf(&state->text, "%s or %s", in_order ? first : second, in_order ? second : first);
    const char *name = hf_buffer_text(&state->text);
    HF_TRY(hf_buffer_error(&state->text));
    return intern(state, hf_slice_of(name), name_out);
}

static hf_error *decide(election *state, ballot *tally)
{
    const candidate *modules = tally->modules;
    tally->is_decided = true;
    tally->maker.is_by_library = agree(tally, tally->by_library);
    tally->maker.is_by_program = tally->by_program > tally->votes / 2;
    bool is_enough = tally->votes >= FUNCTION_QUORUM || state->heap->graph.sample_rate >= 1;
    if (is_enough && agree(tally, tally->functions[0].votes))
        tally->maker.place = tally->functions[0].name;
    else if (agree(tally, modules[0].votes))
        tally->maker.place = modules[0].name;
    else if (agree(tally, (uint64_t)modules[0].votes + modules[1].votes) && modules[0].name != 0 &&
             modules[1].name != 0)
        return name_both(state, modules, &tally->maker.place);
    return NULL;
}

static hf_error *find_maker(election *state, const hf_way *way, hf_maker *maker)
{
    for (size_t index = 0; index < HF_COUNT(circles); index++) {
        const uint64_t *number = hf_map_find(&state->ballot_numbers, hash_circle(way, index));
        ballot *tally = number ? &state->ballots.items[*number - 1] : NULL;
        if (!tally || tally->votes < circles[index].quorum)
            continue;
        if (!tally->is_decided)
            HF_TRY(decide(state, tally));
        *maker = tally->maker;
        break;
    }
    return NULL;
}

static hf_error *elect(election *state, hf_maker *makers)
{
    if (!state->sites)
        return &hf_out_of_memory;
    HF_TRY(name_sites(state));
    HF_TRY(gather_samples(state));
    HF_TRY(count_votes(state));
    for (size_t context = 1; context < state->contexts->list.count; context++) {
        const hf_way *way = &state->contexts->list.items[context].way;
        if (has_vote(&state->heap->graph, &state->heap->graph.shapes.items[way->hops[0].kind]))
            HF_TRY(find_maker(state, way, &makers[context]));
    }
    return NULL;
}

hf_error *hf_makers_find(hf_heap *heap, const hf_contexts *contexts, hf_maker *makers)
{
    HF_TRY(hf_heap_need_sites(heap));
    election state = {heap, contexts, hf_array_new(site_facts, heap->sites.list.count)};
    hf_error *error = elect(&state, makers);
    hf_free(state.sites);
    hf_map_deinit(&state.site_kinds);
    hf_map_deinit(&state.site_samples);
    hf_map_deinit(&state.ballot_numbers);
    hf_map_deinit(&state.function_votes);
    hf_map_deinit(&state.module_votes);
    hf_vector_deinit(&state.ballots);
    hf_buffer_deinit(&state.text);
    return error;
}
