#include "native/operators.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "native/allocator.h"
#include "native/callers.h"
#include "native/sampler.h"

enum {
    TRIAL_BYTES = 64
};

/* After the size or the block come an alignment, a size or std::nothrow, in any mix. They are all words in registers,
 * so one type serves, and arguments that a function lacks do no harm. */
typedef void *new_function(size_t bytes, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

/* Each new with whether it takes an alignment, and the delete that undoes it. */
#define NEWS(X)                                                                                                        \
    X(_Znwm, false, _ZdlPv)                                                                                            \
    X(_Znam, false, _ZdaPv)                                                                                            \
    X(_ZnwmRKSt9nothrow_t, false, _ZdlPv)                                                                              \
    X(_ZnamRKSt9nothrow_t, false, _ZdaPv)                                                                              \
    X(_ZnwmSt11align_val_t, true, _ZdlPvSt11align_val_t)                                                               \
    X(_ZnamSt11align_val_t, true, _ZdaPvSt11align_val_t)                                                               \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, true, _ZdlPvSt11align_val_t)                                                 \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, true, _ZdaPvSt11align_val_t)

#define DELETES(X)                                                                                                     \
    X(_ZdlPv)                                                                                                          \
    X(_ZdaPv)                                                                                                          \
    X(_ZdlPvm)                                                                                                         \
    X(_ZdaPvm)                                                                                                         \
    X(_ZdlPvRKSt9nothrow_t)                                                                                            \
    X(_ZdaPvRKSt9nothrow_t)                                                                                            \
    X(_ZdlPvSt11align_val_t)                                                                                           \
    X(_ZdaPvSt11align_val_t)                                                                                           \
    X(_ZdlPvmSt11align_val_t)                                                                                          \
    X(_ZdaPvmSt11align_val_t)                                                                                          \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t)                                                                             \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

typedef struct {
    const char *symbol;
    delete_function *real;
} delete_operator;

typedef struct {
    const char *symbol;
    bool is_aligned;
    const delete_operator *undo;
    new_function *real;
    bool bypasses_malloc;
} new_operator;

#define DELETE_STATE(symbol) static delete_operator state##symbol = {#symbol};
#define NEW_STATE(symbol, is_aligned, undo) static new_operator state##symbol = {#symbol, is_aligned, &state##undo};
DELETES(DELETE_STATE)
NEWS(NEW_STATE)

#define DELETE_ADDRESS(symbol) &state##symbol,
#define NEW_ADDRESS(symbol, is_aligned, undo) &state##symbol,
static delete_operator *const deletes[] = {DELETES(DELETE_ADDRESS)};
static new_operator *const news[] = {NEWS(NEW_ADDRESS)};

static atomic_bool are_found;

/* A library that is loaded later must not take over from ours, so there is one search. */
void hf_operators_find(void)
{
    if (are_found)
        return;

    /* A search that fails frees its message, and free must not start a search of its own then. */
    hf_real_malloc();
    int kept = errno;
    bool has_any = dlsym(RTLD_NEXT, news[0]->symbol) != NULL;
    for (size_t index = 0; has_any && index < HF_COUNT(news); index++)
        news[index]->real = (new_function *)dlsym(RTLD_NEXT, news[index]->symbol);
    for (size_t index = 0; has_any && index < HF_COUNT(deletes); index++)
        deletes[index]->real = (delete_function *)dlsym(RTLD_NEXT, deletes[index]->symbol);
    dlerror();
    errno = kept;
    are_found = true;
}

static void try_new(const void *context)
{
    const new_operator *kind = context;
    static const char nothrow;
    void *block = kind->real(TRIAL_BYTES, kind->is_aligned ? TRIAL_BYTES : (uintptr_t)&nothrow, (uintptr_t)&nothrow);
    kind->undo->real(block, TRIAL_BYTES, 0);
}

/* One new may call another by its name, and so come back here. The lists have those that are called first. */
void hf_operators_classify(void)
{
    for (size_t index = 0; index < HF_COUNT(news); index++) {
        new_operator *kind = news[index];
        if (kind->real && kind->undo->real)
            kind->bypasses_malloc = !hf_native_sees(try_new, kind);
        hf_callers_add_wrapper((uintptr_t)kind->real);
    }
}

/* Only the caller's own C++ library can run its handlers and throw its exception. */
static new_function *find_callers_new(const char *symbol, uintptr_t caller)
{
    Dl_info place;
    const char *own = dladdr((void *)caller, &place) ? place.dli_fname : "";
    const char *const libraries[] = {own, "libstdc++.so.6", "libc++.so.1"};
    void *ours = dlsym(RTLD_DEFAULT, symbol);
    for (size_t index = 0; index < HF_COUNT(libraries); index++) {
        void *library = dlopen(libraries[index], RTLD_LAZY | RTLD_NOLOAD);
        void *function = library ? dlsym(library, symbol) : NULL;
        if (library)
            dlclose(library);
        if (function && function != ours)
            return (new_function *)function;
    }
    abort();
}

static void *new_by_malloc(const new_operator *kind, size_t bytes, uintptr_t second, uintptr_t third, uintptr_t caller)
{
    void *block = hf_allocate_for(bytes ? bytes : 1, kind->is_aligned ? second : 0, caller);
    return block ? block : find_callers_new(kind->symbol, caller)(bytes, second, third);
}

/* The block is counted once it is there, since the call may throw. */
static inline void *pass_new(const new_operator *kind, size_t bytes, uintptr_t second, uintptr_t third,
                             uintptr_t caller)
{
    if (HF_UNLIKELY(!are_found))
        hf_operators_find();
    if (!kind->real)
        return new_by_malloc(kind, bytes, second, third, caller);
    if (!kind->bypasses_malloc)
        return kind->real(bytes, second, third);
    void *block = kind->real(bytes, second, third);
    return hf_native_is_due(bytes) ? hf_native_allocated(block, bytes, caller) : block;
}

static inline void pass_delete(const delete_operator *kind, void *block, uintptr_t second, uintptr_t third)
{
    if (HF_UNLIKELY(!are_found))
        hf_operators_find();
    if (!kind->real) {
        free(block);
        return;
    }
    hf_native_before_free(block);
    kind->real(block, second, third);
}

#define DEFINE_NEW(symbol, is_aligned, undo)                                                                           \
    HF_EXPORTED new_function stand_in##symbol __asm__(#symbol);                                                        \
    void *stand_in##symbol(size_t bytes, uintptr_t second, uintptr_t third)                                            \
    {                                                                                                                  \
        return pass_new(&state##symbol, bytes, second, third, HF_CALLER);                                              \
    }
NEWS(DEFINE_NEW)

#define DEFINE_DELETE(symbol)                                                                                          \
    HF_EXPORTED delete_function stand_in##symbol __asm__(#symbol);                                                     \
    void stand_in##symbol(void *block, uintptr_t second, uintptr_t third)                                              \
    {                                                                                                                  \
        pass_delete(&state##symbol, block, second, third);                                                             \
    }
DELETES(DEFINE_DELETE)
