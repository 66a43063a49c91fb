#include <stdlib.h>

#include <caml/mlvalues.h>

/* Each block starts with the address of the one before it. */
static void **latest;

value take_from_c(value megabytes)
{
    for (long count = 0; count < Long_val(megabytes); count++) {
        void **block = malloc(1000000);
        *block = latest;
        latest = block;
    }
    return Val_unit;
}

value give_all_back(value unit)
{
    while (latest) {
        void **block = latest;
        latest = *block;
        free(block);
    }
    return unit;
}
