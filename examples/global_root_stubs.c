#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

struct timer {
    value callback;
};

value example_start_timer(value callback);
value example_fire_timer(value handle);

value example_start_timer(value callback)
{
    struct timer *timer = caml_stat_alloc(sizeof *timer);
    timer->callback = callback;
    caml_register_global_root(&timer->callback);

    value handle = caml_alloc_small(1, Abstract_tag);
    *(struct timer **)Data_abstract_val(handle) = timer;
    return handle;
}

/* The leak: this should end with caml_remove_global_root and caml_stat_free. */
value example_fire_timer(value handle)
{
    struct timer *timer = *(struct timer **)Data_abstract_val(handle);
    return caml_callback(timer->callback, Val_unit);
}
