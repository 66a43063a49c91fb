/* The ways in which large heaps are analysed quickly, against the plain ones. */
#include "made_heap.h"
#include "unit.h"

#include "arch/checksum.h"
#include "model/edge_batch.h"

enum {
    ROUNDS = 200
};

/* Its blocks have a few shapes between them, as a real heap's do, of which some are huge. */
static hf_heap *open_at_random(made_heap *made, uint64_t *seed, unsigned round)
{
    uint32_t count = 1 + round * round / 10;
    made_at_random(made, seed, count, round % 3 == 0 ? count : round % 20);
    hf_node_id first = (hf_node_id)made->roots.count + 1;
    made_labels(made, first, "left right");
    made->shapes.items[first - 1].bytes <<= round % 2 * 24;
    hf_heap *heap = made_open(made);
    for (hf_node_id node = first; node < heap->graph.node_count; node++)
        heap->graph.shape[node] = first + (uint32_t)(unit_random(seed) % HF_MIN(count, 1 + round % 7));
    return heap;
}

static void for_random_heaps(void (*check)(hf_heap *heap))
{
    uint64_t seed = 5;
    for (unsigned round = 0; round < ROUNDS; round++) {
        made_heap made = {0};
        hf_heap *heap = open_at_random(&made, &seed, round);
        check(heap);
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
}

static void assert_same_groups(const hf_folded_tree *tree, const hf_folded_tree *expected)
{
    assert_int_equal(tree->groups.count, expected->groups.count);
    for (size_t id = 0; id < tree->groups.count; id++) {
        const hf_group *pair[] = {&tree->groups.items[id], &expected->groups.items[id]};
        uint64_t facts[2][16];
        for (size_t side = 0; side < 2; side++) {
            const hf_group *group = pair[side];
            memcpy(facts[side],
                   (uint64_t[16]){group->parent, group->holder, group->shape, group->count, group->entries,
                                  group->longest, group->leads_back, group->fields, group->link_fields, group->indirect,
                                  group->labels.names[0], group->labels.has_more, group->link_labels.names[1],
                                  group->self.bytes, group->self.blocks, group->retained.outside_bytes},
                   sizeof facts[side]);
        }
        assert_memory_equal(facts[0], facts[1], sizeof facts[0]);
    }
    assert_int_equal(tree->samples.count, expected->samples.count);
    for (size_t index = 0; index < tree->samples.count; index++)
        assert_memory_equal(&tree->samples.items[index], &expected->samples.items[index], sizeof(hf_group_samples));
}

static void check_folding(hf_heap *heap)
{
    hf_spanning_tree tree = {0};
    hf_folded_tree expected = {0};
    assert_ok(hf_heap_need_dominators(heap));
    assert_ok(hf_heap_dominators(heap, &tree));
    assert_ok(hf_folded_tree_compute(&heap->graph, (hf_tree_holders){heap->holders.of_node}, &tree, NULL, &expected));
    assert_same_groups(&heap->dominators, &expected);

    assert_ok(hf_heap_need_dominators_of_nodes(heap));
    assert_same_groups(&heap->dominators, &expected);
    for (hf_node_id node = 0; node < heap->graph.node_count; node++)
        assert_int_equal(hf_group_of_node(&heap->dominators, node), hf_group_of_node(&expected, node));
    hf_folded_tree_deinit(&expected);
    hf_spanning_tree_deinit(&tree);
}

static void folding_during_the_walk_is_folding_the_whole_tree(void **state)
{
    (void)state;
    for_random_heaps(check_folding);
}

static size_t great_weights_seen;

static void check_retained(hf_heap *heap)
{
    hf_spanning_tree tree = {0};
    uint64_t *weights = hf_array_new(uint64_t, heap->graph.node_count);
    assert_ok(hf_heap_dominators(heap, &tree));
    assert_ok(hf_heap_need_retained(heap));
    for (uint32_t place = heap->graph.node_count; place-- > 0;) {
        weights[place] += hf_amount_weight(hf_node_amount(&heap->graph, tree.node[place]));
        assert_int_equal(hf_retained_bytes(&heap->retained, tree.node[place]), weights[place]);
        assert_int_equal(hf_dominator_of(&heap->retained, tree.node[place]), tree.node[tree.parent[place]]);
        great_weights_seen += weights[place] > UINT32_MAX;
        weights[tree.parent[place]] += weights[place];
    }
    hf_free(weights);
    hf_spanning_tree_deinit(&tree);
}

static void retained_sizes_are_sums_over_the_dominator_tree(void **state)
{
    (void)state;
    for_random_heaps(check_retained);
    assert_true(great_weights_seen > 1000);
}

static void check_parents(hf_heap *heap)
{
    hf_spanning_tree tree = {0};
    assert_ok(hf_heap_need_parents(heap));
    assert_ok(hf_owned_paths_compute(&heap->graph, heap->owners.of_node, &heap->owners.starts, &tree));
    for (uint32_t place = 0; place < heap->graph.node_count; place++)
        assert_int_equal(heap->parents[tree.node[place]], tree.node[tree.parent[place]]);
    hf_spanning_tree_deinit(&tree);
}

static void parents_are_those_of_the_owners_paths(void **state)
{
    (void)state;
    for_random_heaps(check_parents);
}

static void check_batches(hf_heap *heap)
{
    const hf_heap_graph *graph = &heap->graph;
    hf_node_range nodes = {graph->node_count / 7, graph->node_count - graph->node_count / 5};
    uint32_t edge = graph->first_edge[nodes.first];
    hf_edge_batch batch;
    for (hf_edge_batch_start(&batch, graph, nodes); hf_edge_batch_next(&batch, graph);) {
        assert_int_equal(batch.first_edge, edge);
        for (uint32_t index = 0; index < batch.count; index++, edge++)
            assert_in_range(edge, graph->first_edge[batch.sources[index]],
                            graph->first_edge[batch.sources[index] + 1] - 1);
    }
    assert_int_equal(edge, graph->first_edge[nodes.end]);
}

static void batches_have_each_edge_with_its_source(void **state)
{
    (void)state;
    for_random_heaps(check_batches);
}

static void the_wide_checksum_notices_any_flipped_bit(void **state)
{
    (void)state;
    uint8_t bytes[131];
    uint64_t seed = 9;
    for (size_t index = 0; index < sizeof bytes; index++)
        bytes[index] = (uint8_t)unit_random(&seed);
    for (size_t length = 1; length <= sizeof bytes; length++) {
        uint64_t sound = hf_checksum_wide(bytes, length);
        for (size_t bit = 0; bit < 8 * length; bit++) {
            bytes[bit / 8] ^= 1U << bit % 8;
            assert_int_not_equal(hf_checksum_wide(bytes, length), sound);
            bytes[bit / 8] ^= 1U << bit % 8;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_during_the_walk_is_folding_the_whole_tree),
        cmocka_unit_test(retained_sizes_are_sums_over_the_dominator_tree),
        cmocka_unit_test(parents_are_those_of_the_owners_paths),
        cmocka_unit_test(batches_have_each_edge_with_its_source),
        cmocka_unit_test(the_wide_checksum_notices_any_flipped_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
