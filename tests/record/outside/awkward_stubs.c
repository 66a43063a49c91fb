#include <sched.h>
#include <unistd.h>

#include <caml/mlvalues.h>

#ifdef _WIN32
__declspec(dllimport) int SwitchToThread(void);
#define sched_yield SwitchToThread
#endif

value loop_in_c(value unit)
{
    if (write(STDOUT_FILENO, "ready\n", 6) < 0)
        return unit;
    for (;;)
        sched_yield();
}
