#include "ocaml/exit_hooks.h"

#include <stdio.h>

#include "core/function_hook.h"
#include "core/native_sampler.h"
#include "ocaml/host.h"
#include "ocaml/program_symbols.h"

/* None of the primitives takes more, and the C calling conventions ignore arguments that are not used. */
typedef hf_value (*primitive)(hf_value first, hf_value second, hf_value third);

#define WAYS_OUT(X) X(execv) X(execve) X(execvp) X(execvpe) X(exit)

typedef enum {
#define CONSTANT(name) BY_##name,
    WAYS_OUT(CONSTANT) WAY_COUNT
} way_out;

static hf_function_hook hooks[WAY_COUNT];
static hf_function_hook do_exit_hook;
static hf_exit_handlers notify;
static const hf_native_sampler *native_sampler;

static primitive prepare_for(way_out way)
{
    hf_function_hook_remove(&hooks[way]);
    if (way == BY_exit)
        notify.before_immediate_exit();
    else
        notify.before_exec();
    if (native_sampler)
        native_sampler->flush();
    return (primitive)hooks[way].original;
}

#define REPLACEMENT(name)                                                                                              \
    static hf_value instead_of_##name(hf_value first, hf_value second, hf_value third)                                 \
    {                                                                                                                  \
        return prepare_for(BY_##name)(first, second, third);                                                           \
    }
WAYS_OUT(REPLACEMENT)

static void instead_of_do_exit(int status)
{
    hf_function_hook_remove(&do_exit_hook);
    notify.after_exit_handlers();
    ((void (*)(int))hf_host.do_exit)(status);
}

static void watch(way_out way, const char *name, primitive replacement)
{
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%sunix_%s", hf_host.domain_id ? "caml_" : "", name);
    hf_function_hook_install(&hooks[way], (hf_function)hf_program_symbol(symbol), (hf_function)replacement);
}

void hf_exit_hooks_install(hf_exit_handlers handlers)
{
    notify = handlers;
    native_sampler = hf_native_sampler_find();
    hf_function_hook_install(&do_exit_hook, hf_host.do_exit, (hf_function)instead_of_do_exit);
#define WATCH(name) watch(BY_##name, #name, instead_of_##name);
    WAYS_OUT(WATCH)
}

bool hf_exit_hooks_see_last_handler(void)
{
    return do_exit_hook.displaced_length > 0;
}
