/* Each root holder in turn walks all that it reaches, and adds itself to each node's set of sharers. A set is a shared
 * holder, made once from the set before it. A set that is full stops a walk, since all that lies beyond is then full
 * too: a node is visited at most HF_MAX_NAMED_SHARERS + 1 times, and just once if nothing is shared. */
#include "analysis/heap/holders.h"

#include "analysis/heap/names.h"
#include "analysis/stacks/sites.h"
#include "model/node_queue.h"

enum {
    SHORT_LABEL_BYTES = 40
};

typedef struct {
    hf_root_kind kind;
    bool is_library;
    const char *name;
    int32_t slot;
    hf_node_id first_root;
    hf_node_id last_root;
} root_set;

typedef struct {
    const hf_heap_graph *graph;
    const hf_code *code;
    hf_holders *holders;
    hf_strings root_keys; /* key N is root_sets.items[N - 1] */
    hf_vector(root_set) root_sets;
    hf_string_id first_thread;
    bool has_several_threads;
    hf_buffer text;

    hf_holder_id walker;
    hf_holder_id first_made; /* the sets from here on were made in this walk */
    hf_u32_vector extended;  /* by holder: it with a walker added, valid if made in this walk */
    hf_node_queue pending;
    uint32_t held_count;
} builder;

/* A root without a name goes by its code, as a finaliser does. */
static hf_string_id root_name(const hf_code *code, const hf_root *root)
{
    return root->name != 0 ? root->name : hf_innermost_frame(code, root->location).function;
}

static hf_error *add_root(builder *state, hf_node_id node)
{
    const hf_root *root = hf_node_root(state->graph, node);
    if (state->first_thread == 0)
        state->first_thread = root->thread;
    state->has_several_threads |= root->thread != 0 && root->thread != state->first_thread;

    hf_string_id name = root_name(state->code, root);
    uint32_t key[] = {root->kind, name, (uint32_t)root->slot};
    hf_string_id id;
    HF_TRY(hf_strings_intern(&state->root_keys, key, sizeof key, &id));
    if (id > state->root_sets.count) {
        const char *text = name != 0 ? hf_code_name(state->code, name) : "<unnamed>";
        root_set added = {root->kind, hf_is_library_function(text), hf_source_spelling(text), root->slot, node, node};
        return hf_vector_push(&state->root_sets, added);
    }
    root_set *set = &state->root_sets.items[id - 1];
    state->holders->next_root[set->last_root] = node;
    set->last_root = node;
    return NULL;
}

/* What outlives a call comes first, being the likelier cause of a leak. */
static int kind_rank(hf_root_kind kind)
{
    if (kind == HF_ROOT_STACK)
        return HF_ROOT_KIND_COUNT;
    return kind == HF_ROOT_RUNTIME || kind == HF_ROOT_WEAK ? HF_ROOT_KIND_COUNT + (int)kind : (int)kind;
}

static int compare_root_sets(const void *left_item, const void *right_item)
{
    const root_set *left = left_item;
    const root_set *right = right_item;
    if (left->kind != right->kind)
        return HF_COMPARE(kind_rank(left->kind), kind_rank(right->kind));
    if (left->is_library != right->is_library)
        return HF_COMPARE(left->is_library, right->is_library);
    int order = strcmp(left->name, right->name);
    if (order != 0)
        return order;
    if (left->slot != right->slot)
        return HF_COMPARE(left->slot, right->slot);
    return HF_COMPARE(left->first_root, right->first_root);
}

static void describe_roots(builder *state, const root_set *set)
{
    const hf_root *first = hf_node_root(state->graph, set->first_root);
    hf_frame frame = hf_innermost_frame(state->code, first->location);
    bool other_lines = false;
    bool other_threads = false;
    for (hf_node_id node = set->first_root; node != 0; node = state->holders->next_root[node]) {
        const hf_root *root = hf_node_root(state->graph, node);
        other_lines |= hf_innermost_frame(state->code, root->location).line != frame.line;
        other_threads |= root->thread != first->thread;
    }

    hf_buffer *text = &state->text;
    hf_append_position(text, state->code, frame);
    if (text->length > 0 && other_lines)
        hf_buffer_append_text(text, " and other lines");
    if (first->thread != 0 && state->has_several_threads)
        hf_buffer_printf(text, "%s%s%s", text->length > 0 ? ", " : "", hf_code_name(state->code, first->thread),
                         other_threads ? " and others" : "");
}

static hf_error *add_root_holder(builder *state, const root_set *set)
{
    hf_holders *holders = state->holders;
    hf_holder holder = {.sharers = {(hf_holder_id)holders->list.count}, .sharer_count = 1};
    holder.kind = set->kind;
    holder.first_root = set->first_root;

    hf_buffer_append_text(&state->text, set->name);
    if (set->slot >= 0)
        hf_buffer_printf(&state->text, "[%d]", (int)set->slot);
    holder.name = hf_keep_text(&holders->texts, &state->text);
    hf_string_id slot_name = hf_node_root(state->graph, set->first_root)->slot_name;
    holder.slot_name = slot_name ? hf_code_name(state->code, slot_name) : holder.name;
    describe_roots(state, set);
    holder.detail = hf_keep_text(&holders->texts, &state->text);
    if (!holder.name || !holder.detail)
        return &hf_out_of_memory;
    return hf_vector_push(&holders->list, holder);
}

static hf_error *add_root_holders(builder *state)
{
    if (!state->holders->next_root)
        return &hf_out_of_memory;
    for (hf_node_id node = 1; node <= state->graph->roots.count; node++)
        HF_TRY(add_root(state, node));
    hf_vector_sort(&state->root_sets, compare_root_sets);

    HF_TRY(hf_vector_push(&state->holders->list, (hf_holder){.name = "", .detail = ""}));
    for (size_t index = 0; index < state->root_sets.count; index++)
        HF_TRY(add_root_holder(state, &state->root_sets.items[index]));
    state->holders->first_shared = (hf_holder_id)state->holders->list.count;
    return NULL;
}

/* Replaces a holder by the one that also has the walker. */
static hf_error *add_walker(builder *state, hf_holder_id *holder)
{
    hf_holders *holders = state->holders;
    HF_TRY(hf_vector_extend(&state->extended, holders->list.count));
    hf_holder_id *extended = &state->extended.items[*holder];
    if (*extended < state->first_made) {
        if (holders->list.count == UINT32_MAX)
            return hf_error_create(HF_ERROR_LIMIT, "the snapshot has over 4 billion sets of roots");
        hf_holder set = {.sharer_count = holders->list.items[*holder].sharer_count, .name = "", .detail = ""};
        memcpy(set.sharers, holders->list.items[*holder].sharers, sizeof set.sharers);
        if (set.sharer_count < HF_MAX_NAMED_SHARERS)
            set.sharers[set.sharer_count++] = state->walker;
        else
            set.has_more_sharers = true;
        HF_TRY(hf_vector_push(&holders->list, set));
        *extended = (hf_holder_id)holders->list.count - 1;
    }
    *holder = *extended;
    return NULL;
}

static bool stops_walk(const builder *state, hf_holder_id holder)
{
    return holder == state->walker || holder >= state->first_made ||
           state->holders->list.items[holder].has_more_sharers;
}

static hf_error *follow_edges(builder *state, hf_node_range sources)
{
    const hf_node_id *edges = state->graph->edges;
    hf_holder_id *of_node = state->holders->of_node;
    const hf_holder_id walker = state->walker;
    uint32_t found_count = 0;
    for (uint32_t edge = state->graph->first_edge[sources.first], end = state->graph->first_edge[sources.end];
         edge < end; edge++) {
        hf_node_id target = edges[edge];
        if (of_node[target] == 0) {
            of_node[target] = walker;
            found_count++;
        } else if (stops_walk(state, of_node[target])) {
            continue;
        } else {
            HF_TRY(add_walker(state, &of_node[target]));
        }
        HF_TRY(hf_node_queue_add(&state->pending, target));
    }
    state->held_count += found_count;
    return NULL;
}

static hf_error *walk_from(builder *state, hf_node_id root)
{
    state->holders->of_node[root] = state->walker;
    state->held_count++;
    HF_TRY(hf_node_queue_add(&state->pending, root));
    for (hf_node_range sources; hf_node_queue_take(&state->pending, &sources);)
        HF_TRY(follow_edges(state, sources));
    return NULL;
}

static hf_error *assign_holders(builder *state)
{
    hf_holders *holders = state->holders;
    for (state->walker = 1; state->walker < holders->first_shared; state->walker++) {
        state->first_made = (hf_holder_id)holders->list.count;
        hf_node_id root = holders->list.items[state->walker].first_root;
        for (; root != 0; root = holders->next_root[root])
            HF_TRY(walk_from(state, root));
    }
    return state->held_count == state->graph->node_count - 1 ? NULL : hf_unreachable_blocks_error();
}

hf_error *hf_holders_list_roots(const hf_heap_graph *graph, const hf_code *code, hf_holders *holders)
{
    builder state = {.graph = graph, .code = code, .holders = holders};
    holders->next_root = hf_array_new(hf_node_id, graph->roots.count + 1);
    hf_error *error = add_root_holders(&state);
    hf_strings_deinit(&state.root_keys);
    hf_vector_deinit(&state.root_sets);
    hf_buffer_deinit(&state.text);
    return error;
}

hf_error *hf_holders_compute(const hf_heap_graph *graph, const hf_code *code, hf_shelf *shelf, hf_holders *holders)
{
    if (!hf_shelf_array_new(shelf, &holders->of_node, graph->node_count))
        return &hf_out_of_memory;
    HF_TRY(hf_holders_list_roots(graph, code, holders));
    builder state = {.graph = graph, .holders = holders};
    hf_error *error = assign_holders(&state);
    hf_vector_deinit(&state.extended);
    hf_node_queue_deinit(&state.pending);
    return error;
}

void hf_holders_deinit(hf_holders *holders)
{
    hf_vector_deinit(&holders->list);
    hf_free(holders->of_node);
    hf_free(holders->next_root);
    hf_arena_deinit(&holders->texts);
    *holders = (hf_holders){0};
}

const char *hf_holder_kind_name(const hf_holders *holders, hf_holder_id holder)
{
    return holder >= holders->first_shared ? "shared" : hf_root_kind_name(holders->list.items[holder].kind);
}

/* Two names, and more while they fit in `room` bytes. */
static void append_sharers(const hf_holders *holders, const hf_holder *set, size_t room, hf_buffer *text)
{
    size_t start = text->length;
    uint32_t count = 0;
    for (; count < set->sharer_count; count++) {
        const char *name = holders->list.items[set->sharers[count]].name;
        if (count >= 2 && text->length - start + strlen(name) > room)
            break;
        hf_buffer_printf(text, "%s%s", count > 0 ? " + " : "", name);
    }
    if (set->has_more_sharers)
        hf_buffer_append_text(text, " + others");
    else if (count < set->sharer_count)
        hf_buffer_printf(text, " + %u more", (unsigned)(set->sharer_count - count));
}

void hf_holder_append_name(const hf_holders *holders, hf_holder_id holder, hf_buffer *text)
{
    append_sharers(holders, &holders->list.items[holder], SIZE_MAX, text);
}

void hf_holder_append_slot_name(const hf_holders *holders, hf_holder_id holder, hf_buffer *text)
{
    const hf_holder *set = &holders->list.items[holder];
    for (uint32_t index = 0; index < set->sharer_count; index++)
        hf_buffer_printf(text, "%s%s", index > 0 ? " + " : "", holders->list.items[set->sharers[index]].slot_name);
}

hf_holder hf_lasting_sharers(const hf_holders *holders, hf_holder_id holder)
{
    hf_holder set = holders->list.items[holder];
    uint32_t count = 0;
    while (count < set.sharer_count && holders->list.items[set.sharers[count]].kind != HF_ROOT_STACK)
        count++;
    if (count > 0 && count < set.sharer_count) {
        set.sharer_count = count;
        set.has_more_sharers = false;
    }
    return set;
}

const char *hf_holder_append_lasting_name(const hf_holders *holders, hf_holder_id holder, hf_buffer *text)
{
    hf_holder set = hf_lasting_sharers(holders, holder);
    append_sharers(holders, &set, SIZE_MAX, text);
    return hf_holder_kind_name(holders, set.sharer_count == 1 ? set.sharers[0] : holder);
}

void hf_holder_append_label(const hf_holders *holders, hf_holder_id holder, bool in_full, hf_buffer *text)
{
    const hf_holder *set = &holders->list.items[holder];
    append_sharers(holders, set, in_full ? SIZE_MAX : SHORT_LABEL_BYTES, text);
    hf_buffer_printf(text, " (%s%s%s)", hf_holder_kind_name(holders, holder), *set->detail ? ", " : "", set->detail);
}
