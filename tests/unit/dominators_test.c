/* Dominators and holders, against their definitions. */
#include "made_heap.h"
#include "unit.h"

enum {
    MAX_NODES = 128,
    RANDOM_GRAPHS = 1500,
#ifdef __SANITIZE_ADDRESS__
    LONG_LIST_CELLS = 2000000,
#else
    LONG_LIST_CELLS = 50000000,
#endif
};

static void reach(const hf_heap_graph *graph, hf_node_id node, bool *reached)
{
    hf_node_id pending[MAX_NODES] = {node};
    reached[node] = true;
    for (size_t count = 1; count > 0;) {
        node = pending[--count];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            if (!reached[graph->edges[edge]])
                pending[count++] = graph->edges[edge];
            reached[graph->edges[edge]] = true;
        }
    }
}

/* A node's dominators are those without which it is out of reach; the immediate one cuts off the fewest nodes. */
static void find_dominators_naively(const hf_heap_graph *graph, hf_node_id *dominator)
{
    uint32_t cut_off[MAX_NODES] = {MAX_NODES};
    for (hf_node_id removed = 1; removed < graph->node_count; removed++) {
        bool reached[MAX_NODES] = {false};
        reached[removed] = true;
        reach(graph, HF_PROGRAM_NODE, reached);
        for (hf_node_id node = 0; node < graph->node_count; node++)
            cut_off[removed] += !reached[node];
        for (hf_node_id node = 0; node < graph->node_count; node++) {
            if (!reached[node] && cut_off[removed] < cut_off[dominator[node]])
                dominator[node] = removed;
        }
    }
}

static void check_dominators(hf_heap *heap)
{
    hf_node_id expected[MAX_NODES] = {0};
    find_dominators_naively(&heap->graph, expected);
    hf_spanning_tree tree = {0};
    assert_ok(hf_dominators_compute(&heap->graph, &tree));
    for (uint32_t place = 1; place < heap->graph.node_count; place++) {
        assert_in_range(tree.parent[place], 0, place - 1);
        assert_int_equal(tree.node[tree.parent[place]], expected[tree.node[place]]);
    }
    hf_spanning_tree_deinit(&tree);
}

static void check_holders(hf_heap *heap)
{
    assert_ok(hf_heap_need_holders(heap));
    const hf_holders *holders = &heap->holders;
    uint32_t sharer_count[MAX_NODES] = {0};
    for (hf_holder_id id = 1; id < holders->first_shared; id++) {
        bool reached[MAX_NODES] = {false};
        for (hf_node_id root = 1; root <= heap->graph.roots.count; root++) {
            const char *name = hf_code_name(heap->code, hf_node_root(&heap->graph, root)->name);
            if (strcmp(name, holders->list.items[id].name) == 0)
                reach(&heap->graph, root, reached);
        }
        for (hf_node_id node = 1; node < heap->graph.node_count; node++) {
            if (reached[node] && sharer_count[node]++ < HF_MAX_NAMED_SHARERS)
                assert_int_equal(holders->list.items[holders->of_node[node]].sharers[sharer_count[node] - 1], id);
        }
    }
    for (hf_node_id node = 1; node < heap->graph.node_count; node++) {
        const hf_holder *holder = &holders->list.items[holders->of_node[node]];
        assert_int_equal(holder->sharer_count, HF_MIN(sharer_count[node], (uint32_t)HF_MAX_NAMED_SHARERS));
        assert_int_equal(holder->has_more_sharers, sharer_count[node] > HF_MAX_NAMED_SHARERS);
    }
}

static void random_graphs_match_the_definitions(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (unsigned round = 0; round < RANDOM_GRAPHS; round++) {
        made_heap made = {0};
        uint32_t count = 1 + (uint32_t)(unit_random(&seed) % 110);
        made_at_random(&made, &seed, count, (uint32_t)(unit_random(&seed) % (round % 2 ? 3 * count : 12)));
        hf_heap *heap = made_open(&made);
        check_dominators(heap);
        check_holders(heap);
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
}

/* Node 1 is the root, and the last cell points back at the second, so that compression meets the whole list. */
static hf_error *load_long_list(hf_source *source, size_t index, unsigned parts, hf_heap_graph *graph)
{
    (void)source;
    (void)index;
    (void)parts;
    graph->node_count = LONG_LIST_CELLS + 2;
    graph->shape = hf_array_new(uint32_t, graph->node_count);
    graph->first_edge = hf_array_new(uint32_t, graph->node_count + 1);
    graph->edges = hf_array_new(hf_node_id, graph->node_count);
    if (!graph->shape || !graph->first_edge || !graph->edges)
        return &hf_out_of_memory;
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        graph->shape[node] = node > 1;
        graph->edges[node] = node + 1 < graph->node_count ? node + 1 : 3;
        graph->first_edge[node + 1] = node + 1;
    }
    HF_TRY(hf_vector_push(&graph->roots, (hf_root){.slot = -1}));
    HF_TRY(hf_vector_push(&graph->shapes, (hf_shape){0}));
    return hf_vector_push(&graph->shapes, (hf_shape){.bytes = 24, .space = HF_SPACE_HEAP});
}

static void a_very_long_list_is_one_group(void **state)
{
    (void)state;
    made_heap made = {0};
    made_source(&made)->load_snapshot = load_long_list;
    hf_heap *heap;
    assert_ok(hf_heap_open(&made.source, 0, 0, &heap));
    assert_ok(hf_heap_need_dominators(heap));

    assert_int_equal(heap->dominators.groups.count, 3);
    const hf_group *cells = &heap->dominators.groups.items[2];
    assert_int_equal(cells->longest, LONG_LIST_CELLS);
    assert_int_equal(cells->retained.bytes, (uint64_t)24 * LONG_LIST_CELLS);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

/* Climbing one dominator at a time would take 10^11 steps here. */
static void a_list_may_share_all_its_elements_with_an_array(void **state)
{
    (void)state;
    const uint32_t length = 500000;
    made_heap made = {0};
    hf_node_id both = made_child(&made, made_root(&made, HF_ROOT_GLOBAL, "index"), "pair", 24);
    hf_node_id cell = made_child(&made, both, "cell", 24);
    hf_node_id array = made_child(&made, both, "array", 8 * (uint64_t)length);
    for (uint32_t index = 0; index < length; index++) {
        made_edge(&made, array, made_child(&made, cell, "element", 100));
        cell = made_child(&made, cell, "cell", 24);
    }

    hf_heap *heap = made_open(&made);
    json_t *answer = made_ask(heap->source, "heap/children", "node=2");
    assert_json_text(answer, "node.name", "pair");
    assert_json_text(answer, "children.0.name", "element");
    assert_json_count(answer, "children.0.count", length);
    assert_true(json_is_true(json_at(answer, "children.0.indirect")));
    assert_json_count(answer, "children.1.bytes", 24 * (length + 1));
    json_decref(answer);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void a_graph_that_breaks_the_rules_is_refused(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_node_id root = made_root(&made, HF_ROOT_GLOBAL, "root");
    hf_node_id orphan = made_node(&made, HF_SPACE_HEAP, "orphan", 16);
    hf_heap *heap = made_open(&made);
    assert_error(hf_heap_need_dominators(heap), HF_ERROR_DAMAGED, "made.holdfast: the snapshot has blocks that no");
    assert_error(hf_heap_need_paths(heap), HF_ERROR_DAMAGED, "made.holdfast: the snapshot has blocks that no");
    hf_heap_close(heap);

    made_edge(&made, orphan, root);
    assert_error(hf_heap_open(&made.source, 0, 0, &heap), HF_ERROR_DAMAGED, "confuses its roots");
    made_heap_deinit(&made);
}

static void the_validators_notice_a_broken_rule(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_node_id root = made_root(&made, HF_ROOT_GLOBAL, "Cache");
    hf_node_id left = made_child(&made, root, "left", 16);
    hf_node_id shared = made_child(&made, left, "shared", 16);
    made_edge(&made, made_child(&made, root, "right", 16), shared);
    hf_heap *heap = made_open(&made);
    hf_spanning_tree tree = {0};
    assert_ok(hf_heap_dominators(heap, &tree));
    assert_null(hf_dominators_fault(&heap->graph, &tree));
    assert_null(hf_heap_graph_fault(&heap->graph, heap->code));

    assert_int_equal(tree.node[3], shared);
    tree.parent[3] = 2;
    assert_non_null(strstr(hf_dominators_fault(&heap->graph, &tree), "outside its dominator"));
    tree.node[3] = left;
    assert_non_null(strstr(hf_dominators_fault(&heap->graph, &tree), "one place"));
    heap->graph.shapes.items[1].type = UINT32_MAX;
    assert_non_null(strstr(hf_heap_graph_fault(&heap->graph, heap->code), "a shape's"));
    heap->graph.edges[1] = root;
    assert_non_null(strstr(hf_heap_graph_fault(&heap->graph, heap->code), "all others to blocks"));
    hf_spanning_tree_deinit(&tree);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_match_the_definitions),
        cmocka_unit_test(a_very_long_list_is_one_group),
        cmocka_unit_test(a_list_may_share_all_its_elements_with_an_array),
        cmocka_unit_test(a_graph_that_breaks_the_rules_is_refused),
        cmocka_unit_test(the_validators_notice_a_broken_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
