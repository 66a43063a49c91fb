/* The same object file is linked into native and bytecode programs, and each runtime lacks some of these symbols. */
#include "linked_runtime.h"

#include "base/system.h"
#include "ocaml/host.h"
#include "ocaml/interpreter.h"

#ifdef HF_USES_LINUX

#define EACH_SYMBOL                                                                                                    \
    HF_OCAML_SYMBOLS(SYMBOL)                                                                                           \
    HF_INTERPRETER_SYMBOLS(SYMBOL)                                                                                     \
    HF_OPTIONAL_INTERPRETER_SYMBOLS(SYMBOL)                                                                            \
    HF_OPTIONAL_SYMBOLS(SYMBOL)                                                                                        \
    HF_COLLECTOR_4_FUNCTIONS(FUNCTION) HF_COLLECTOR_5_FUNCTIONS(FUNCTION) SYMBOL(caml_memprof_is_sampling)
#define FUNCTION(result, name, parameters) SYMBOL(name)

#define SYMBOL(name) extern char(name)[] __attribute__((weak, visibility("default")));
EACH_SYMBOL /* NOLINT(readability-redundant-declaration): both versions have some of the names. */
#undef SYMBOL

    static uintptr_t
    find(void *context, const char *wanted)
{
    (void)context;
#define SYMBOL(name) {#name, name},
    const struct {
        const char *name;
        const char *address;
    } symbols[] = {EACH_SYMBOL};

    for (size_t index = 0; index < HF_COUNT(symbols); index++) {
        if (strcmp(symbols[index].name, wanted) == 0)
            return (uintptr_t)symbols[index].address;
    }
    return 0;
}

#elif defined(HF_PORTABLE)

/* Not every linker accepts a weak symbol that stays undefined. */
static uintptr_t find(void *context, const char *wanted)
{
    (void)context;
    return (uintptr_t)hf_platform_find_function(wanted);
}

#else

/* On Windows it searches the table that flexlink leaves in every executable. */
extern void *caml_globalsym(const char *name);

static uintptr_t find(void *context, const char *wanted)
{
    (void)context;
    return (uintptr_t)caml_globalsym(wanted);
}

#endif

hf_symbol_finder hf_ocaml_linked_symbols(void)
{
    return (hf_symbol_finder){find, NULL};
}
