/* How the preload library gets control. It is loaded into every process below `holdfast run`, and has no constructor:
 * a program that is not OCaml only ever passes through these functions.
 *
 * Every runtime reads /proc/self/exe once its collector is set up and before any OCaml code runs, and leaves through
 * exit while its heap is still sound. The name of the calling function tells these calls from any other. */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/notice.h"
#include "ocaml/host.h"
#include "ocaml/program_symbols.h"
#include "ocaml/recorder.h"
#include "preload/preload_host.h"

#define EXPORTED __attribute__((visibility("default")))

static bool is_called_by(void *return_address, const char *function)
{
    /* A call that does not return can be a function's last instruction. */
    const char *caller = hf_program_function_at((uintptr_t)return_address - 1);
    return caller && strcmp(caller, function) == 0;
}

static void start_if_ocaml(void *return_address)
{
    /* Set while a call is examined, and for good once the answer is known. */
    static atomic_flag is_closed = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_closed))
        return;
    if (!hf_program_symbol("caml_executable_name")) {
        hf_program_symbols_forget();
        return;
    }
    if (!is_called_by(return_address, "caml_executable_name")) {
        atomic_flag_clear(&is_closed);
        return;
    }
    if (hf_program_symbol(HF_LIBRARY_MARKER) || !hf_program_symbol("caml_start_program"))
        return;
    hf_error *error = hf_preload_host_init();
    if (error)
        hf_recorder_refuse(error);
    else
        hf_recorder_start_from_variables();
}

static ssize_t read_link(void *return_address, const char *path, char *target, size_t room)
{
    if (strcmp(path, "/proc/self/exe") == 0 && hf_recorder_variable(HF_VARIABLE_FILE)) {
        int saved_errno = errno;
        start_if_ocaml(return_address);
        errno = saved_errno;
    }
    return readlinkat(AT_FDCWD, path, target, room);
}

EXPORTED ssize_t readlink(const char *path, char *target, size_t room)
{
    return read_link(__builtin_return_address(0), path, target, room);
}

/* What _FORTIFY_SOURCE makes of the same call. */
EXPORTED ssize_t checked_readlink(const char *path, char *target, size_t room, size_t size) __asm__("__readlink_chk");

ssize_t checked_readlink(const char *path, char *target, size_t room, size_t size)
{
    if (room > size)
        abort();
    return read_link(__builtin_return_address(0), path, target, room);
}

/* With OCAMLRUNPARAM=c the runtime frees its heap before it exits. */
static bool is_heap_freed(void)
{
    const char *option = getenv("OCAMLRUNPARAM");
    if (!option)
        option = getenv("CAMLRUNPARAM");
    for (; option; option = strchr(option, ',')) {
        option += option[0] == ',';
        if (option[0] == 'c')
            return true;
    }
    return false;
}

/* Only at its end is it known that a bytecode program did not load the library. */
static void explain_if_bytecode(void)
{
    if (hf_recorder_variable(HF_VARIABLE_FILE) && hf_platform_find_function("caml_interprete") &&
        !hf_platform_find_function(HF_LIBRARY_MARKER))
        hf_recorder_refuse(hf_error_create(HF_ERROR_UNRECOGNISED, HF_BYTECODE_NEEDS_LIBRARY));
}

EXPORTED void exit(int status)
{
    void *caller = __builtin_return_address(0);
    if (hf_recorder_is_on() && !is_heap_freed() &&
        (is_called_by(caller, "caml_do_exit") || is_called_by(caller, "caml_fatal_uncaught_exception")))
        hf_recorder_stop();
    explain_if_bytecode();
    ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
    abort();
}
