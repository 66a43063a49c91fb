/* Stands in for FlexDLL's header: the runtime compiles, and can load no DLL. */
#ifndef FLEXDLL_H
#define FLEXDLL_H

#define FLEXDLL_RTLD_LOCAL 0
#define FLEXDLL_RTLD_GLOBAL 1
#define FLEXDLL_RTLD_NOEXEC 2

#define flexdll_wdlopen(name, mode) ((void)(name), (void)(mode), (void *)0)
#define flexdll_dlsym(handle, name) ((void)(handle), (void)(name), (void *)0)
#define flexdll_dlclose(handle) ((void)(handle))
#define flexdll_dlerror() "this runtime cannot load DLLs"
#define flexdll_dump_exports(handle) ((void)(handle))
#define flexdll_dump_relocations(handle) ((void)(handle))

#endif
