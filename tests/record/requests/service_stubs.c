#include <caml/mlvalues.h>
#include <poll.h>
#include <stdio.h>

value wait_holding_runtime(value unit);

value wait_holding_runtime(value unit)
{
    if (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, -1) < 0)
        perror("poll");
    return unit;
}
