/* Tells the sanitizer of the bare clone that makes a copy of the process. It would otherwise take the copy's memory for
 * the original's, and leave its own locks held there. */
#include <sanitizer/linux_syscall_hooks.h>
#include <sys/syscall.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses the names. */
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long first, long second, long third, long fourth, long fifth, long sixth);

long __wrap_syscall(long number, long first, long second, long third, long fourth, long fifth, long sixth)
{
    if (number == SYS_clone)
        __sanitizer_syscall_pre_fork();
    long result = __real_syscall(number, first, second, third, fourth, fifth, sixth);
    if (number == SYS_clone)
        __sanitizer_syscall_post_fork(result);
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */
