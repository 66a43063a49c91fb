/* Threads that allocate, map, open a library and fork, all at once. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <caml/mlvalues.h>
#include <caml/signals.h>

enum {
    SLOTS = 256,
    ROUNDS = 12,
    STEPS = 1500,
};

static void *_Atomic slots[SLOTS];
static void *volatile kept;
static const char *plugin;

static void fail(const char *what, long detail)
{
    fprintf(stderr, "%s: %ld\n", what, detail);
    abort();
}

/* As a library does that is safe in a fork. Its holders allocate. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_library(void)
{
    pthread_mutex_lock(&library_lock);
    free(kept = malloc(300000));
}

static void unlock_library(void)
{
    pthread_mutex_unlock(&library_lock);
}

/* Blocks are freed by other threads than made them. */
static void churn(unsigned *seed)
{
    for (int step = 0; step < STEPS; step++) {
        char *block = atomic_exchange(&slots[rand_r(seed) % SLOTS], NULL);
        block = step % 4 ? (free(block), malloc(rand_r(seed) % 4000 + 1)) : realloc(block, rand_r(seed) % 30000 + 1);
        *block = 1;
        free(atomic_exchange(&slots[rand_r(seed) % SLOTS], block));
    }
    char *pages = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(pages + 4096, 4096);
    munmap(pages + 8192, (1 << 20) - 8192);
    munmap(pages, 4096);
}

static void *churn_once(void *seed)
{
    churn(seed);
    return NULL;
}

static void use_plugin(void)
{
    void *library = dlopen(plugin, RTLD_NOW);
    if (!library)
        fail(dlerror(), errno);
    ((void (*)(void))dlsym(library, "busy"))();
    dlclose(library);
}

/* The runtime's own fork handler needs its lock. */
static void use_fork(unsigned *seed)
{
    caml_leave_blocking_section();
    pid_t child = fork();
    if (child < 0)
        fail("fork", errno);
    if (child == 0) {
        churn(seed);
        _exit(0);
    }
    caml_enter_blocking_section();
    int status;
    while (waitpid(child, &status, 0) != child)
        continue;
    if (status != 0)
        fail("the child's status", status);
}

static void use_thread(unsigned *seed)
{
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, churn_once, seed);
    if (failure)
        fail("pthread_create", failure);
    pthread_join(thread, NULL);
    lock_library();
    unlock_library();
}

value prepare(value path)
{
    plugin = strdup(String_val(path));
    pthread_atfork(lock_library, unlock_library, unlock_library);
    return Val_unit;
}

value work(value number)
{
    unsigned seed = Int_val(number);
    caml_enter_blocking_section();
    for (int round = 0; round < ROUNDS; round++) {
        churn(&seed);
        if (Int_val(number) % 3 == 0)
            use_plugin();
        else if (Int_val(number) % 3 == 1)
            use_fork(&seed);
        else
            use_thread(&seed);
    }
    caml_leave_blocking_section();
    kept = malloc(1000000);
    return Val_unit;
}
