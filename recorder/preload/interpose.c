/* How the preload library gets control. It is loaded into every process below `holdfast run`, and has no constructor:
 * a program that is not OCaml only ever passes through these functions.
 *
 * A native runtime reads /proc/self/exe once its collector is set up and before any OCaml code runs, and leaves through
 * exit while its heap is still sound. The name of the calling function tells these calls from any other.
 *
 * The interpreter asks for its debugger's socket before it loads the code. That is too early, so it only gets a hook.
 */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "ocaml/host.h"
#include "ocaml/program_symbols.h"
#include "ocaml/recorder_calls.h"
#include "preload/preload_host.h"
#include "recording/notice.h"

#define EXPORTED __attribute__((visibility("default")))

/* Read at the start, as the runtime does: the program may change its environment. */
static bool frees_heap_at_exit;

static bool is_called_by(void *return_address, const char *function)
{
    /* A call that does not return can be a function's last instruction. */
    const char *caller = hf_program_function_at((uintptr_t)return_address - 1);
    return caller && strcmp(caller, function) == 0;
}

/* True once, for the runtime's call. Any thread of any program may ask. */
static bool is_runtime_starting(void *return_address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_bool is_decided;
    if (is_decided)
        return false;

    pthread_mutex_lock(&lock);
    bool is_ocaml = !is_decided && hf_program_symbol("caml_executable_name");
    bool is_starting = is_ocaml && is_called_by(return_address, "caml_executable_name");
    if (!is_ocaml && !is_decided)
        hf_program_symbols_forget();
    is_decided = !is_ocaml || is_starting;
    pthread_mutex_unlock(&lock);
    return is_starting;
}

/* With OCAMLRUNPARAM=c the runtime frees its heap before it exits. The last such option counts, and c=0 is off. */
static bool asks_to_free_heap(void)
{
    const char *option = getenv("OCAMLRUNPARAM");
    if (!option)
        option = getenv("CAMLRUNPARAM");
    bool frees = false;
    for (; option; option = strchr(option, ',')) {
        option += option[0] == ',';
        char *end;
        if (option[0] == 'c')
            frees = option[1] != '=' || strtoul(option + 2, &end, 16) != 0 || end == option + 2;
    }
    return frees;
}

static void start(bool is_native)
{
    frees_heap_at_exit = asks_to_free_heap();
    if (hf_program_symbol(HF_LIBRARY_MARKER))
        return;
    hf_error *error = hf_preload_host_init(is_native);
    if (error) {
        hf_recorder_refuse(error);
        return;
    }
    if (frees_heap_at_exit)
        hf_host.do_exit = (hf_function)hf_program_symbol("caml_do_exit");
    hf_recorder_start_from_variables();
}

static ssize_t read_link(void *return_address, const char *path, char *target, size_t room)
{
    if (strcmp(path, "/proc/self/exe") == 0 && hf_recorder_variable(HF_VARIABLE_FILE)) {
        int saved_errno = errno;
        if (is_runtime_starting(return_address) && hf_program_symbol("caml_start_program"))
            start(true);
        errno = saved_errno;
    }
    return readlinkat(AT_FDCWD, path, target, room);
}

/* The parameters have the names that the C library gives them. */
EXPORTED ssize_t readlink(const char *path, char *buf, size_t len)
{
    return read_link(__builtin_return_address(0), path, buf, len);
}

/* What _FORTIFY_SOURCE makes of the same call. */
EXPORTED ssize_t checked_readlink(const char *path, char *target, size_t room, size_t size) __asm__("__readlink_chk");

ssize_t checked_readlink(const char *path, char *target, size_t room, size_t size)
{
    if (room > size)
        abort();
    return read_link(__builtin_return_address(0), path, target, room);
}

static struct {
    hf_function *hook;
    hf_function earlier_hook;
    void *(*named_value)(const char *name);
} interpreter;

/* The standard library's first steps are to register this value, and to open its channels, which may block. */
static void after_blocking(void)
{
    interpreter.earlier_hook();
    if (!interpreter.named_value("Pervasives.array_bound_error"))
        return;
    int saved_errno = errno;
    *interpreter.hook = interpreter.earlier_hook;
    if (hf_recorder_switch(HF_VARIABLE_CPU))
        hf_notice("the CPU time of bytecode is not sampled; build the program with ocamlopt for that");
    start(false);
    errno = saved_errno;
}

static void await_interpreter(void)
{
    if (interpreter.hook || !hf_program_symbol("caml_start_code"))
        return;
    interpreter.named_value = (void *(*)(const char *))hf_program_symbol("caml_named_value");
    interpreter.hook = (hf_function *)hf_program_symbol("caml_leave_blocking_section_hook");
    if (!interpreter.hook || !interpreter.named_value)
        return;
    interpreter.earlier_hook = *interpreter.hook;
    *interpreter.hook = after_blocking;
}

/* Allocators call this while they start, and a shell has a getenv of its own, so it calls nothing that could recur. */
EXPORTED char *secure_getenv(const char *name)
{
    if (strcmp(name, "CAML_DEBUG_SOCKET") == 0 && hf_recorder_variable(HF_VARIABLE_FILE)) {
        int saved_errno = errno;
        await_interpreter();
        errno = saved_errno;
    }
    size_t length = strlen(name);
    for (char **entry = getauxval(AT_SECURE) || length == 0 ? NULL : environ; entry && *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

EXPORTED const hf_recorder_calls *preloaded_calls(void) __asm__(HF_PRELOADED_CALLS);

const hf_recorder_calls *preloaded_calls(void)
{
    static const hf_recorder_calls calls = HF_OWN_RECORDER_CALLS;
    return &calls;
}

EXPORTED void exit(int status)
{
    void *caller = __builtin_return_address(0);
    if (hf_recorder_is_on() && ((!frees_heap_at_exit && is_called_by(caller, "caml_do_exit")) ||
                                is_called_by(caller, "caml_fatal_uncaught_exception")))
        hf_recorder_stop();
    ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
    abort();
}
