/* Stands in for FlexDLL's header. The runtime can look up the executable's own symbols, and can load no DLL. */
#ifndef FLEXDLL_H
#define FLEXDLL_H

#include <string.h>

#define FLEXDLL_RTLD_LOCAL 0
#define FLEXDLL_RTLD_GLOBAL 1
#define FLEXDLL_RTLD_NOEXEC 2

/* Written by flexlink. Ends in a null name. */
extern struct flexdll_symbol {
    const char *name;
    void *address;
} flexdll_symbols[];

static inline void *flexdll_dlsym(void *table, const char *name)
{
    struct flexdll_symbol *symbol = table;
    while (symbol && symbol->name && strcmp(symbol->name, name) != 0)
        symbol++;
    return symbol ? symbol->address : NULL;
}

#define flexdll_wdlopen(name, mode) ((void)(mode), (name) ? NULL : (void *)flexdll_symbols)
#define flexdll_dlclose(handle) ((void)(handle))
#define flexdll_dlerror() "this runtime cannot load DLLs"
#define flexdll_dump_exports(handle) ((void)(handle))
#define flexdll_dump_relocations(handle) ((void)(handle))

#endif
