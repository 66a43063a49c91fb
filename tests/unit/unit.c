#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

_Noreturn void unit_fail_with(hf_error *error, const char *file, int line)
{
    print_error("unexpected error: %s\n", error->message);
    hf_error_destroy(error);
    _fail(file, line);
    abort();
}

void assert_error(hf_error *error, hf_error_kind kind, const char *part)
{
    if (!error) {
        fail_msg("expected an error about \"%s\"", part);
        return;
    }
    if (error->kind != kind || !strstr(error->message, part))
        fail_msg("expected an error of kind %d about \"%s\", got kind %d: %s", kind, part, error->kind, error->message);
    hf_error_destroy(error);
}

bool unit_is_soaking(void)
{
    return getenv("HOLDFAST_SOAK") != NULL;
}

uint64_t unit_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint64_t mixed = (*state ^ (*state >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ (mixed >> 32);
}

static uint64_t allocations_seen;
static uint64_t failing_allocation;

static bool is_failing_allocation(void)
{
    return ++allocations_seen == failing_allocation;
}

void unit_fail_each_allocation(hf_error *(*attempt)(void *context), void *context)
{
    for (failing_allocation = 1;; failing_allocation++) {
        allocations_seen = 0;
        hf_allocation_should_fail = is_failing_allocation;
        hf_error *error = attempt(context);
        hf_allocation_should_fail = NULL;
        if (allocations_seen < failing_allocation) {
            assert_ok(error);
            assert_true(failing_allocation > 1);
            return;
        }
        if (error)
            assert_error(error, HF_ERROR_MEMORY, "memory");
    }
}
