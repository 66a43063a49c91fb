/* Owners of small made heaps, as the questions answer them. */
#include <stdio.h>

#include "analysis/heap/diff.h"
#include "made_heap.h"
#include "unit.h"

static json_t *row_named(json_t *answer, const char *name)
{
    json_t *rows = json_at(answer, "rows");
    for (size_t index = 0; index < json_array_size(rows); index++) {
        if (strcmp(json_string_value(json_at(json_array_get(rows, index), "name")), name) == 0)
            return json_array_get(rows, index);
    }
    fail_msg("no row is named %s", name);
    return NULL;
}

static void assert_owns(made_heap *made, const char *settings, const char *name, uint64_t bytes)
{
    json_t *answer = made_ask(made_source(made), "heap", settings);
    assert_json_count(row_named(answer, name), "bytes", bytes);
    json_decref(answer);
}

/* Both hold the same 1,000 bytes of data. */
static void make_two_tables(made_heap *made, uint64_t by_id_bytes, uint64_t by_name_bytes)
{
    hf_node_id by_id = made_root(made, HF_ROOT_GLOBAL, "Users.by_id");
    hf_node_id by_name = made_root(made, HF_ROOT_GLOBAL, "Users.by_name");
    hf_node_id data = made_child(made, made_child(made, by_id, "table", by_id_bytes), "string", 1000);
    made_edge(made, made_child(made, by_name, "table", by_name_bytes), data);
}

static void a_near_tie_goes_to_the_first_defined(void **unused)
{
    (void)unused;
    static const struct {
        uint64_t by_id;
        uint64_t by_name;
        uint64_t owned_by_id;
    } cases[] = {{100, 120, 1100}, {100, 100, 1100}, {120, 100, 1120}, {200, 100, 200}};
    for (size_t index = 0; index < HF_COUNT(cases); index++) {
        made_heap made = {0};
        make_two_tables(&made, cases[index].by_id, cases[index].by_name);
        assert_owns(&made, "by=owner", "Users.by_id", cases[index].owned_by_id);
        assert_owns(&made, "by=owner demote=by_id", "Users.by_id", cases[index].by_id);
        made_heap_deinit(&made);
    }
}

static void a_diff_keeps_each_block_with_one_owner(void **unused)
{
    (void)unused;
    made_heap sides[2] = {0};
    make_two_tables(&sides[0], 100, 500);
    make_two_tables(&sides[1], 900, 500);
    hf_snapshot_ref snapshots[] = {{made_source(&sides[0])}, {made_source(&sides[1])}};
    hf_heap_diff diff = {.limit = 10};
    assert_ok(hf_heap_diff_compute(snapshots, 2, &(hf_settings){&(hf_setting){"by", "owner"}, 1, 1}, &diff));
    assert_int_equal(diff.rows.count, 1);
    assert_string_equal(diff.rows.items[0].name, "Users.by_id");
    assert_int_equal((int)diff.rows.items[0].growth, 800);
    hf_heap_diff_deinit(&diff);
    made_heap_deinit(&sides[0]);
    made_heap_deinit(&sides[1]);
}

static void a_call_owns_its_own_variables_but_not_what_it_borrows(void **unused)
{
    (void)unused;
    made_heap made = {0};
    hf_node_id log = made_root(&made, HF_ROOT_GLOBAL, "Undo.log");
    hf_node_id loop = made_root(&made, HF_ROOT_STACK, "Server.loop");
    made_labels(&made, loop, "pending entry");
    hf_node_id buffer = made_child(&made, made_child(&made, loop, "list", 24), "buffer", 500);
    hf_node_id entries = made_child(&made, log, "array", 100);
    made_edge(&made, entries, buffer);
    made_edge(&made, loop, made_child(&made, entries, "entry", 300));

    json_t *answer = made_ask(made_source(&made), "heap", "by=owner");
    assert_int_equal(json_array_size(json_at(answer, "rows")), 2);
    json_t *pending = row_named(answer, "Server.loop: pending");
    assert_json_count(pending, "bytes", 524);
    assert_json_count(pending, "exclusive_bytes", 24);
    assert_json_text(pending, "also_held_by.0.name", "Undo.log");
    assert_json_count(pending, "also_held_by.0.bytes", 500);
    assert_json_count(row_named(answer, "Undo.log"), "bytes", 400);
    assert_json_count(row_named(answer, "Undo.log"), "reachable_bytes", 900);
    json_decref(answer);
    made_heap_deinit(&made);
}

/* The sessions point back at the state, and share a block with the cache. */
static void make_state(made_heap *made, uint64_t cache_bytes, uint64_t sessions_bytes)
{
    hf_node_id cell = made_child(made, made_root(made, HF_ROOT_GLOBAL, "App.state"), "state ref", 16);
    made_labels(made, cell, "contents");
    hf_node_id state = made_child(made, cell, "state", 32);
    made_labels(made, state, "name cache sessions");
    made_child(made, state, "string", 40);
    hf_node_id cache = made_child(made, state, "array", cache_bytes);
    hf_node_id sessions = made_child(made, state, "array", sessions_bytes);
    made_edge(made, sessions, state);
    made_edge(made, sessions, made_child(made, cache, "string", 5000));
}

static void a_very_large_owner_is_split_by_its_fields(void **unused)
{
    (void)unused;
    made_heap made = {0};
    make_state(&made, 100000, 200000);
    json_t *answer = made_ask(made_source(&made), "heap", "by=owner");
    assert_json_count(row_named(answer, "App.state.sessions"), "bytes", 200000);
    assert_json_count(row_named(answer, "App.state.sessions"), "reachable_bytes", 205000);
    json_t *cache = row_named(answer, "App.state.cache");
    assert_json_count(cache, "bytes", 105000);
    assert_json_count(cache, "exclusive_bytes", 100000);
    assert_json_text(cache, "also_held_by.0.name", "App.state.sessions");
    assert_json_text(cache, "part_of", "App.state");
    assert_json_count(row_named(answer, "App.state (other fields)"), "bytes", 88);
    json_decref(answer);

    assert_owns(&made, "by=type under=App.state", "array", 300000);
    assert_owns(&made, "by=type under=App.state.cache", "array", 100000);
    answer = made_ask(made_source(&made), "heap/why", "pattern=App.state.cache");
    assert_json_count(answer, "total_bytes", 105000);
    assert_json_text(answer, "paths.0.root.name", "App.state.cache");
    json_decref(answer);
    made_heap_deinit(&made);
}

static void a_diff_splits_every_snapshot_as_it_does_the_last(void **unused)
{
    (void)unused;
    made_heap sides[2] = {0};
    make_state(&sides[0], 80, 80);
    make_state(&sides[1], 100080, 200080);
    hf_snapshot_ref snapshots[] = {{made_source(&sides[0])}, {made_source(&sides[1])}};
    hf_heap_diff diff = {.limit = 10};
    assert_ok(hf_heap_diff_compute(snapshots, 2, &(hf_settings){&(hf_setting){"by", "owner"}, 1, 1}, &diff));
    assert_int_equal(diff.rows.count, 2);
    assert_string_equal(diff.rows.items[0].name, "App.state.sessions");
    assert_int_equal((int)diff.rows.items[0].growth, 200000);
    assert_int_equal((int)diff.rows.items[1].growth, 100000);
    hf_heap_diff_deinit(&diff);
    made_heap_deinit(&sides[0]);
    made_heap_deinit(&sides[1]);
}

static void add_weak_edge(made_heap *made, hf_node_id from, hf_node_id to)
{
    assert_ok(hf_vector_push(&made->weak_edges, (hf_edge){from, to}));
}

/* A weak array in another global also points at the second datum. */
static void make_ephemerons(made_heap *made)
{
    hf_node_id table = made_root(made, HF_ROOT_GLOBAL, "Side.table");
    hf_node_id keys = made_root(made, HF_ROOT_GLOBAL, "Side.keys");
    hf_node_id seen = made_root(made, HF_ROOT_GLOBAL, "Side.seen");
    hf_node_id weak = made_root(made, HF_ROOT_WEAK, "data of ephemerons");
    hf_node_id data = 0;
    for (uint64_t bytes = 1000; bytes >= 500; bytes -= 500) {
        hf_node_id ephemeron = made_child(made, table, "ephemeron", 32);
        data = made_child(made, weak, "string", bytes);
        add_weak_edge(made, ephemeron, data);
        add_weak_edge(made, ephemeron, made_child(made, keys, "key", 16));
    }
    add_weak_edge(made, made_child(made, seen, "weak array", 32), data);
}

static void data_whose_ephemeron_is_in_doubt_stays_unnamed(void **unused)
{
    (void)unused;
    made_heap made = {0};
    make_ephemerons(&made);
    assert_owns(&made, "by=owner", "data in Side.table, alive through Side.keys", 1000);
    assert_owns(&made, "by=owner", "other data of ephemerons", 500);
    made_heap_deinit(&made);
}

static void make_many_small(made_heap *made)
{
    enum {
        COUNT = 50
    };
    for (unsigned index = 0; index < COUNT; index++) {
        char name[32];
        (void)snprintf(name, sizeof name, "Options.flag%u", index);
        made_root(made, HF_ROOT_GLOBAL, name);
    }
    made_child(made, made_root(made, HF_ROOT_GLOBAL, "Options.large"), "string", 5000);
    for (hf_node_id root = 1; root <= COUNT; root++)
        made_child(made, root, "string", 40);
}

static void many_small_owners_are_one_row_until_asked_for(void **unused)
{
    (void)unused;
    made_heap made = {0};
    make_many_small(&made);
    json_t *answer = made_ask(made_source(&made), "heap", "by=owner");
    assert_int_equal(json_array_size(json_at(answer, "rows")), 2);
    assert_json_count(row_named(answer, "Options (small globals)"), "bytes", 2000);
    assert_json_count(row_named(answer, "Options (small globals)"), "members", 50);
    json_decref(answer);
    assert_owns(&made, "by=owner under=small.globals", "Options.flag49", 40);
    assert_owns(&made, "by=type under=Options.flag1", "string", 40);
    assert_owns(&made, "by=type under=flag1", "string", 11 * 40);

    answer = made_ask(made_source(&made), "heap/selection", "under=owner:Options.flag7");
    assert_json_text(answer, "path.0.kind", "module");
    assert_json_text(answer, "path.1.name", "Options.flag7");
    json_decref(answer);
    made_heap_deinit(&made);
}

static hf_error *ask_for_tree(void *source)
{
    hf_reply reply = {0};
    hf_error *error = made_reply(source, "heap", "tree=1", &reply);
    json_decref(reply.object);
    return error;
}

static void running_out_of_memory_is_an_error(void **unused)
{
    (void)unused;
    made_heap made[3] = {0};
    make_state(&made[0], 100000, 200000);
    make_ephemerons(&made[1]);
    make_many_small(&made[2]);
    for (size_t index = 0; index < HF_COUNT(made); index++) {
        unit_fail_each_allocation(ask_for_tree, made_source(&made[index]));
        made_heap_deinit(&made[index]);
    }
}

static void too_many_sets_are_refused(void **unused)
{
    (void)unused;
    hf_id_sets sets;
    assert_ok(hf_id_sets_init(&sets, 1000, 50));
    hf_set_id all = 0;
    for (uint32_t member = 0; member < 1000; member++)
        all = hf_id_set_join(&sets, all, hf_id_set_of(&sets, member));
    assert_error(hf_id_sets_error(&sets), HF_ERROR_LIMIT, "--by root");
    hf_id_sets_deinit(&sets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_tie_goes_to_the_first_defined),
        cmocka_unit_test(a_diff_keeps_each_block_with_one_owner),
        cmocka_unit_test(a_call_owns_its_own_variables_but_not_what_it_borrows),
        cmocka_unit_test(a_very_large_owner_is_split_by_its_fields),
        cmocka_unit_test(a_diff_splits_every_snapshot_as_it_does_the_last),
        cmocka_unit_test(data_whose_ephemeron_is_in_doubt_stays_unnamed),
        cmocka_unit_test(many_small_owners_are_one_row_until_asked_for),
        cmocka_unit_test(running_out_of_memory_is_an_error),
        cmocka_unit_test(too_many_sets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
