#include <caml/callback.h>
#include <caml/mlvalues.h>

value call_back(value function, value argument);

/* The addition keeps the call from being a tail call. */
value call_back(value function, value argument)
{
    return Val_long(Long_val(caml_callback(function, argument)) + 1);
}
