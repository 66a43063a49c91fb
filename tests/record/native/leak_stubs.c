#include <stdlib.h>

#include <caml/mlvalues.h>

static void *volatile kept;

value lose(value bytes)
{
    kept = malloc(Long_val(bytes));
    return Val_unit;
}

value borrow(value bytes)
{
    kept = malloc(Long_val(bytes));
    free(kept);
    return Val_unit;
}
