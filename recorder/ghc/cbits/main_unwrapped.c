/* The package's shared library is linked without the wrapping, and needs this to reach hs_main. A static link gives the
 * name its own meaning, and never takes this file from the archive. */
#include "main_wrapper.h"

int __real_hs_main(int count, char *arguments[], StgClosure *main_closure, RtsConfig configuration)
{
    return hs_main(count, arguments, main_closure, configuration);
}
