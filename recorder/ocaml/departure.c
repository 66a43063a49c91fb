#include "ocaml/departure.h"

#include <stdio.h>

#include "core/diversion.h"
#include "ocaml/host.h"
#include "ocaml/program_symbols.h"

/* None of the primitives takes more, and the C calling conventions ignore arguments that are not used. */
typedef hf_value (*primitive)(hf_value first, hf_value second, hf_value third);

#define DEPARTURES(X) X(execv) X(execve) X(execvp) X(execvpe) X(exit)

typedef enum {
#define CONSTANT(name) BY_##name,
    DEPARTURES(CONSTANT) DEPARTURE_COUNT
} departure;

static hf_diversion diversions[DEPARTURE_COUNT];
static hf_diversion do_exit_diversion;
static hf_departure_handlers notify;

static primitive prepare_for(departure way)
{
    hf_diversion_remove(&diversions[way]);
    if (way == BY_exit)
        notify.before_immediate_exit();
    else
        notify.before_exec();
    return (primitive)diversions[way].original;
}

#define REPLACEMENT(name)                                                                                              \
    static hf_value instead_of_##name(hf_value first, hf_value second, hf_value third)                                 \
    {                                                                                                                  \
        return prepare_for(BY_##name)(first, second, third);                                                           \
    }
DEPARTURES(REPLACEMENT)

static void instead_of_do_exit(int status)
{
    hf_diversion_remove(&do_exit_diversion);
    notify.after_exit_handlers();
    ((void (*)(int))hf_host.do_exit)(status);
}

static void watch(departure way, const char *name, primitive replacement)
{
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%sunix_%s", hf_host.domain_id ? "caml_" : "", name);
    hf_diversion_install(&diversions[way], (hf_function)hf_program_symbol(symbol), (hf_function)replacement);
}

void hf_departure_watch(hf_departure_handlers handlers)
{
    notify = handlers;
    hf_diversion_install(&do_exit_diversion, hf_host.do_exit, (hf_function)instead_of_do_exit);
#define WATCH(name) watch(BY_##name, #name, instead_of_##name);
    DEPARTURES(WATCH)
}
