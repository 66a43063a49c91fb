/* Stands in for FlexDLL's library: the runtime can look up the executable's own symbols, and can load no DLL. */
#include "flexdll.h"

#include <string.h>

typedef struct {
    const char *name;
    void *address;
} symbol;

/* Written by flexlink. Ends in a null name. */
extern symbol flexdll_symbols[];

void *flexdll_wdlopen(const wchar_t *name, int mode)
{
    (void)mode;
    return name ? NULL : flexdll_symbols;
}

void *flexdll_dlsym(void *handle, const char *name)
{
    const symbol *next = handle;
    while (next && next->name && strcmp(next->name, name) != 0)
        next++;
    return next ? next->address : NULL;
}

char *flexdll_dlerror(void)
{
    return "this runtime cannot load DLLs";
}

void flexdll_dlclose(void *handle)
{
    (void)handle;
}

void flexdll_dump_exports(void *handle)
{
    (void)handle;
}

void flexdll_dump_relocations(void *handle)
{
    (void)handle;
}
