/* SQL on made heaps, beside plain readings of their graphs. */
#include <stdio.h>

#include "analysis/sql/sql.h"
#include "made_heap.h"
#include "unit.h"

/* The time is only there to end a query that has become quadratic. */
static const hf_sql_bounds roomy = {SIZE_MAX, UINT64_C(100000000000), 1000000000};

static int64_t ask(hf_heap *heap, const char *format, ...) HF_PRINTF(2, 3);
static int64_t ask(hf_heap *heap, const char *format, ...)
{
    char sql[512];
    va_list values;
    va_start(values, format);
    vsnprintf(sql, sizeof sql, format, values);
    va_end(values);

    hf_sql_result result = {0};
    assert_ok(hf_sql_run(heap, sql, roomy, &result));
    assert_int_equal(result.cells.count, 1);
    assert_int_equal(result.cells.items[0].type, HF_SQL_INTEGER);
    int64_t answer = result.cells.items[0].integer;
    hf_sql_result_deinit(&result);
    return answer;
}

static void assert_same_rows(hf_heap *heap, const char *sql, const char *plain_sql)
{
    hf_sql_result result = {0};
    hf_sql_result expected = {0};
    assert_ok(hf_sql_run(heap, sql, roomy, &result));
    assert_ok(hf_sql_run(heap, plain_sql, roomy, &expected));
    assert_int_equal(result.cells.count, expected.cells.count);
    for (size_t index = 0; index < result.cells.count; index++) {
        hf_sql_cell cell = result.cells.items[index];
        assert_int_equal(cell.type, expected.cells.items[index].type);
        if (cell.type == HF_SQL_TEXT)
            assert_string_equal(cell.text, expected.cells.items[index].text);
        else if (cell.type == HF_SQL_INTEGER)
            assert_int_equal(cell.integer, expected.cells.items[index].integer);
    }
    hf_sql_result_deinit(&result);
    hf_sql_result_deinit(&expected);
}

static void with_random_heaps(unsigned count, void (*check)(hf_heap *heap))
{
    for (uint64_t round = 0; round < count; round++) {
        uint64_t seed = round;
        made_heap made = {0};
        made_at_random(&made, &seed, (uint32_t)(round * 3 % 50), (uint32_t)(unit_random(&seed) % 30));
        hf_heap *heap = made_open(&made);
        check(heap);
        hf_heap_close(heap);
        made_heap_deinit(&made);
    }
}

/* With a plus sign before it a column is an expression, which SQLite compares and sorts by itself. */
static void check_keys(hf_heap *heap)
{
    static const char *const keys[][2] = {
        {"blocks", "id"},  {"blocks", "dominator"}, {"blocks", "type"}, {"blocks", "owner"}, {"nodes", "dominator"},
        {"nodes", "site"}, {"nodes", "type"},       {"nodes", "owner"}, {"edges", "source"}, {"edges", "target"},
        {"roots", "id"},   {"roots", "name"},       {"samples", "id"},  {"samples", "site"},
    };
    static const char *const forms[] = {
        "SELECT %s, count(*), sum(t.rowid) FROM %s t GROUP BY 1",
        "SELECT %s, count(*), sum(t.rowid) FROM %s t GROUP BY 1 ORDER BY 3 DESC",
        "SELECT %s FROM %s t ORDER BY 1",
        "SELECT %s FROM %s t ORDER BY 1 NULLS LAST",
        "SELECT DISTINCT %s FROM %s t ORDER BY 1",
        "SELECT min(%s) FROM %s t",
        "SELECT max(%s) FROM %s t",
        "SELECT %s FROM %s t ORDER BY 1 DESC",
    };
    for (size_t index = 0; index < HF_COUNT(keys); index++) {
        const char *table = keys[index][0];
        char column[2][32];
        char sql[2][256];
        for (int plain = 0; plain < 2; plain++)
            snprintf(column[plain], sizeof column[plain], "%st.%s", plain ? "+" : "", keys[index][1]);
        for (size_t form = 0; form < HF_COUNT(forms); form++) {
            for (int plain = 0; plain < 2; plain++)
                snprintf(sql[plain], sizeof sql[plain], forms[form], column[plain], table);
            assert_same_rows(heap, sql[0], sql[1]);
        }
        for (int plain = 0; plain < 2; plain++) {
            snprintf(sql[plain], sizeof sql[plain],
                     "SELECT k, t.rowid FROM (SELECT %s AS k FROM %s t UNION SELECT id FROM nodes UNION VALUES (-1), "
                     "(2.5), (4294967297), ('zz'), ('')) CROSS JOIN %s t ON %s = k ORDER BY 1, 2",
                     column[1], table, table, column[plain]);
        }
        assert_same_rows(heap, sql[0], sql[1]);
    }
    assert_same_rows(heap, "SELECT id FROM nodes ORDER BY owner DESC, type, site, id DESC",
                     "SELECT id FROM nodes ORDER BY +owner DESC, type, site, id DESC");
    assert_same_rows(heap, "SELECT source, target FROM edges ORDER BY source, target",
                     "SELECT source, target FROM edges ORDER BY +source, target");
    assert_same_rows(
        heap, "SELECT r.id, (SELECT id FROM nodes WHERE id > r.id ORDER BY id DESC) FROM roots r ORDER BY 1 DESC",
        "SELECT r.id, (SELECT max(+id) FROM nodes WHERE id > r.id) FROM roots r ORDER BY +r.id DESC");
}

static void lookups_and_groups_equal_plain_scans(void **state)
{
    (void)state;
    with_random_heaps(20, check_keys);
}

/* The bytes that the program reaches without passing `removed`. */
static int64_t reach_without(const hf_heap_graph *graph, hf_node_id removed)
{
    bool reached[64] = {true};
    int64_t bytes = 0;
    for (uint32_t pass = 0; pass < graph->node_count; pass++) {
        for (hf_node_id node = 0; node < graph->node_count; node++) {
            for (uint32_t edge = graph->first_edge[node]; reached[node] && edge < graph->first_edge[node + 1]; edge++)
                reached[graph->edges[edge]] |= graph->edges[edge] != removed;
        }
    }
    for (hf_node_id node = 0; node < graph->node_count; node++)
        bytes += reached[node] ? (int64_t)hf_amount_weight(hf_node_amount(graph, node)) : 0;
    return bytes;
}

static void check_graph(hf_heap *heap)
{
    const hf_heap_graph *graph = &heap->graph;
    assert_int_equal(ask(heap, "SELECT count(*) FROM blocks"), heap->total.blocks);
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        int64_t freed = reach_without(graph, HF_PROGRAM_NODE) - reach_without(graph, node);
        assert_int_equal(ask(heap, "SELECT retained_bytes FROM nodes WHERE id = @%u", (unsigned)node), freed);
        assert_int_equal(ask(heap, "SELECT sum(bytes) FROM dominated(%u)", (unsigned)node), freed);

        int64_t targets = 0;
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            targets += (int64_t)graph->edges[edge] * graph->edges[edge];
        assert_int_equal(
            ask(heap, "SELECT ifnull(sum(target * target), 0) FROM edges WHERE +source = %u", (unsigned)node), targets);
    }
    assert_same_rows(heap, "SELECT n.id, d.id FROM nodes n, dominators(n.id) d ORDER BY 1, 2",
                     "SELECT d.id, n.id FROM nodes n, dominated(n.id) d WHERE n.id > 0 ORDER BY 1, 2");
    assert_same_rows(heap, "SELECT b.id, p.id FROM blocks b, dominators(b.id) p WHERE step = 1",
                     "SELECT id, dominator FROM blocks WHERE dominator > 0");

    /* Each step of a path follows an edge within one owner, and the last arrives. */
    assert_int_equal(ask(heap, "SELECT count(*) FROM blocks b, path_steps(b.id) p, path_steps(b.id) q "
                               "WHERE q.step = p.step + 1 AND (p.owner IS NOT b.owner OR "
                               "q.id NOT IN (SELECT target FROM edges WHERE source = p.id))"),
                     0);
    assert_same_rows(heap, "SELECT (SELECT p.id FROM path_steps(b.id) p ORDER BY step DESC) FROM blocks b",
                     "SELECT id FROM blocks");
}

static void sizes_and_walks_follow_the_graph(void **state)
{
    (void)state;
    with_random_heaps(20, check_graph);
}

enum {
    LIST_LENGTH = 200000
};

static hf_heap *open_list(made_heap *made, uint32_t length)
{
    hf_node_id node = made_root(made, HF_ROOT_GLOBAL, "list");
    for (uint32_t index = 0; index < length; index++)
        node = made_child(made, node, "cell", 24);
    return made_open(made);
}

/* CROSS JOIN fixes the order of the loops. Without a lookup, each of these would visit 40,000,000,000 rows. */
static void no_join_is_quadratic(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_heap *heap = open_list(&made, LIST_LENGTH);
    const char *join = "SELECT count(*) FROM blocks a CROSS JOIN";
    assert_int_equal(ask(heap, "%s blocks b ON b.id = a.dominator", join), LIST_LENGTH - 1);
    assert_int_equal(ask(heap, "%s blocks b ON b.dominator = a.id", join), LIST_LENGTH - 1);
    assert_int_equal(ask(heap, "%s edges ON source = a.id", join), LIST_LENGTH - 1);
    assert_int_equal(ask(heap, "%s edges ON target = a.id", join), LIST_LENGTH);

    hf_sql_result result = {0};
    hf_sql_bounds tight = {SIZE_MAX, .bytes = 1000000};
    assert_ok(
        hf_sql_run(heap, "SELECT sum(bytes) FROM blocks GROUP BY owner, type ORDER BY 1 DESC, type", tight, &result));
    hf_sql_result_deinit(&result);
    result = (hf_sql_result){0};
    assert_error(hf_sql_run(heap, "SELECT sum(bytes) FROM blocks GROUP BY +owner, type", tight, &result),
                 HF_ERROR_LIMIT, "more than 1.00 MB of memory");
    hf_sql_result_deinit(&result);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

/* These take too few of SQLite's steps for it to look at the time. */
static void our_own_loops_are_stopped(void **state)
{
    (void)state;
    static const char *const queries[] = {
        "SELECT source FROM edges WHERE target = 5",
        "SELECT id FROM dominators(50000) LIMIT 1",
        "SELECT id FROM path_steps(50000) LIMIT 1",
        "SELECT id FROM dominated(1) LIMIT 1",
        "SELECT path(50000)",
        "SELECT length(hex(zeroblob(9000)))",
    };
    made_heap made = {0};
    hf_heap *heap = open_list(&made, 50000);
    for (size_t index = 0; index < HF_COUNT(queries); index++) {
        hf_sql_result result = {0};
        assert_error(hf_sql_run(heap, queries[index], (hf_sql_bounds){SIZE_MAX, 1, roomy.bytes}, &result),
                     HF_ERROR_LIMIT, "the query was stopped");
        hf_sql_result_deinit(&result);
    }
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static void analyses_wait_for_their_columns(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_heap *heap = open_list(&made, 10);
    assert_int_equal(ask(heap, "SELECT sum(bytes) FROM blocks JOIN edges ON target = id WHERE type = 'cell'"), 240);
    assert_null(heap->retained.dominators);
    assert_null(heap->owners.of_node);
    assert_int_equal(ask(heap, "SELECT max(retained_bytes) FROM blocks"), 240);
    assert_non_null(heap->retained.dominators);
    assert_null(heap->owners.of_node);
    assert_int_equal(ask(heap, "SELECT count(*) FROM blocks WHERE owner = 'list'"), 10);
    assert_non_null(heap->owners.of_node);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

static hf_error *attempt_query(void *heap)
{
    hf_sql_result result = {0};
    hf_error *error = hf_sql_run(heap,
                                 "SELECT r.name, d.type, count(*) FROM roots r, dominated(r.id) d, blocks b "
                                 "WHERE b.owner = d.owner AND b.id = '3' AND d.type REGEXP 'c' GROUP BY 1, 2",
                                 roomy, &result);
    if (!error)
        assert_int_equal(hf_sql_result_row(&result, 0)[2].integer, 10);
    hf_sql_result_deinit(&result);
    return error;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_heap *heap = open_list(&made, 10);
    unit_fail_each_allocation(attempt_query, heap);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookups_and_groups_equal_plain_scans),
        cmocka_unit_test(sizes_and_walks_follow_the_graph),
        cmocka_unit_test(no_join_is_quadratic),
        cmocka_unit_test(our_own_loops_are_stopped),
        cmocka_unit_test(analyses_wait_for_their_columns),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
