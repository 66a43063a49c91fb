/* Errands go to the first domain, which lasts as long as the program and can stop the others.
 *
 * AWAKE. A nudge is the interrupt with which the threads library makes a thread yield. That library replaces the hook
 * when it starts, so ours is in place only while an errand waits.
 *
 * IDLE. A domain's lock is free while none of its threads runs OCaml code, and the domain's state is then fit for a
 * collection. The borrower takes that lock, as the runtime's own backup thread does. */
#include "ocaml/runtime_access.h"

#include "base/shared_word.h"
#include "core/errands.h"

enum {
    FIRST_DOMAIN = 0
};

static hf_shared_word earlier_hook;
static hf_shared_word first_state; /* 0 until it is known */

static hf_shared_word *interrupt_hook(void)
{
    return (hf_shared_word *)hf_host.optional.caml_domain_external_interrupt_hook;
}

static void acquire_domain(void)
{
    ((hf_function)hf_host.optional.caml_acquire_domain_lock)();
}

static void release_domain(void)
{
    ((hf_function)hf_host.optional.caml_release_domain_lock)();
}

/* A borrower that has come too late must not be left waiting for a lock that the runtime destroys at its end. */
static void let_borrower_pass(void)
{
    if (!hf_errands_have_borrower())
        return;
    release_domain();
    while (hf_errands_have_borrower())
        hf_yield_processor();
    acquire_domain();
}

static void on_interrupt(void)
{
    intptr_t earlier = hf_shared_load(&earlier_hook);
    if ((intptr_t)hf_host.current_domain() == hf_shared_load(&first_state)) {
        hf_shared_replace(interrupt_hook(), (intptr_t)on_interrupt, earlier);
        hf_errands_run(NULL, false);
        let_borrower_pass();
    }
    ((hf_function)earlier)();
}

static void nudge(void)
{
    intptr_t hook = hf_shared_load(interrupt_hook());
    if (hook != (intptr_t)on_interrupt) {
        hf_shared_store(&earlier_hook, hook);
        hf_shared_replace(interrupt_hook(), hook, (intptr_t)on_interrupt);
    }
    intptr_t state = hf_shared_load(&first_state);
    if (state)
        hf_shared_store((hf_shared_word *)(state + hf_host.runtime.layout.at.external_interrupt), true);
    ((hf_function)hf_host.optional.caml_interrupt_all_signal_safe)();
}

static void borrow(void)
{
    ((void (*)(int))hf_host.optional.caml_init_domain_self)(FIRST_DOMAIN);

    /* Another domain may have started the recording. */
    hf_shared_store(&first_state, (intptr_t)hf_host.current_domain());
    if (!hf_errands_are_waiting())
        return;
    acquire_domain();
    hf_errands_run(NULL, true);
    release_domain();
}

void hf_runtime_access_5_start(void)
{
    static const hf_runtime_access access = {nudge, borrow};
    const hf_optional_symbols *symbols = &hf_host.optional;
    if (!symbols->caml_domain_external_interrupt_hook || !symbols->caml_interrupt_all_signal_safe ||
        !symbols->caml_init_domain_self || !symbols->caml_acquire_domain_lock || !symbols->caml_release_domain_lock)
        return;
    if (hf_int_of_value(hf_host.domain_slot(hf_value_of_int(0))) == FIRST_DOMAIN)
        hf_shared_store(&first_state, (intptr_t)hf_host.current_domain());
    hf_errands_start(&access);
}
