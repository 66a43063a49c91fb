/* Preloaded into holdfast: stops it after as many calls of ptrace as STOP_AT_PTRACE says. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

long ptrace(int request, int thread, void *address, void *data);

long ptrace(int request, int thread, void *address, void *data)
{
    static long calls;
    long (*real)(int, int, void *, void *) = dlsym(RTLD_NEXT, "ptrace");
    long result = real(request, thread, address, data);
    const char *limit = getenv("STOP_AT_PTRACE");
    if (limit && ++calls == strtol(limit, NULL, 10))
        raise(SIGSTOP);
    return result;
}
