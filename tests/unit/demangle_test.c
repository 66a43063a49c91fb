/* Symbols of OCaml 4, OCaml 5 and perf give the names that debug information gives. */
#include "unit.h"

#include "base/demangle.h"

static void assert_name(const char *symbol, const char *expected)
{
    hf_buffer name = {0};
    assert_int_equal(hf_demangle(hf_slice_of(symbol), &name), strcmp(symbol, expected) != 0);
    assert_string_equal(hf_buffer_text(&name), expected);
    hf_buffer_deinit(&name);
}

static void every_spelling_gives_one_name(void **state)
{
    (void)state;
    assert_name("camlStdlib__List__map_123", "Stdlib__List.map");
    assert_name("camlStdlib__List.map_45", "Stdlib__List.map");
    assert_name("_camlStdlib__List.map_45", "Stdlib__List.map");
    assert_name("Stdlib.List.map_123", "Stdlib__List.map");
    assert_name("camlDune__exe__Main__run_7", "Dune__exe__Main.run");
    assert_name("Dune.exe.Main.run_7", "Dune__exe__Main.run");
}

static void special_functions_are_readable(void **state)
{
    (void)state;
    assert_name("camlLogin__fun_2041", "Login.(fun)");
    assert_name("camlLogin__entry", "Login.entry");
    assert_name("camlLogin", "Login");
    assert_name("camlStdlib.$40_196", "Stdlib.@");
    assert_name("camlLwt__$3e$3e$3d_12", "Lwt.>>=");
    assert_name("camlHash__sha_256_81", "Hash.sha_256");
    assert_name("camlParser__on__token_9", "Parser.on__token");
}

static void a_dollar_ends_the_unit_on_windows_and_macos(void **state)
{
    (void)state;
    assert_name("camlStdlib__Hashtbl$add_554", "Stdlib__Hashtbl.add");
    assert_name("_camlDune__exe__Main$face_7", "Dune__exe__Main.face");
    assert_name("camlDune__exe$entry", "Dune__exe.entry");
    assert_name("camlLwt$$$3e$$3e$$3d_12", "Lwt.>>=");
    assert_name("camlLwt$$3e$3e$3d_12", "Lwt.>>=");
    assert_name("camlLib__$entry", "Lib__.entry");
    assert_name("camlLib__$add_3", "Lib__.add");
    assert_name("camlFoo$$27$run$$27_3", "Foo'.run'");
    assert_name("camlCaf$$c3$$a9$on__token_3", "Caf\xc3\xa9.on__token");
    assert_name("camlFoo$27__run$27_3", "Foo'.run'");
}

static void other_symbols_are_untouched(void **state)
{
    static const char *const symbols[] = {"caml_alloc_shr",
                                          "caml_apply2",
                                          "main",
                                          "caml",
                                          "",
                                          "mark.part.0",
                                          "Stdlib__List.map",
                                          "std::map<int, int>::find_2",
                                          "Step 1.run_2"};
    (void)state;
    for (size_t index = 0; index < HF_COUNT(symbols); index++)
        assert_name(symbols[index], symbols[index]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_name),
        cmocka_unit_test(special_functions_are_readable),
        cmocka_unit_test(a_dollar_ends_the_unit_on_windows_and_macos),
        cmocka_unit_test(other_symbols_are_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
