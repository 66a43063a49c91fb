/* The same object file is linked into bytecode programs, whose runtime lacks most of these symbols. */
#include "linked_runtime.h"

#ifdef __ELF__

#define DECLARE(name) extern char(name)[] __attribute__((weak, visibility("default")));
HF_OCAML_SYMBOLS(DECLARE)

static uintptr_t find(void *context, const char *wanted)
{
    (void)context;
#define ENTRY(name) {#name, name},
    const struct {
        const char *name;
        const char *address;
    } symbols[] = {HF_OCAML_SYMBOLS(ENTRY)};

    for (size_t index = 0; index < HF_COUNT(symbols); index++) {
        if (strcmp(symbols[index].name, wanted) == 0)
            return (uintptr_t)symbols[index].address;
    }
    return 0;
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
