#include <stdlib.h>

#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>

static value forgotten_root = Val_unit;

value hold_in_c_global(value held)
{
    forgotten_root = held;
    caml_register_global_root(&forgotten_root);
    return Val_unit;
}

value hold_in_c_cell(value held)
{
    value *cell = malloc(sizeof *cell);
    *cell = held;
    caml_register_generational_global_root(cell);
    return Val_unit;
}

value hold_in_c_local(value words, value work)
{
    CAMLparam1(work);
    CAMLlocal1(held);
    held = caml_alloc(Long_val(words), 0);
    CAMLreturn(caml_callback(work, Val_unit));
}
