#include "../unit.h"

#include <unistd.h>

#include "object/linux/own_symbols.h"

static _Thread_local int of_this_thread;
static int unexported[4];

static void the_executable_has_its_unexported_and_thread_local_variables(void **state)
{
    (void)state;
    hf_symbols symbols = {0};
    assert_ok(hf_symbols_load_executable(&symbols));
    assert_int_equal(hf_symbols_find(&symbols, "of_this_thread"), (uintptr_t)&of_this_thread);
    assert_int_equal(hf_symbols_find(&symbols, "unexported"), (uintptr_t)unexported);
    assert_int_equal(hf_symbols_find(&symbols, "getppid"), 0);
    hf_symbols_deinit(&symbols);
}

static void the_process_has_the_symbols_of_its_libraries_too(void **state)
{
    (void)state;
    hf_symbols symbols = {0};
    assert_ok(hf_symbols_load_own(&symbols));
    pid_t (*found)(void) = (pid_t(*)(void))hf_symbols_find(&symbols, "getppid");
    assert_true(found && found() == getppid());
    const hf_symbol *covering = hf_symbols_covering(&symbols, (uintptr_t)&unexported[3], NULL);
    assert_string_equal(covering ? covering->name : "", "unexported");
    hf_symbols_deinit(&symbols);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_executable_has_its_unexported_and_thread_local_variables),
        cmocka_unit_test(the_process_has_the_symbols_of_its_libraries_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
