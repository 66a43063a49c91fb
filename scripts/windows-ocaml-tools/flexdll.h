/* The part of FlexDLL's interface that OCaml's runtime uses. */
#ifndef FLEXDLL_H
#define FLEXDLL_H

#include <stddef.h>

#define FLEXDLL_RTLD_LOCAL 0
#define FLEXDLL_RTLD_GLOBAL 1
#define FLEXDLL_RTLD_NOEXEC 2

void *flexdll_wdlopen(const wchar_t *name, int mode);
void *flexdll_dlsym(void *handle, const char *name);
void flexdll_dlclose(void *handle);
char *flexdll_dlerror(void);
void flexdll_dump_exports(void *handle);
void flexdll_dump_relocations(void *handle);

#endif
