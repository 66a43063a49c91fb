#include "native/capture.h"

#include <sched.h>
#include <stdatomic.h>

#include "cpu/unwinder.h"
#include "native/callers.h"
#include "native/loader.h"
#include "native/pages.h"
#include "os/os.h"

enum {
    POOL_SIZE = 64,
    NO_LOAN = POOL_SIZE,
};

typedef struct {
    hf_unwinder unwinder;
    uintptr_t keys[HF_UNWIND_MAX_FRAMES];
} workspace;

static struct {
    atomic_bool is_lent;
    workspace *_Atomic space;
} pool[POOL_SIZE];

/* musl lacks it, and would refuse to start a program into which a library that names it is preloaded. */
static int (*get_context)(ucontext_t *context);

bool hf_capture_init(void)
{
    get_context = (int (*)(ucontext_t *))hf_platform_find_function("getcontext");
    return get_context != NULL;
}

/* A borrower waits for nothing but the ledger, so one will be free soon. */
static size_t borrow(void)
{
    for (;; sched_yield()) {
        for (size_t loan = 0; loan < POOL_SIZE; loan++) {
            if (!pool[loan].is_lent && !atomic_exchange(&pool[loan].is_lent, true))
                return loan;
        }
    }
}

hf_captured_stack hf_capture_stack(uintptr_t *caller)
{
    caller[1] = HF_INCOMPLETE_KEY;
    if (!hf_loader_prepare_unwinding())
        return (hf_captured_stack){caller, 2, NO_LOAN};

    size_t loan = borrow();
    if (!pool[loan].space)
        pool[loan].space = hf_pages_map(sizeof(workspace));
    workspace *space = pool[loan].space;
    ucontext_t context = {0};
    if (!space || get_context(&context) != 0)
        return (hf_captured_stack){caller, 2, loan};

    size_t depth = hf_unwind(&space->unwinder, &context, space->keys);
    size_t own = hf_callers_count_wrappers(space->keys, depth);
    if (own == depth || space->keys[own] == HF_INCOMPLETE_KEY)
        return (hf_captured_stack){caller, 2, loan};
    return (hf_captured_stack){space->keys + own, depth - own, loan};
}

void hf_capture_release(hf_captured_stack stack)
{
    if (stack.loan != NO_LOAN)
        pool[stack.loan].is_lent = false;
}

/* Few of the keys' pages are ever touched. */
uint64_t hf_capture_memory(void)
{
    uint64_t bytes = 0;
    for (size_t loan = 0; loan < POOL_SIZE; loan++)
        bytes += pool[loan].space ? sizeof(hf_unwinder) : 0;
    return bytes;
}

/* A borrower that is gone may have left half a rule in its cache. */
void hf_capture_forked(void)
{
    for (size_t loan = 0; loan < POOL_SIZE; loan++) {
        if (atomic_exchange(&pool[loan].is_lent, false) && pool[loan].space)
            memset(&pool[loan].space->unwinder, 0, sizeof(hf_unwinder));
    }
}
