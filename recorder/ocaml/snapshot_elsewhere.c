/* Lets the library link on other systems than Linux and Windows, where it records allocations but no snapshots. */
#include "object/symbols.h"

#if !defined(__linux__) && !defined(_WIN32)

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    (void)symbols;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "heap snapshots work only on Linux and Windows");
}

#endif
