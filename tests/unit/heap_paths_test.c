/* Folded trees, and the paths and pictures that are made from them. */
#include <stdio.h>

#include "analysis/heap/paths.h"
#include "analysis/heap/selector.h"
#include "analysis/heap/table.h"
#include "made_heap.h"
#include "unit.h"

static void check_tree(const hf_heap *heap, const hf_folded_tree *tree)
{
    const hf_group *groups = tree->groups.items;
    assert_memory_equal(&groups[0].retained, &heap->total, sizeof heap->total);
    assert_int_equal(groups[0].end, tree->groups.count);
    for (hf_group_id id = 0; id < tree->groups.count; id++) {
        hf_amount sum = groups[id].self;
        uint32_t child_count = 0;
        uint64_t previous = UINT64_MAX;
        for (hf_group_id child = id + 1; child < groups[id].end; child = groups[child].end) {
            assert_int_equal(groups[child].parent, id);
            assert_in_range(groups[child].depth, 1, HF_MAX_FOLDED_DEPTH);
            assert_in_range(hf_amount_weight(groups[child].retained), 1, previous);
            previous = hf_amount_weight(groups[child].retained);
            hf_amount_add(&sum, groups[child].retained);
            child_count++;
        }
        assert_memory_equal(&sum, &groups[id].retained, sizeof sum);
        assert_int_equal(child_count, groups[id].child_count);
    }
}

static void check_paths(hf_heap *heap, bool follows_dominators, uint64_t expected_bytes)
{
    hf_node_set set;
    hf_paths paths = {.files.heap = heap, .follows_dominators = follows_dominators};
    assert_ok(hf_select(heap, "^b$", &set, NULL));
    assert_ok(hf_paths_add(&paths, &set));
    hf_paths_finish(&paths, SIZE_MAX);
    assert_int_equal(paths.matched == HF_MATCHED_BLOCKS ? paths.paths.total.amount.bytes : 0, expected_bytes);
    hf_paths_deinit(&paths);
    hf_node_set_deinit(&set);
}

static void folding_loses_nothing(void **state)
{
    (void)state;
    uint64_t seed = 11;
    for (unsigned round = 0; round < 300; round++) {
        made_heap made = {0};
        made_at_random(&made, &seed, 1 + 3 * round, round % 50);
        hf_heap *heap = made_open(&made);
        assert_ok(hf_heap_need_dominators(heap));
        assert_ok(hf_heap_need_paths(heap));
        check_tree(heap, &heap->dominators);
        check_tree(heap, &heap->paths);

        uint64_t bytes = 0;
        for (size_t index = 0; index < made.shapes.count; index++) {
            if (strcmp(hf_code_name(heap->code, made.shapes.items[index].type), "b") == 0)
                bytes += hf_shape_amount(&made.shapes.items[index]).bytes;
        }
        check_paths(heap, true, bytes);
        check_paths(heap, false, bytes);
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
}

/* 100 buckets of 3 entries, whose values have the type of the table itself. A stack frame holds the first value. */
static void make_hash_table(made_heap *made)
{
    hf_node_id frame = made_root(made, HF_ROOT_STACK, "Login.serve");
    hf_node_id table = made_child(made, made_root(made, HF_ROOT_GLOBAL, "Login.table"), "record", 40);
    hf_node_id buckets = made_child(made, table, "array", 808);
    for (unsigned entry = 0, cell = 0; entry < 300; entry++) {
        cell = made_child(made, entry % 3 == 0 ? buckets : cell, "cell", 32);
        hf_node_id value = made_child(made, cell, "record", 40);
        made_sample(made, made_child(made, value, "string", 1000), "Main.run Login.create", 41, 125);
        if (entry == 0)
            made_edge(made, frame, value);
    }
    made->sample_rate = 1;
}

static void a_hash_table_is_one_path(void **state)
{
    (void)state;
    made_heap made = {0};
    make_hash_table(&made);
    hf_heap *heap = made_open(&made);
    json_t *why = made_ask(heap->source, "heap/why", "pattern=Login.create");
    assert_int_equal(json_array_size(json_at(why, "paths")), 2);
    assert_json_text(why, "paths.0.root.name", "Login.table");
    assert_json_count(why, "paths.0.bytes", 299000);
    assert_int_equal(json_array_size(json_at(why, "paths.0.steps")), 5);
    assert_json_count(why, "paths.0.steps.2.count", 300);
    assert_json_count(why, "paths.0.steps.2.link_fields.0", 1);
    assert_json_text(why, "paths.0.steps.3.name", "record");
    assert_json_text(why, "paths.1.also_held_by.0.name", "Login.serve");
    json_decref(why);

    json_t *table = made_ask(heap->source, "heap", "");
    assert_non_null(strstr(json_string_value(json_at(table, "summary.0")), "a hash table. Most of that is 299 "));
    json_decref(table);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void a_pattern_falls_back_on_roots_and_callers(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"pattern=made.ml:41", "blocks"},
                                           {"pattern=Login.table", "roots"},
                                           {"pattern=Main.run", "callers"},
                                           {"pattern=Logout", "nothing"}};
    made_heap made = {0};
    make_hash_table(&made);
    hf_heap *heap = made_open(&made);
    for (size_t index = 0; index < HF_COUNT(cases); index++) {
        json_t *why = made_ask(heap->source, "heap/why", cases[index][0]);
        assert_json_text(why, "matched", cases[index][1]);
        json_decref(why);
    }
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void a_site_leads_to_its_holder_and_back(void **state)
{
    (void)state;
    made_heap made = {0};
    make_hash_table(&made);
    hf_heap *heap = made_open(&made);
    json_t *holders = made_ask(heap->source, "heap/holders", "pattern=Login.create");
    assert_json_count(holders, "paths.0.node", 6);
    assert_json_text(holders, "paths.1.root.kind", "shared");
    json_decref(holders);

    json_t *selection = made_ask(heap->source, "heap/selection", "node=6");
    assert_json_text(selection, "path.0.name", "Login.table");
    assert_json_text(selection, "path.5.name", "string");
    assert_json_count(selection, "sites.0.bytes", 299000);
    assert_json_text(selection, "stacks.0.frames.1.function", "Main.run");
    json_decref(selection);

    json_t *icicle = made_ask(heap->source, "heap/icicle", "node=1 limit=3");
    assert_int_equal(json_array_size(json_at(icicle, "nodes")), 3);
    assert_json_count(icicle, "nodes.2.depth", 2);
    json_decref(icicle);

    json_t *children = made_ask(heap->source, "heap/children", "limit=1");
    assert_json_count(children, "rest.bytes", 1040);
    json_decref(children);
    assert_error(made_reply(heap->source, "heap/children", "node=99", &(hf_reply){0}), HF_ERROR_USAGE, "no node 99");
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void a_spine_may_alternate_between_types(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_node_id node = made_root(&made, HF_ROOT_GLOBAL, "stream");
    for (unsigned index = 0; index < 1000; index++)
        node = made_child(&made, made_child(&made, node, "lazy", 16), "cons", 24);
    hf_heap *heap = made_open(&made);
    assert_ok(hf_heap_need_dominators(heap));
    assert_int_equal(heap->dominators.groups.count, 5);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

/* Each block of a binary tree has a type that none above it, and not its sibling, has: nothing folds. */
static void irregular_data_gives_few_groups_and_few_paths(void **state)
{
    (void)state;
    const uint32_t count = 300000;
    made_heap made = {0};
    made_root(&made, HF_ROOT_GLOBAL, "syntax");
    for (uint32_t node = 2, level = 0; node <= count; node++) {
        level += (node & (node - 1)) == 0;
        char type[32];
        (void)snprintf(type, sizeof type, "node %u %u", (unsigned)level, (unsigned)node % 2);
        made_child(&made, node / 2, type, 24);
    }
    hf_heap *heap = made_open(&made);
    json_t *why = made_ask(heap->source, "heap/why", "pattern=node limit=all");
    assert_ok(hf_heap_need_paths(heap));
    check_tree(heap, &heap->paths);
    assert_in_range(heap->paths.groups.count, 1, count / 2);
    assert_in_range(json_array_size(json_at(why, "paths")), 2, 41);
    assert_json_count(why, "total_blocks", count - 1);
    json_decref(why);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

/* The row's selector gives paths that add up to the row, whether its figures are exact or estimated. */
static void check_row(hf_heap *heap, const hf_heap_row *row)
{
    hf_node_set set;
    hf_paths paths = {.files.heap = heap};
    assert_ok(hf_select(heap, row->selector, &set, NULL));
    assert_ok(hf_paths_add(&paths, &set));
    hf_paths_finish(&paths, 2);
    assert_memory_equal(&paths.paths.total.amount, &row->amount, sizeof row->amount);
    hf_paths_deinit(&paths);
    hf_node_set_deinit(&set);
}

static void every_row_can_be_selected(void **state)
{
    (void)state;
    uint64_t seed = 3;
    size_t rows = 0;
    for (unsigned round = 0; round < 120; round++) {
        made_heap made = {0};
        made_at_random(&made, &seed, 1 + 2 * round, round % 40);
        hf_heap *heap = made_open(&made);
        for (hf_heap_grouping by = HF_HEAP_BY_ROOT; hf_heap_grouping_names[by]; by++) {
            hf_heap_table table = {0};
            assert_ok(hf_heap_table_compute(heap, &HF_PLAIN_HEAP_QUERY(by), &table));
            for (size_t index = 0; index < table.rows.count; index++, rows++)
                check_row(heap, &table.rows.items[index]);
            hf_heap_table_deinit(&table);
        }
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
    assert_true(rows > 1000);
}

static void rows_of_one_name_have_selectors_of_their_own(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_node_id roots[] = {made_root(&made, HF_ROOT_GLOBAL, "Stdlib__Queue"), made_root(&made, HF_ROOT_GLOBAL, "Queue"),
                          made_root(&made, HF_ROOT_STACK, "Queue")};
    for (size_t index = 0; index < HF_COUNT(roots); index++)
        made_child(&made, roots[index], "string", 8U << index);
    static const char *const cases[] = {"pattern=global:Queue", "pattern=global:Queue#2", "pattern=stack:Queue"};
    for (size_t index = 0; index < HF_COUNT(cases); index++) {
        json_t *why = made_ask(made_source(&made), "heap/why", cases[index]);
        assert_json_count(why, "total_bytes", 8U << index);
        json_decref(why);
    }
    made_heap_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_loses_nothing),
        cmocka_unit_test(a_hash_table_is_one_path),
        cmocka_unit_test(a_pattern_falls_back_on_roots_and_callers),
        cmocka_unit_test(a_site_leads_to_its_holder_and_back),
        cmocka_unit_test(every_row_can_be_selected),
        cmocka_unit_test(rows_of_one_name_have_selectors_of_their_own),
        cmocka_unit_test(a_spine_may_alternate_between_types),
        cmocka_unit_test(irregular_data_gives_few_groups_and_few_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
