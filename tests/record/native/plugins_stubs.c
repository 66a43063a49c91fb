#include <dlfcn.h>
#include <stdlib.h>

#include <caml/mlvalues.h>

value run_plugin(value path, value entry)
{
    void *library = dlopen(String_val(path), RTLD_NOW);
    if (!library)
        abort();
    ((void (*)(void))dlsym(library, String_val(entry)))();
    return Val_int(dlclose(library));
}
