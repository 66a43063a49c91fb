/* Prints what the recorder says of a type of closure from a later GHC. The real collector would not survive one. */
#include <stdio.h>

#include "closure_pointers.h"

int main(void)
{
    StgInfoTable info[2] = {{.type = N_CLOSURE_TYPES + 1}};
    StgClosure closure = {{&info[1]}};
    const hf_error *error = hf_closure_pointers(&closure, NULL);
    puts(error ? error->message : "accepted");
    return 0;
}
