#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <caml/alloc.h>
#include <caml/mlvalues.h>

/* Like a C parser's temporaries: many small blocks in one call, and none is kept. */
value make_garbage(value count)
{
    for (long index = 0; index < Long_val(count); index++)
        caml_copy_double(1.0);
    return Val_unit;
}

value exit_from_c(value status)
{
    exit(Int_val(status));
}

/* Gives errno. */
value new_namespaces(value with_process_ids)
{
    return Val_int(unshare(CLONE_NEWUSER | (Bool_val(with_process_ids) ? CLONE_NEWPID : 0)) ? errno : 0);
}

/* musl comes without the kernel's headers, which have these. */
enum {
    LOAD_WORD = 0x20,
    SKIP_UNLESS_EQUAL = 0x15,
    RETURN = 0x06,
    FILTER_MODE = 2,
};

#define KILL_PROCESS 0x80000000u
#define ALLOW 0x7fff0000u

typedef struct {
    uint16_t operation;
    uint8_t skipped_if_true;
    uint8_t skipped_if_false;
    uint32_t operand;
} filter_step;

static void forbid(uint32_t call)
{
    const filter_step steps[] = {
        {LOAD_WORD, 0, 0, 0},
        {SKIP_UNLESS_EQUAL, 0, 1, call},
        {RETURN, 0, 0, KILL_PROCESS},
        {RETURN, 0, 0, ALLOW},
    };
    const struct {
        unsigned short count;
        const filter_step *steps;
    } filter = {sizeof steps / sizeof steps[0], steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, FILTER_MODE, &filter) != 0)
        abort();
}

value forbid_perf_events(value unit)
{
    forbid(SYS_perf_event_open);
    return unit;
}

value forbid_sockets(value unit)
{
    forbid(SYS_socket);
    return unit;
}
