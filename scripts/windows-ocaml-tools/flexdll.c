/* Stands in for FlexDLL's library: the runtime can look up the executable's own symbols, and can load no DLL. */
#include "flexdll.h"

#include <string.h>

typedef struct {
    void *address;
    const char *name;
} symbol;

typedef struct {
    size_t count;
    symbol all[];
} table;

/* Written by flexlink, in the form of FlexDLL's. */
extern table flexdll_symbols;

void *flexdll_wdlopen(const wchar_t *name, int mode)
{
    (void)mode;
    return name ? NULL : &flexdll_symbols;
}

void *flexdll_dlsym(void *handle, const char *name)
{
    const table *symbols = handle;
    for (size_t index = 0; symbols && index < symbols->count; index++) {
        if (strcmp(symbols->all[index].name, name) == 0)
            return symbols->all[index].address;
    }
    return NULL;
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
