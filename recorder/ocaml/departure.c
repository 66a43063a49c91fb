#include "ocaml/departure.h"

#include <stdio.h>

#include "core/diversion.h"
#include "ocaml/host.h"

/* None of the primitives takes more, and the C calling conventions ignore arguments that are not used. */
typedef hf_value (*primitive)(hf_value first, hf_value second, hf_value third);

#define DEPARTURES(X) X(execv) X(execve) X(execvp) X(execvpe) X(exit)

typedef enum {
#define CONSTANT(name) BY_##name,
    DEPARTURES(CONSTANT) DEPARTURE_COUNT
} departure;

static hf_diversion diversions[DEPARTURE_COUNT];
static void (*exec_handler)(void);
static void (*exit_handler)(void);

static primitive prepare_for(departure way)
{
    hf_diversion_remove(&diversions[way]);
    if (way == BY_exit)
        exit_handler();
    else
        exec_handler();
    return (primitive)diversions[way].original;
}

#define REPLACEMENT(name)                                                                                              \
    static hf_value instead_of_##name(hf_value first, hf_value second, hf_value third)                                 \
    {                                                                                                                  \
        return prepare_for(BY_##name)(first, second, third);                                                           \
    }
DEPARTURES(REPLACEMENT)

static void watch(departure way, const char *name, primitive replacement)
{
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%sunix_%s", hf_host.domain_id ? "caml_" : "", name);
    hf_diversion_install(&diversions[way], hf_platform_find_function(symbol), (hf_function)replacement);
}

void hf_departure_watch(void (*before_exec)(void), void (*before_exit)(void))
{
    exec_handler = before_exec;
    exit_handler = before_exit;
#define WATCH(name) watch(BY_##name, #name, instead_of_##name);
    DEPARTURES(WATCH)
}
