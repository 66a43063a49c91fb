/* Names of OCaml code as people write them. Reports and the recorder both need it. */
#ifndef HF_BASE_SPELLING_H
#define HF_BASE_SPELLING_H

#include <string.h>

#include "base/compiler.h"

/* The name as the source spells it: Stdlib__Buffer.add is Buffer.add, and Dune__exe__Login is Login. */
static inline const char *hf_source_spelling(const char *name)
{
    static const char *const wrappers[] = {"Stdlib__", "Dune__exe__"};
    for (size_t index = 0; index < HF_COUNT(wrappers); index++) {
        size_t length = strlen(wrappers[index]);
        if (strncmp(name, wrappers[index], length) == 0)
            return name + length;
    }
    return name;
}

#endif
