/* The results that a heap's questions share. Each comes from the index if it is there, under a key that has all that it
 * depends on. */
#include "analysis/heap/heap.h"

#include "analysis/heap/dominators.h"
#include "analysis/heap/kept.h"
#include "analysis/heap/packed.h"

/* A diff renames the roots of a heap that it has opened. */
static uint64_t hash_roots(const hf_heap *heap)
{
    uint64_t hash = 0;
    for (size_t index = 0; index < heap->graph.roots.count; index++) {
        const hf_root *root = &heap->graph.roots.items[index];
        const char *name = hf_code_name(heap->code, root->name);
        hash = hf_hash_u64(hash + hf_hash_bytes(name, strlen(name))) + (uint32_t)root->slot;
    }
    return hash;
}

/* It stays empty for owners that fill in or follow a plan, which belongs to one question. */
static void append_key(const hf_heap *heap, hf_heap_result result, const char *name, hf_buffer *key)
{
    const hf_owner_rules *rules = &heap->owner_rules;
    if (!heap->source->index || (result >= HF_RESULT_OWNERS && rules->plan))
        return;
    bool is_folded = result == HF_RESULT_DOMINATORS || result == HF_RESULT_PATHS;
    unsigned parts = HF_GRAPH_SAMPLES | (is_folded || result >= HF_RESULT_OWNERS ? HF_GRAPH_FIELDS : 0);
    hf_buffer_string(key, name, strlen(name));
    hf_buffer_u32(key, heap->parts & parts);
    hf_buffer_u64(key, hash_roots(heap));
    if (result < HF_RESULT_OWNERS)
        return;
    hf_buffer_u8(key, rules->is_for_matching);
    hf_buffer_u8(key, rules->never_splits);
    hf_buffer_append(key, rules->demoted.bytes, rules->demoted.length);
}

static hf_error *obtain(hf_heap *heap, hf_heap_result result, const char *name, const hf_result_type *type,
                        void *context)
{
    hf_buffer key = {0};
    append_key(heap, result, name, &key);
    hf_error *error = hf_buffer_error(&key);
    if (!error)
        error = hf_result_obtain(heap->source, heap->snapshot, (hf_slice){(const char *)key.bytes, key.length}, type,
                                 context, &heap->shelves[result]);
    hf_buffer_deinit(&key);
    return hf_heap_name_source(heap, error);
}

/* ---- Holders and owners ---- */

static hf_error *compute_holders(void *context, hf_shelf *shelf)
{
    hf_heap *heap = context;
    return hf_holders_compute(&heap->graph, heap->code, shelf, &heap->holders);
}

static void pack_holders(void *context, hf_packer *packer)
{
    hf_heap *heap = context;
    hf_pack_holders(packer, &heap->holders, &heap->graph);
}

static void discard_holders(void *context)
{
    hf_holders_deinit(&((hf_heap *)context)->holders);
}

hf_error *hf_heap_need_holders(hf_heap *heap)
{
    static const hf_result_type type = {compute_holders, pack_holders, discard_holders};
    return heap->holders.of_node ? NULL : obtain(heap, HF_RESULT_HOLDERS, "holders", &type, heap);
}

static hf_error *compute_owners(void *context, hf_shelf *shelf)
{
    hf_heap *heap = context;
    return hf_owners_compute(&heap->graph, heap->code, hf_amount_weight(heap->total), &heap->owner_rules,
                             heap->source->warnings, shelf, &heap->owners);
}

static void pack_owners(void *context, hf_packer *packer)
{
    hf_heap *heap = context;
    hf_pack_owners(packer, &heap->owners, &heap->graph);
}

static void discard_owners(void *context)
{
    hf_owners_deinit(&((hf_heap *)context)->owners);
}

hf_error *hf_heap_need_owners(hf_heap *heap)
{
    static const hf_result_type type = {compute_owners, pack_owners, discard_owners};
    return heap->owners.of_node ? NULL : obtain(heap, HF_RESULT_OWNERS, "owners", &type, heap);
}

/* ---- Censuses ---- */

typedef struct {
    const hf_heap_graph *graph;
    const uint32_t *key_of_node;
    hf_node_census *census;
} census_job;

static hf_error *compute_census(void *context, hf_shelf *shelf)
{
    (void)shelf;
    const census_job *job = context;
    return hf_node_census_take(job->graph, job->key_of_node, job->census);
}

static void pack_census(void *context, hf_packer *packer)
{
    hf_pack_fixed_vector(packer, ((census_job *)context)->census);
}

static void discard_census(void *context)
{
    hf_vector_deinit(((census_job *)context)->census);
}

static hf_error *need_census(hf_heap *heap, hf_heap_result result, const char *name, census_job job)
{
    static const hf_result_type type = {compute_census, pack_census, discard_census};
    return job.census->count > 0 ? NULL : obtain(heap, result, name, &type, &job);
}

hf_error *hf_heap_need_census_by_holder(hf_heap *heap)
{
    HF_TRY(hf_heap_need_holders(heap));
    return need_census(heap, HF_RESULT_BY_HOLDER, "by holder",
                       (census_job){&heap->graph, heap->holders.of_node, &heap->by_holder});
}

hf_error *hf_heap_need_census_by_owner(hf_heap *heap)
{
    HF_TRY(hf_heap_need_owners(heap));
    return need_census(heap, HF_RESULT_BY_OWNER, "by owner",
                       (census_job){&heap->graph, heap->owners.of_node, &heap->by_owner});
}

/* ---- Folded trees ---- */

typedef struct {
    hf_heap *heap;
    hf_folded_tree *folded;
    bool places_nodes;
} tree_job;

static hf_error *fold_dominators(const tree_job *job, hf_shelf *shelf)
{
    const hf_heap *heap = job->heap;
    hf_dominance dominance = {0};
    hf_error *error = hf_dominance_compute(&heap->graph, &dominance);
    if (!error && job->places_nodes && !hf_shelf_array_new(shelf, &job->folded->found_as, heap->graph.node_count))
        error = &hf_out_of_memory;
    if (!error)
        error = hf_folded_dominators_compute(&heap->graph, heap->holders.of_node, &dominance, job->folded);
    hf_dominance_deinit(&dominance);
    return error;
}

static hf_error *fold_paths(const tree_job *job, hf_shelf *shelf, hf_spanning_tree *tree)
{
    const hf_heap *heap = job->heap;
    HF_TRY(hf_shortest_paths_compute(&heap->graph, &heap->holders, tree));
    return hf_folded_tree_compute(&heap->graph, (hf_tree_holders){heap->holders.of_node}, tree, shelf, job->folded);
}

static hf_error *fold_owned(const tree_job *job, hf_shelf *shelf, hf_spanning_tree *tree)
{
    const hf_heap *heap = job->heap;
    const hf_owners *owners = &heap->owners;
    HF_TRY(hf_owned_paths_compute(&heap->graph, owners->of_node, &owners->starts, tree));
    hf_owner_id *modules = hf_array_new(hf_owner_id, owners->list.count);
    if (!modules)
        return &hf_out_of_memory;
    for (hf_owner_id id = 1; id < owners->list.count; id++)
        modules[id] = owners->list.items[id].module;
    hf_error *error =
        hf_folded_tree_compute(&heap->graph, (hf_tree_holders){owners->of_node, modules}, tree, shelf, job->folded);
    hf_free(modules);
    return error;
}

static hf_error *compute_tree(void *context, hf_shelf *shelf)
{
    const tree_job *job = context;
    if (job->folded == &job->heap->dominators)
        return fold_dominators(job, shelf);
    hf_spanning_tree tree = {0};
    hf_error *error = job->folded == &job->heap->paths ? fold_paths(job, shelf, &tree) : fold_owned(job, shelf, &tree);
    hf_spanning_tree_deinit(&tree);
    return error;
}

static void pack_tree(void *context, hf_packer *packer)
{
    const tree_job *job = context;
    hf_pack_folded_tree(packer, job->folded, &job->heap->graph);
}

static void discard_tree(void *context)
{
    hf_folded_tree_deinit(((tree_job *)context)->folded);
}

static hf_error *need_tree(hf_heap_result result, const char *name, tree_job job)
{
    static const hf_result_type type = {compute_tree, pack_tree, discard_tree};
    if (job.folded->groups.count > 0 && (job.folded->found_as || !job.places_nodes))
        return NULL;
    hf_shelf_close(job.heap->shelves[result]);
    job.heap->shelves[result] = NULL;
    hf_folded_tree_deinit(job.folded);
    return obtain(job.heap, result, name, &type, &job);
}

hf_error *hf_heap_need_dominators(hf_heap *heap)
{
    HF_TRY(hf_heap_need_holders(heap));
    return need_tree(HF_RESULT_DOMINATORS, "dominators", (tree_job){heap, &heap->dominators, false});
}

hf_error *hf_heap_need_dominators_of_nodes(hf_heap *heap)
{
    HF_TRY(hf_heap_need_holders(heap));
    return need_tree(HF_RESULT_DOMINATORS, "dominators of nodes", (tree_job){heap, &heap->dominators, true});
}

hf_error *hf_heap_need_paths(hf_heap *heap)
{
    HF_TRY(hf_heap_need_holders(heap));
    return need_tree(HF_RESULT_PATHS, "paths", (tree_job){heap, &heap->paths, true});
}

hf_error *hf_heap_need_owned(hf_heap *heap)
{
    HF_TRY(hf_heap_need_owners(heap));
    return need_tree(HF_RESULT_OWNED, "owned", (tree_job){heap, &heap->owned, true});
}

/* ---- Single nodes ---- */

static hf_error *compute_retained(void *context, hf_shelf *shelf)
{
    hf_heap *heap = context;
    return hf_retained_compute(&heap->graph, shelf, &heap->retained);
}

static void pack_retained(void *context, hf_packer *packer)
{
    hf_heap *heap = context;
    hf_pack_array(packer, &heap->retained.dominators, heap->graph.node_count);
    hf_pack_array(packer, &heap->retained.weights, heap->graph.node_count);
    hf_pack_fixed_vector(packer, &heap->retained.great_weights);
}

static void discard_retained(void *context)
{
    hf_retained_deinit(&((hf_heap *)context)->retained);
}

hf_error *hf_heap_need_retained(hf_heap *heap)
{
    static const hf_result_type type = {compute_retained, pack_retained, discard_retained};
    return heap->retained.weights ? NULL : obtain(heap, HF_RESULT_RETAINED, "retained", &type, heap);
}

static hf_error *compute_parents(void *context, hf_shelf *shelf)
{
    hf_heap *heap = context;
    if (!hf_shelf_array_new(shelf, &heap->parents, heap->graph.node_count))
        return &hf_out_of_memory;
    return hf_owned_parents_find(&heap->graph, heap->owners.of_node, &heap->owners.starts, heap->parents);
}

static void pack_parents(void *context, hf_packer *packer)
{
    hf_heap *heap = context;
    hf_pack_array(packer, &heap->parents, heap->graph.node_count);
}

static void discard_parents(void *context)
{
    hf_shelf_array_drop(NULL, (void *)&((hf_heap *)context)->parents);
}

hf_error *hf_heap_need_parents(hf_heap *heap)
{
    static const hf_result_type type = {compute_parents, pack_parents, discard_parents};
    HF_TRY(hf_heap_need_owners(heap));
    return heap->parents ? NULL : obtain(heap, HF_RESULT_PARENTS, "parents", &type, heap);
}

void hf_heap_drop_results(hf_heap *heap, hf_heap_result first)
{
    for (hf_heap_result result = first; result < HF_RESULT_COUNT; result++) {
        hf_shelf_close(heap->shelves[result]);
        heap->shelves[result] = NULL;
    }
    discard_owners(heap);
    hf_vector_deinit(&heap->by_owner);
    hf_folded_tree_deinit(&heap->owned);
    discard_parents(heap);
    if (first == HF_RESULT_OWNERS)
        return;
    discard_holders(heap);
    hf_vector_deinit(&heap->by_holder);
    hf_folded_tree_deinit(&heap->dominators);
    hf_folded_tree_deinit(&heap->paths);
    discard_retained(heap);
}
