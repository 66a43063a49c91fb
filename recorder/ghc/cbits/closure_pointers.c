#include "closure_pointers.h"

#define SLOT(field) ((StgClosure *const *)&(field))

static hf_error *unknown_type(const char *what, const StgInfoTable *info)
{
    return hf_error_create(HF_ERROR_UNRECOGNISED,
                           "the heap has a %s of type %u, which this version of holdfast does not know", what,
                           (unsigned)info->type);
}

static hf_error *visit_run(const hf_pointer_visitor *visitor, StgClosure *const *first, size_t count)
{
    for (size_t index = 0; index < count; index++)
        HF_TRY(visitor->visit(visitor->context, first + index));
    return NULL;
}

/* A clear bit marks a pointer. */
static hf_error *visit_bitmap(const hf_pointer_visitor *visitor, const void *first, size_t count, const StgWord *bits)
{
    for (size_t index = 0; index < count; index++) {
        if (!(bits[index / BITS_IN(StgWord)] >> index % BITS_IN(StgWord) & 1))
            HF_TRY(visitor->visit(visitor->context, (StgClosure *const *)first + index));
    }
    return NULL;
}

/* The first `count` words of a function's arguments. */
static hf_error *visit_arguments(const hf_pointer_visitor *visitor, const StgClosure *tagged, const void *first,
                                 size_t count)
{
    const StgClosure *function = UNTAG_CONST_CLOSURE(tagged);
    const StgFunInfoTable *info = get_fun_itbl(function);
    if (info->f.fun_type == ARG_GEN_BIG)
        return visit_bitmap(visitor, first, count, GET_FUN_LARGE_BITMAP(info)->bitmap);
    if (info->f.fun_type == ARG_BCO)
        return visit_bitmap(visitor, first, count, BCO_BITMAP_BITS(function));

    StgWord bits = BITMAP_BITS(info->f.fun_type == ARG_GEN ? info->f.b.bitmap : stg_arg_bitmaps[info->f.fun_type]);
    return visit_bitmap(visitor, first, count, &bits);
}

static hf_error *visit_application(const hf_pointer_visitor *visitor, StgClosure *const *function, size_t count)
{
    HF_TRY(visit_run(visitor, function, 1));
    return visit_arguments(visitor, *function, function + 1, count);
}

static hf_error *visit_frame_fields(const hf_pointer_visitor *visitor, const StgWord *frame, const StgInfoTable *info)
{
    switch (info->type) {
    case RET_SMALL:
    case UPDATE_FRAME:
    case CATCH_FRAME:
    case UNDERFLOW_FRAME:
    case STOP_FRAME:
    case ATOMICALLY_FRAME:
    case CATCH_RETRY_FRAME:
    case CATCH_STM_FRAME:
#ifdef ANN_FRAME
    case ANN_FRAME:
#endif
        return visit_bitmap(visitor, frame + 1, BITMAP_SIZE(info->layout.bitmap),
                            &(StgWord){BITMAP_BITS(info->layout.bitmap)});
    case RET_BIG:
        return visit_bitmap(visitor, frame + 1, GET_LARGE_BITMAP(info)->size, GET_LARGE_BITMAP(info)->bitmap);
    case RET_FUN:
        return visit_application(visitor, &((const StgRetFun *)frame)->fun, ((const StgRetFun *)frame)->size);
    case RET_BCO:
        HF_TRY(visit_run(visitor, SLOT(frame[1]), 1));
        return visit_bitmap(visitor, frame + 2, BCO_BITMAP_SIZE(frame[1]), BCO_BITMAP_BITS(frame[1]));
    default:
        return unknown_type("stack frame", info);
    }
}

hf_error *hf_frame_pointers(const StgWord *frame, const hf_pointer_visitor *visitor)
{
    const StgRetInfoTable *info = get_ret_itbl((const StgClosure *)frame);
    HF_TRY(visit_frame_fields(visitor, frame, &info->i));
    return info->i.srt ? visitor->visit_code(visitor->context, GET_SRT(info)) : NULL;
}

static hf_error *visit_frames(const hf_pointer_visitor *visitor, const void *first, const void *end)
{
    for (const StgWord *frame = first; frame < (const StgWord *)end; frame += stack_frame_sizeW((StgClosure *)frame))
        HF_TRY(hf_frame_pointers(frame, visitor));
    return NULL;
}

static hf_error *visit_function(const hf_pointer_visitor *visitor, const StgClosure *closure)
{
    const StgFunInfoTable *info = get_fun_itbl(closure);
    HF_TRY(visit_run(visitor, closure->payload, info->i.layout.payload.ptrs));
    return info->i.srt ? visitor->visit_code(visitor->context, GET_FUN_SRT(info)) : NULL;
}

static hf_error *visit_thunk(const hf_pointer_visitor *visitor, const StgClosure *closure)
{
    const StgThunkInfoTable *info = get_thunk_itbl(closure);
    if (info->i.type != THUNK_STATIC)
        HF_TRY(visit_run(visitor, ((const StgThunk *)closure)->payload, info->i.layout.payload.ptrs));
    return info->i.srt ? visitor->visit_code(visitor->context, GET_SRT(info)) : NULL;
}

static bool waits_for_closure(const StgTSO *thread)
{
#if __GLASGOW_HASKELL__ < 904
    if (thread->why_blocked == BlockedOnIOCompletion)
        return true;
#endif
    return thread->why_blocked == BlockedOnMVar || thread->why_blocked == BlockedOnMVarRead ||
           thread->why_blocked == BlockedOnBlackHole || thread->why_blocked == BlockedOnMsgThrowTo;
}

static hf_error *visit_thread(const hf_pointer_visitor *visitor, const StgTSO *thread)
{
    HF_TRY(visit_run(visitor, SLOT(thread->_link), 1));
    HF_TRY(visit_run(visitor, SLOT(thread->stackobj), 1));
    HF_TRY(visit_run(visitor, &thread->block_info.closure, waits_for_closure(thread)));
    HF_TRY(visit_run(visitor, SLOT(thread->trec), 1));
#if __GLASGOW_HASKELL__ >= 906
    HF_TRY(visit_run(visitor, SLOT(thread->label), thread->label != NULL));
#endif
    HF_TRY(visit_run(visitor, SLOT(thread->blocked_exceptions), 1));
    return visit_run(visitor, SLOT(thread->bq), 1);
}

/* An entry is a TVar, its old value and its new one, and in the threaded runtime a count. */
static hf_error *visit_transaction(const hf_pointer_visitor *visitor, const StgTRecChunk *chunk)
{
    size_t words = closure_sizeW((const StgClosure *)chunk) - offsetof(StgTRecChunk, entries) / sizeof(StgWord);
    HF_TRY(visit_run(visitor, SLOT(chunk->prev_chunk), 1));
    for (size_t entry = 0; entry < chunk->next_entry_idx; entry++)
        HF_TRY(visit_run(visitor, SLOT(chunk->entries) + entry * (words / TREC_CHUNK_NUM_ENTRIES), 3));
    return NULL;
}

static hf_error *visit_runtime_object(const hf_pointer_visitor *visitor, const void *object, const StgInfoTable *info)
{
    switch (info->type) {
    case ARR_WORDS:
    case COMPACT_NFDATA:
    case WEAK:
        return NULL;
    case MUT_ARR_PTRS_CLEAN:
    case MUT_ARR_PTRS_DIRTY:
    case MUT_ARR_PTRS_FROZEN_CLEAN:
    case MUT_ARR_PTRS_FROZEN_DIRTY:
        return visit_run(visitor, ((const StgMutArrPtrs *)object)->payload, ((const StgMutArrPtrs *)object)->ptrs);
    case SMALL_MUT_ARR_PTRS_CLEAN:
    case SMALL_MUT_ARR_PTRS_DIRTY:
    case SMALL_MUT_ARR_PTRS_FROZEN_CLEAN:
    case SMALL_MUT_ARR_PTRS_FROZEN_DIRTY: {
        const StgSmallMutArrPtrs *array = object;
        return visit_run(visitor, array->payload, array->ptrs);
    }
    case BCO:
        return visit_run(visitor, SLOT(((const StgBCO *)object)->instrs), 3);
    case TSO:
        return visit_thread(visitor, object);
    case TREC_CHUNK:
        return visit_transaction(visitor, object);
    case STACK: {
        const StgStack *stack = object;
        return visit_frames(visitor, stack->sp, stack->stack + stack->stack_size);
    }
    case AP_STACK: {
        const StgAP_STACK *frozen = object;
        HF_TRY(visit_run(visitor, &frozen->fun, 1));
        return visit_frames(visitor, frozen->payload, frozen->payload + frozen->size);
    }
#ifdef CONTINUATION
    case CONTINUATION: {
        const StgContinuation *captured = object;
        return visit_frames(visitor, captured->stack, captured->stack + captured->stack_size);
    }
#endif
    default:
        return unknown_type("closure", info);
    }
}

hf_error *hf_closure_pointers(const StgClosure *closure, const hf_pointer_visitor *visitor)
{
    const StgInfoTable *info = get_itbl(closure);
    if (info->type >= FUN && info->type <= FUN_STATIC)
        return visit_function(visitor, closure);
    if (info->type >= THUNK && info->type <= THUNK_STATIC)
        return visit_thunk(visitor, closure);
    if (info->type >= CONSTR && info->type <= CONSTR_NOCAF)
        return visit_run(visitor, closure->payload, info->layout.payload.ptrs);

    switch (info->type) {
    case IND:
    case IND_STATIC:
    case BLACKHOLE:
        return visit_run(visitor, &((const StgInd *)closure)->indirectee, 1);
    case MUT_VAR_CLEAN:
    case MUT_VAR_DIRTY:
    case MVAR_CLEAN:
    case MVAR_DIRTY:
    case TVAR:
    case BLOCKING_QUEUE:
    case PRIM:
    case MUT_PRIM:
        return visit_run(visitor, closure->payload, info->layout.payload.ptrs);
    case THUNK_SELECTOR:
        return visit_run(visitor, &((const StgSelector *)closure)->selectee, 1);
    case PAP:
        return visit_application(visitor, &((const StgPAP *)closure)->fun, ((const StgPAP *)closure)->n_args);
    case AP:
        return visit_application(visitor, &((const StgAP *)closure)->fun, ((const StgAP *)closure)->n_args);
    default:
        return visit_runtime_object(visitor, closure, info);
    }
}
