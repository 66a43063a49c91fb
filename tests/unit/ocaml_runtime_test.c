/* Symbols, and telling a runtime's version from them. */
#include "unit.h"

#include "arch/processor.h"
#include "ocaml/names.h"
#include "ocaml/runtime.h"

static void sorting_keeps_equal_addresses_in_order(void **state)
{
    (void)state;
    uint64_t random = 1;
    hf_address_table table = {0};
    for (uintptr_t index = 0; index < 5000; index++) {
        uintptr_t address = (uintptr_t)(unit_random(&random) % 700) << (index % 2 ? 3 : 20);
        assert_ok(hf_vector_push(&table, (hf_address_entry){address, index}));
    }
    assert_ok(hf_address_table_sort(&table));
    for (const hf_address_entry *entry = table.items + 1; entry < table.items + table.count; entry++) {
        if (entry[-1].address == entry->address)
            assert_true(entry[-1].value < entry->value);
        else
            assert_ptr_equal(hf_address_table_find(&table, entry->address), entry);
    }
    assert_null(hf_address_table_find(&table, 1));
    hf_vector_deinit(&table);
}

static void add_symbol(hf_symbols *symbols, const char *name, uintptr_t address, size_t size)
{
    assert_ok(hf_symbols_add(symbols, name, strlen(name), address, size));
}

static const char *name_at(const hf_symbols *symbols, uintptr_t address)
{
    const hf_symbol *symbol = hf_ocaml_symbol_at(symbols, address);
    return symbol ? symbol->name : "";
}

static void an_address_has_its_function_and_no_marker(void **state)
{
    (void)state;
    hf_symbols symbols = {0};
    add_symbol(&symbols, "camlFoo.code_end", 300, 0);
    add_symbol(&symbols, "camlFoo.code_begin", 100, 0);
    add_symbol(&symbols, "camlFoo.run_12", 100, 0);
    add_symbol(&symbols, "camlBar.code_end", 100, 0);
    add_symbol(&symbols, "camlFoo.entry", 200, 50);
    assert_ok(hf_symbols_sort(&symbols));
    assert_string_equal(name_at(&symbols, 99), "");
    assert_string_equal(name_at(&symbols, 100), "camlFoo.run_12");
    assert_string_equal(name_at(&symbols, 199), "camlFoo.run_12");
    assert_string_equal(name_at(&symbols, 249), "camlFoo.entry");
    assert_string_equal(name_at(&symbols, 250), "");
    assert_string_equal(name_at(&symbols, 300), "");
    hf_symbols_deinit(&symbols);
}

static void symbols_of_units_are_recognised(void **state)
{
    (void)state;
    assert_string_equal(hf_ocaml_symbol_name("camlDune__exe__Main__entry").text, "Dune__exe__Main");
    assert_string_equal(hf_ocaml_symbol_name("camlFoo.entry_12").text, "Foo.entry");
    assert_true(hf_ocaml_symbol_is("camlFoo__gc_roots", "gc_roots"));
    assert_true(hf_ocaml_symbol_is("caml_shared_startup.frametable", "frametable"));
    assert_false(hf_ocaml_symbol_is("caml_register_frametable", "frametable"));
    assert_false(hf_ocaml_symbol_is("caml_frametable", "frametable"));
}

typedef struct {
    const char *symbols; /* each between spaces */
    struct {
        uintptr_t header;
        char text[16];
    } sys_data;
    uint8_t c_call;
} fake_runtime;

static uintptr_t find_in_fake(void *context, const char *name)
{
    fake_runtime *fake = context;
    if (fake->sys_data.header && strcmp(name, "camlStdlib__Sys.data_begin") == 0)
        return (uintptr_t)&fake->sys_data;
    if (fake->sys_data.header && strcmp(name, "camlStdlib__Sys.data_end") == 0)
        return (uintptr_t)(&fake->sys_data + 1);
    const char *found = strstr(fake->symbols, name);
    return found && found[-1] == ' ' && found[strlen(name)] == ' ' ? (uintptr_t)&fake->c_call : 0;
}

static hf_error *detect(fake_runtime fake, hf_ocaml_layout *layout_out)
{
    return hf_ocaml_detect_layout((hf_symbol_finder){find_in_fake, &fake}, &(hf_address_space){0}, layout_out);
}

#define SYMBOLS_5_3 " caml_alloc_stack caml_try_run_on_all_domains caml_memprof_scan_roots caml_c_call "
#define SYMBOLS_5_5 SYMBOLS_5_3 "caml_alloc_dummy_lazy caml_domain_count "

static void frame_pointers_are_told_from_the_code(void **state)
{
    (void)state;
    hf_ocaml_layout layout;
    assert_ok(detect((fake_runtime){SYMBOLS_5_3, {252, "5.3.0"}, 0x55}, &layout));
    assert_int_equal(layout.version, 503);
    assert_int_equal(layout.at.first_frame, 16);
    assert_ok(detect((fake_runtime){SYMBOLS_5_5, .c_call = 0x4d}, &layout));
    assert_int_equal(layout.version, 505);
    assert_int_equal(layout.at.first_frame, HF_BY_PROCESSOR(8, 16));
}

static void an_unknown_runtime_is_refused_by_name(void **state)
{
    static const struct {
        fake_runtime fake;
        const char *message;
    } cases[] = {
        {{" Caml_state ", {252, "4.12.1"}}, "OCaml 4.12.1; build the program with OCaml 4.13, 4.14, 5.3"},
        {{SYMBOLS_5_5, {252, "5.30.0"}}, "OCaml 5.30.0; update holdfast, link its library"},
        {{SYMBOLS_5_3, {252, "5.5.0"}}, "does not know OCaml 5.5.0"},
        {{" Caml_state "}, "an unknown version"},
        {{" caml_alloc_stack caml_try_run_on_all_domains "}, "5.0, 5.1 or 5.2"},
        {{SYMBOLS_5_3, {252, "5.2.0+ox"}}, "OxCaml"},
        {{SYMBOLS_5_3, {252, "5.3.0+ox"}}, "OxCaml"},
        {{SYMBOLS_5_3 "caml_local_realloc "}, "OxCaml"},
    };
    (void)state;
    hf_ocaml_layout layout;
    for (size_t index = 0; index < HF_COUNT(cases); index++)
        assert_error(detect(cases[index].fake, &layout), HF_ERROR_UNRECOGNISED, cases[index].message);
}

static void a_circular_list_ends_with_a_fault(void **state)
{
    (void)state;
    uintptr_t cells[9];
    for (size_t index = 0; index < HF_COUNT(cells); index++)
        cells[index] = (uintptr_t)&cells[index + 1 < HF_COUNT(cells) ? index + 1 : 3];

    hf_address_space space = {0};
    hf_link link = hf_link_first((uintptr_t)cells);
    while (link.at)
        hf_link_follow(&space, &link, 0);
    assert_true(space.faulted);
    assert_in_range(link.steps, HF_COUNT(cells), 3 * HF_COUNT(cells));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_keeps_equal_addresses_in_order),
        cmocka_unit_test(an_address_has_its_function_and_no_marker),
        cmocka_unit_test(symbols_of_units_are_recognised),
        cmocka_unit_test(frame_pointers_are_told_from_the_code),
        cmocka_unit_test(an_unknown_runtime_is_refused_by_name),
        cmocka_unit_test(a_circular_list_ends_with_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
