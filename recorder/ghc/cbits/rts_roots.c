/* Finds and names the runtime's roots: threads and their frames, stable pointers, kept CAFs and weak pointers. */
#include "heap_walk.h"

#include <stdio.h>

#include "closure_names.h"
#include "closure_pointers.h"
#include "provenance.h"

typedef struct {
    hf_ghc_walker *walker;
    hf_snapshot_root root;
    hf_ghc_name name;
    uint32_t location;
    const void *named; /* the code that `name` and `location` were last made for */
    char thread[32];
    hf_error *error;
} root_finder;

/* Generations cannot be indexed, as their size depends on the runtime. Each promotes to the next. */
static const generation *older(const generation *young)
{
    return young == oldest_gen ? NULL : young->to;
}

static const StgWord *end_of(const StgStack *chunk)
{
    return chunk->stack + chunk->stack_size;
}

/* A stack is a list of chunks, and all but the oldest end in a frame that leads to the next. */
static const StgStack *older_chunk(const StgStack *chunk)
{
    const StgWord *last = chunk->sp;
    for (const StgWord *frame = last; frame < end_of(chunk); frame += stack_frame_sizeW((StgClosure *)frame))
        last = frame;
    bool continues = last < end_of(chunk) && get_ret_itbl((const StgClosure *)last)->i.type == UNDERFLOW_FRAME;
    return continues ? ((const StgUnderflowFrame *)last)->next_chunk : NULL;
}

static hf_error *each_thread(hf_ghc_walker *walker, hf_error *(*visit)(root_finder *finder, const StgTSO *thread))
{
    root_finder finder = {.walker = walker};
    for (const generation *age = g0; age; age = older(age)) {
        for (const StgTSO *thread = age->threads; thread != END_TSO_QUEUE; thread = thread->global_link) {
            snprintf(finder.thread, sizeof finder.thread, "thread %llu", (unsigned long long)thread->id);
            HF_TRY(visit(&finder, thread));
        }
    }
    return NULL;
}

static hf_error *add_thread(root_finder *finder, const StgTSO *thread)
{
    hf_snapshot_root root = {HF_ROOT_RUNTIME, "stack space", -1, 0, finder->thread};
    HF_TRY(hf_ghc_add_root(finder->walker, root, (const StgClosure *)thread));
    for (const StgStack *chunk = thread->stackobj; chunk; chunk = older_chunk(chunk))
        HF_TRY(hf_ghc_add_root(finder->walker, root, (const StgClosure *)chunk));
    return NULL;
}

hf_error *hf_ghc_add_threads(hf_ghc_walker *walker)
{
    return each_thread(walker, add_thread);
}

static hf_error *visit_frame_field(void *context, StgClosure *const *slot)
{
    root_finder *finder = context;
    return hf_ghc_add_root(finder->walker, finder->root, *slot);
}

static hf_error *visit_frame_code(void *context, const StgClosure *references)
{
    return hf_ghc_search_static(((root_finder *)context)->walker, references);
}

static void name_frame(root_finder *finder, const StgWord *frame)
{
    finder->root = (hf_snapshot_root){HF_ROOT_STACK, finder->name.text, -1, 0, finder->thread};
    if (hf_cost_centres_name_frame(&finder->walker->centres, frame, &finder->root))
        return;

    /* A thread that was stopped on entering a function has a frame of the runtime's, with the arguments. */
    const void *code = (const void *)frame[0];
    if (get_ret_itbl((const StgClosure *)frame)->i.type == RET_FUN)
        code = UNTAG_CONST_CLOSURE(((const StgRetFun *)frame)->fun)->header.info;
    if (code != finder->named) {
        finder->name = hf_name_of_code(&finder->walker->symbols, code);
        finder->location = hf_provenance_location(&finder->walker->writer, code);
    }
    finder->named = code;
    finder->root.location = finder->location;
}

static hf_error *add_frames(root_finder *finder, const StgTSO *thread)
{
    const hf_pointer_visitor visitor = {visit_frame_field, visit_frame_code, finder};
    for (const StgStack *chunk = thread->stackobj; chunk; chunk = older_chunk(chunk)) {
        for (const StgWord *frame = chunk->sp; frame < end_of(chunk); frame += stack_frame_sizeW((StgClosure *)frame)) {
            if (get_ret_itbl((const StgClosure *)frame)->i.type == UNDERFLOW_FRAME)
                continue;
            name_frame(finder, frame);
            HF_TRY(hf_frame_pointers(frame, &visitor));
        }
    }
    return NULL;
}

/* Nothing records who made a stable pointer, so they are told apart by the type of what they point to. */
static void add_stable_pointer(void *context, StgClosure **slot)
{
    root_finder *finder = context;
    const StgClosure *object = hf_ghc_heap_object(finder->walker, *slot);
    if (object && object->header.info != finder->named) {
        hf_ghc_name type = hf_type_of_closure(&finder->walker->symbols, object);
        const char *cell = hf_cell_of_type(type.text);
        snprintf(finder->name.text, sizeof finder->name.text, "StablePtr to %.280s", cell ? cell : type.text);
        finder->named = object->header.info;
    }
    hf_snapshot_root root = {HF_ROOT_STABLE_POINTER, finder->name.text, -1};
    if (!finder->error)
        finder->error = hf_ghc_add_root(finder->walker, root, *slot);
}

static void add_kept_caf(void *context, StgClosure **slot)
{
    root_finder *finder = context;
    if (!finder->error)
        finder->error =
            hf_ghc_search_static(finder->walker, (void *)((char *)slot - offsetof(StgIndStatic, indirectee)));
}

hf_error *hf_ghc_add_strong_roots(hf_ghc_walker *walker)
{
    HF_TRY(each_thread(walker, add_frames));
    root_finder finder = {.walker = walker};
    markStablePtrTable(add_stable_pointer, &finder);
    markCAFs(add_kept_caf, &finder);
    return finder.error;
}

/* The collection has just dropped those whose keys are dead. */
hf_error *hf_ghc_add_weak_roots(hf_ghc_walker *walker)
{
    const hf_snapshot_root itself = {HF_ROOT_WEAK, "weak pointers", -1};
    const hf_snapshot_root value = {HF_ROOT_WEAK, "values of weak pointers", -1};
    const hf_snapshot_root finaliser = {HF_ROOT_FINALISER, "finalisers of weak pointers", -1};
    for (const generation *age = g0; age; age = older(age)) {
        for (const StgWeak *weak = age->weak_ptr_list; weak; weak = weak->link) {
            HF_TRY(hf_ghc_add_root(walker, itself, (const StgClosure *)weak));
            if (weak->header.info != &stg_WEAK_info)
                continue;
            HF_TRY(hf_ghc_add_root(walker, value, weak->value));
            HF_TRY(hf_ghc_add_root(walker, finaliser, weak->finalizer));
            HF_TRY(hf_ghc_add_root(walker, finaliser, weak->cfinalizers));
        }
    }
    return NULL;
}

static void write_weak_edge(hf_ghc_walker *walker, const StgWeak *weak, const StgClosure *pointer)
{
    uint32_t from = hf_block_number(&walker->numbers, (uintptr_t)weak);
    uint32_t to = hf_block_number(&walker->numbers, (uintptr_t)hf_ghc_heap_object(walker, pointer));
    if (from && to)
        hf_snapshot_writer_weak_edge(&walker->writer, from, to);
}

void hf_ghc_write_weak_edges(hf_ghc_walker *walker)
{
    for (const generation *age = g0; age; age = older(age)) {
        for (const StgWeak *weak = age->weak_ptr_list; weak; weak = weak->link) {
            if (weak->header.info != &stg_WEAK_info)
                continue;
            write_weak_edge(walker, weak, weak->key);
            write_weak_edge(walker, weak, weak->value);
        }
    }
}
