#include <sched.h>
#include <unistd.h>

#include <caml/mlvalues.h>

value loop_in_c(value unit)
{
    if (write(STDOUT_FILENO, "ready\n", 6) < 0)
        return unit;
    for (;;)
        sched_yield();
}
