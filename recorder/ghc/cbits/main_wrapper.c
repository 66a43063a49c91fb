#include "main_wrapper.h"

int __wrap_hs_main(int count, char *arguments[], StgClosure *main_closure, RtsConfig configuration)
{
    hf_ghc_start(&configuration);
    return __real_hs_main(count, arguments, main_closure, configuration);
}
