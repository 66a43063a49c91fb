/* Linked with --wrap=syscall, so that copying the process can be made to fail. */
#include <errno.h>
#include <sys/syscall.h>

#include <caml/mlvalues.h>

static int refusing;
static int refused;

long __real_syscall(long number, long a, long b, long c, long d, long e, long f);

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (!refusing || number != SYS_clone)
        return __real_syscall(number, a, b, c, d, e, f);
    refused++;
    errno = ENOMEM;
    return -1;
}

value refuse_clones(value unit)
{
    refusing = 1;
    return unit;
}

value refused_clones(value unit)
{
    (void)unit;
    return Val_int(refused);
}
