#include <caml/callback.h>
#include <caml/mlvalues.h>

value turns_twice(value number)
{
    return Val_long(2 * Long_val(number));
}

value turns_sum(value a, value b, value c, value d, value e, value f, value g)
{
    return Val_long(Long_val(a) + Long_val(b) + Long_val(c) + Long_val(d) + Long_val(e) + Long_val(f) + Long_val(g));
}

/* A frame of varying size is found through rbp, which OCaml's code does not keep. */
value turns_call_back(value function, value number)
{
    volatile char room[Long_val(number) % 64 + 1];
    room[0] = 1;
    value result = caml_callback(function, number);
    return Val_long(Long_val(result) + room[0]);
}

value turns_crash(value address)
{
    return *(volatile value *)Long_val(address);
}
