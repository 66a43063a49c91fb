/* Tables by mutable cell. */
#include "made_heap.h"
#include "unit.h"

/* A box, the variable in it, and its contents. Returns the contents. */
static hf_node_id add_reference(made_heap *made, hf_node_id parent, const char *maker, uint64_t content_bytes)
{
    hf_node_id box = made_cell(made, parent, "IORef", "STRef");
    hf_node_id contents = made_child(made, made_cell(made, box, "IORef", "MUT_VAR"), "list", content_bytes);
    made_sample(made, box, maker, 5, 1);
    made_sample(made, contents, "main mkRef payload", 2, (uint32_t)content_bytes / 8);
    return contents;
}

/* Ten references leak through stable pointers. Three are wanted, inside an MVar. One plain value leaks. */
static void make_program(made_heap *made)
{
    hf_node_id pointers = made_root(made, HF_ROOT_STABLE_POINTER, "stable pointers");
    hf_node_id thread = made_root(made, HF_ROOT_STACK, "main");
    for (unsigned index = 0; index < 10; index++)
        add_reference(made, pointers, "main leak mkRef", 968);
    hf_node_id list = made_child(made, made_cell(made, thread, "MVar", "MVAR"), "list", 84);
    for (unsigned index = 0; index < 3; index++)
        add_reference(made, list, "main keep mkRef", 968);
    made_sample(made, made_child(made, pointers, "list", 500), "main leakPlain", 9, 1);
    made_child(made, thread, "list", 8);
    made->sample_rate = 1;
}

static json_t *ask_program(const char *settings, size_t expected_warnings)
{
    made_heap made = {0};
    make_program(&made);
    hf_heap *heap = made_open(&made);
    json_t *table = made_ask(heap->source, "heap", settings);
    assert_int_equal(hf_warnings_count(&made.warnings), expected_warnings);
    hf_heap_close(heap);
    made_heap_deinit(&made);
    return table;
}

static void leaked_and_wanted_references_are_apart(void **state)
{
    (void)state;
    json_t *table = ask_program("by=ref depth=2", 0);
    assert_json_text(table, "rows.0.name", "IORef made by mkRef < leak  made.ml:5");
    assert_json_count(table, "rows.0.bytes", 10000);
    assert_json_count(table, "rows.0.cells", 10);
    assert_json_text(table, "rows.0.root.kind", "stable-ptr");
    assert_json_text(table, "rows.0.allocated_by", "payload < mkRef  made.ml:2");
    assert_json_text(table, "rows.1.name", "IORef made by mkRef < keep  made.ml:5");
    assert_json_count(table, "rows.1.bytes", 3000);
    assert_json_text(table, "rows.2.name", "StablePtr to a value made by leakPlain < main  made.ml:9");
    assert_json_text(table, "rows.3.name", "MVar");
    assert_json_count(table, "rows.3.bytes", 100);
    assert_json_text(table, "rows.4.name", "<in no cell>");
    assert_json_text(table, "summary.0",
                     "10.0 kB, 73% of the heap, is in 10 \xc3\x97 IORef made by mkRef < leak; most of it was allocated "
                     "by payload < mkRef; it is held by stable pointers (stable-ptr).");
    json_decref(table);
}

static void the_summary_names_stable_pointers(void **state)
{
    (void)state;
    json_t *table = ask_program("by=root", 0);
    assert_non_null(strstr(json_string_value(json_at(table, "summary.0")), "(stable pointers) hold 10.5 kB, 77%"));
    json_decref(table);
}

static void only_the_chosen_kinds_count(void **state)
{
    (void)state;
    json_t *table = ask_program("by=ref cells=mvar,StablePtr", 0);
    assert_json_text(table, "rows.0.cell", "StablePtr");
    assert_json_count(table, "rows.0.bytes", 10000);
    assert_json_text(table, "rows.1.cell", "MVar");
    assert_json_count(table, "rows.1.bytes", 3100);
    json_decref(table);

    table = ask_program("by=ref cells=STRef,TVar", 1);
    assert_json_count(table, "rows.0.cells", 10);
    assert_json_text(table, "rows.2.name", "<in no cell>");
    assert_json_count(table, "rows.2.bytes", 500);
    json_decref(table);
}

static void what_two_cells_share_goes_to_the_cell_around_both(void **state)
{
    (void)state;
    made_heap made = {0};
    hf_node_id outer = made_cell(&made, made_root(&made, HF_ROOT_CAF, "state"), "TVar", "TVAR");
    hf_node_id first = add_reference(&made, outer, "mkRef", 8);
    hf_node_id second = add_reference(&made, outer, "mkRef", 8);
    made_edge(&made, second, made_child(&made, first, "text", 984));
    hf_heap *heap = made_open(&made);
    json_t *table = made_ask(heap->source, "heap", "by=ref");
    assert_json_text(table, "rows.0.name", "TVar");
    assert_json_count(table, "rows.0.bytes", 1000);
    json_decref(table);
    hf_heap_close(heap);
    made_heap_deinit(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaked_and_wanted_references_are_apart),
        cmocka_unit_test(the_summary_names_stable_pointers),
        cmocka_unit_test(only_the_chosen_kinds_count),
        cmocka_unit_test(what_two_cells_share_goes_to_the_cell_around_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
