/* Checks of our own invariants, which only the sanitized build makes: it defines HF_CHECK_INVARIANTS as 1.
 *
 * They are for what no input can cause. Whatever a file can get wrong is an hf_error. Every build compiles the checked
 * expression, so it cannot rot, but only the sanitized one evaluates it, so it must have no effect. */
#ifndef HF_BASE_INVARIANT_H
#define HF_BASE_INVARIANT_H

#include <stdio.h>
#include <stdlib.h>

#ifndef HF_CHECK_INVARIANTS
#define HF_CHECK_INVARIANTS 0
#endif

/* Aborts if `fault`, a text that says what is wrong, is not NULL. */
static inline void hf_abort_on_fault(const char *file, int line, const char *fault)
{
    if (!fault)
        return;
    fprintf(stderr, "holdfast: %s:%d: broken invariant: %s\n", file, line, fault);
    abort();
}

/* Runs a structure's validator: a function that gives NULL, or a static text that names the broken rule. */
#define HF_VALIDATE(call) (HF_CHECK_INVARIANTS ? hf_abort_on_fault(__FILE__, __LINE__, (call)) : (void)0)

#define HF_ASSERT(condition) HF_VALIDATE((condition) ? NULL : #condition)

#endif
