/* For the preloaded libraries of a build against musl, which must load beside glibc too. That exports no atexit. */
#include <stddef.h>
#include <stdlib.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *object);

static void call(void *handler)
{
    ((void (*)(void))handler)();
}

__attribute__((visibility("hidden"))) int atexit(void (*handler)(void))
{
    return __cxa_atexit(call, (void *)handler, NULL);
}
