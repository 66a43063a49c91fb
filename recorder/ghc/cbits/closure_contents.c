#include "closure_contents.h"

#include "base/slice.h"
#include "closure_names.h"
#include "closure_pointers.h"

typedef struct {
    hf_ghc_walker *walker;
    const StgClosure *closure;
    hf_open_record record;
} field_keeper;

static bool is_constructor(const StgInfoTable *info)
{
    return info->type >= CONSTR && info->type <= CONSTR_NOCAF;
}

/* The collector makes small Ints and Chars static too. A CAF's value is in the heap, under a root of its own. */
static uint32_t constant_number(hf_ghc_walker *walker, const StgClosure *pointer)
{
    const StgClosure *closure = UNTAG_CONST_CLOSURE(pointer);
    if (!closure || hf_ghc_heap_object(walker, closure))
        return 0;
    uint32_t number = hf_contents_writer_find_constant(&walker->contents, (uintptr_t)closure);
    if (number || !(is_constructor(get_itbl(closure)) || get_itbl(closure)->type == FUN_STATIC))
        return number;
    return hf_contents_writer_add_constant(&walker->contents, (uintptr_t)closure);
}

static hf_error *keep_pointer(void *context, StgClosure *const *slot)
{
    field_keeper *keeper = context;
    size_t field = (size_t)(slot - keeper->closure->payload);
    if (field >= keeper->record.next_field && field < HF_KEPT_FIELDS)
        hf_open_record_constant(&keeper->record, field, constant_number(keeper->walker, *slot));
    return NULL;
}

static hf_error *skip_code(void *context, const StgClosure *references)
{
    (void)context;
    (void)references;
    return NULL;
}

/* A constructor's other words follow its pointers. */
static hf_error *keep_fields(hf_ghc_walker *walker, uint32_t node, const StgClosure *closure)
{
    field_keeper keeper = {walker, closure, hf_contents_writer_begin(&walker->contents, HF_CONTENTS_FIELDS, node)};
    HF_TRY(hf_closure_pointers(closure, &(hf_pointer_visitor){keep_pointer, skip_code, &keeper}));

    const StgInfoTable *info = get_itbl(closure);
    size_t first = info->layout.payload.ptrs;
    size_t end = is_constructor(info) ? HF_MIN(first + info->layout.payload.nptrs, (size_t)HF_KEPT_FIELDS) : 0;
    for (size_t field = first; field < end; field++)
        hf_open_record_immediate(&keeper.record, field, (StgInt)closure->payload[field]);
    hf_contents_writer_end(&walker->contents, keeper.record);
    return NULL;
}

hf_error *hf_ghc_keep_contents(hf_ghc_walker *walker, const StgClosure *object)
{
    unsigned type = get_itbl(object)->type;
    if (type == ARR_WORDS) {
        const StgArrBytes *array = (const StgArrBytes *)object;
        hf_contents_writer_string(&walker->contents, walker->node, array->payload, array->bytes);
    }
    return type == ARR_WORDS || type == STACK || type == TSO ? NULL : keep_fields(walker, walker->node, object);
}

/* The table of a constructor without fields claims one word, which its static closure does not have. So a sole word is
 * believed only of the boxes of primitive types, such as I#, and of small integers. */
static size_t constant_words(const StgInfoTable *info, hf_slice name)
{
    if (!is_constructor(info))
        return 0;
    bool is_box = hf_slice_ends_with(name, "#") || hf_slice_equals(name, "GHC.Num.Integer.IS") ||
                  hf_slice_equals(name, "GHC.Num.Natural.NS");
    bool has_sole_word = info->layout.payload.ptrs == 0 && info->layout.payload.nptrs == 1;
    return has_sole_word && !is_box ? 0 : (size_t)info->layout.payload.ptrs + info->layout.payload.nptrs;
}

static hf_error *write_constant(hf_ghc_walker *walker, const StgClosure *closure)
{
    const StgInfoTable *info = get_itbl(closure);
    hf_ghc_name type = hf_type_of_closure(&walker->symbols, closure);
    size_t words = constant_words(info, hf_slice_of(type.text));
    hf_contents_writer_begin_constant(&walker->contents, info->type, words, type.text);
    return words > 0 ? keep_fields(walker, HF_LATEST_CONSTANT, closure) : NULL;
}

hf_error *hf_ghc_finish_contents(hf_ghc_walker *walker)
{
    for (uintptr_t closure; (closure = hf_contents_writer_next_constant(&walker->contents));)
        HF_TRY(write_constant(walker, (const StgClosure *)closure));
    return hf_contents_writer_finish(&walker->contents);
}
