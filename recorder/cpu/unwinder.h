/* Walks the stack of an interrupted thread, from its signal handler.
 *
 * OCaml's unwinding tables cross C calls, callbacks and fibers, but are wrong at a few instructions, so nothing is
 * trusted: a page is probed before it is first read, and a return address must follow a call in code that has a rule.
 * Where that fails, the stack ends, marked as incomplete. Rules are cached, so a frame costs a few loads. */
#ifndef HF_RECORDER_CPU_UNWINDER_H
#define HF_RECORDER_CPU_UNWINDER_H

#include <ucontext.h>

#include "cpu/objects.h"
#include "object/linux/unwind_rules.h"
#include "ocaml/code_names.h"

enum {
    HF_UNWIND_MAX_FRAMES = 32768,
    HF_UNWIND_CACHE_BITS = 13,
};

typedef struct {
    uintptr_t key;
    hf_unwind_rule rule;
} hf_cached_rule;

/* One for each thread. Zeroed, it is ready. */
typedef struct {
    uint64_t unloads; /* when the cache was begun */
    hf_cached_rule cache[1 << HF_UNWIND_CACHE_BITS];
} hf_unwinder;

/* Stores at most HF_UNWIND_MAX_FRAMES keys, innermost first, and returns their number. The last is HF_INCOMPLETE_KEY
 * unless the thread's start was reached. */
size_t hf_unwind(hf_unwinder *unwinder, const ucontext_t *context, uintptr_t *keys);

#endif
