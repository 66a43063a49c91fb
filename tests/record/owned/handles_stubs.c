/* Handles to memory from malloc, of the kinds that bindings make. */
#include <stdlib.h>

#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/custom.h>
#include <caml/mlvalues.h>

static void *volatile last_leak;

static void release(value handle)
{
    free(*(void **)Data_custom_val(handle));
}

static struct custom_operations declaring = {"test.declaring", release};
static struct custom_operations silent = {"test.silent", release};

value declaring_handle(value bytes)
{
    value handle = caml_alloc_custom_mem(&declaring, sizeof(void *), Long_val(bytes));
    *(void **)Data_custom_val(handle) = malloc(Long_val(bytes));
    return handle;
}

value silent_handle(value bytes)
{
    value handle = caml_alloc_custom(&silent, sizeof(void *), 0, 1);
    *(void **)Data_custom_val(handle) = malloc(Long_val(bytes));
    return handle;
}

/* It points past the start, as to a payload after a header. */
value abstract_handle(value bytes)
{
    value handle = caml_alloc(1, Abstract_tag);
    *(char **)Data_abstract_val(handle) = (char *)malloc(Long_val(bytes)) + 64;
    return handle;
}

value naked_handle(value bytes)
{
    return (value)malloc(Long_val(bytes));
}

value address_of_data(value array)
{
    return caml_copy_nativeint((intnat)Caml_ba_data_val(array));
}

value destroy(value array)
{
    free(Caml_ba_data_val(array));
    Caml_ba_array_val(array)->data = NULL;
    Caml_ba_array_val(array)->flags &= ~CAML_BA_MANAGED_MASK;
    Caml_ba_array_val(array)->dim[0] = 0;
    return Val_unit;
}

value leak(value bytes)
{
    last_leak = malloc(Long_val(bytes));
    return Val_unit;
}
