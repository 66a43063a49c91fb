#include <stdlib.h>
#include <string.h>

#include <caml/bigarray.h>
#include <caml/custom.h>
#include <caml/mlvalues.h>

/* It keeps the compiler from leaving out an allocation. */
static void *volatile latest;

static inline __attribute__((always_inline)) void *touched_block(value bytes)
{
    latest = malloc((size_t)Long_val(bytes));
    memset(latest, 1, (size_t)Long_val(bytes));
    return latest;
}

value lose_block(value bytes)
{
    touched_block(bytes);
    return Val_unit;
}

value borrow_block(value bytes)
{
    free(touched_block(bytes));
    return Val_unit;
}

value reserve_block(value bytes)
{
    latest = malloc((size_t)Long_val(bytes));
    return Val_unit;
}

value decode_picture(value bytes)
{
    intnat length = Long_val(bytes);
    return caml_ba_alloc(CAML_BA_CHAR | CAML_BA_C_LAYOUT | CAML_BA_MANAGED, 1, touched_block(bytes), &length);
}

static void close_handle(value handle)
{
    free(*(void **)Data_custom_val(handle));
}

value open_handle(value bytes)
{
    static struct custom_operations operations = {"sizes.handle", close_handle};
    void *block = touched_block(bytes);
    value handle = caml_alloc_custom_mem(&operations, sizeof block, (mlsize_t)Long_val(bytes));
    *(void **)Data_custom_val(handle) = block;
    return handle;
}
