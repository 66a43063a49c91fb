#include "cost_centres.h"

#include "base/slice.h"

void hf_cost_centres_deinit(hf_cost_centres *centres)
{
    hf_map_deinit(&centres->stacks);
    hf_vector_deinit(&centres->locations);
    hf_buffer_deinit(&centres->file);
}

/* MAIN, SYSTEM, PINNED and their like, which say nothing about the program. */
static bool is_built_in(const CostCentre *centre)
{
    return strcmp(centre->srcloc, "<built-in>") == 0;
}

/* Each module has a cost centre named CAF, so those need the module to be told apart. */
static const char *function_of(hf_cost_centres *centres, const CostCentre *centre)
{
    if (is_built_in(centre) && strcmp(centre->label, "MAIN") != 0)
        return "<runtime>";
    if (!centre->is_caf)
        return centre->label;
    centres->function = hf_qualified_name(centre->module, centre->label);
    return centres->function.text;
}

/* A place is "File.hs:12:1-30" or "File.hs:(12,1)-(15,30)", or else a remark between angle brackets. */
size_t hf_cost_centres_resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    hf_cost_centres *centres = context;
    const CostCentre *centre = (const CostCentre *)key;
    frames[0] = (hf_source_frame){.function = function_of(centres, centre)};

    hf_slice file;
    hf_slice span;
    if (!hf_slice_split_last(hf_slice_of(centre->srcloc), ':', &file, &span))
        return 1;
    if (span.text[0] == '(')
        span = hf_slice_from(span, 1);
    else
        hf_slice_split_last(file, ':', &file, &span);

    centres->file.length = 0;
    hf_buffer_append(&centres->file, file.text, file.length);
    frames[0].file = hf_buffer_text(&centres->file);
    frames[0].line = (uint32_t)strtoul(span.text, NULL, 10);
    return 1;
}

#ifdef PROFILING

hf_error *hf_cost_centres_init(hf_cost_centres *centres)
{
    hf_vector(const CostCentreStack *) pending = {0};
    hf_error *error = hf_vector_push(&pending, CCS_MAIN);
    while (!error && pending.count > 0) {
        const CostCentreStack *stack = pending.items[--pending.count];
        if (hf_map_find(&centres->stacks, (uintptr_t)stack))
            continue;
        error = hf_map_put(&centres->stacks, (uintptr_t)stack, 0);
        for (const IndexTable *child = stack->indexTable; child && !error; child = child->next)
            error = hf_vector_push(&pending, child->ccs);
    }
    hf_vector_deinit(&pending);
    return error;
}

/* A built-in cost centre is kept only where there is no other. */
static hf_error *write_stack(hf_cost_centres *centres, const CostCentreStack *innermost, uint32_t *number_out)
{
    size_t depth = 0;
    for (const CostCentreStack *stack = innermost; stack; stack = stack->prevStack)
        depth += !is_built_in(stack->cc);
    HF_TRY(hf_vector_extend(&centres->locations, depth + 1));

    size_t kept = HF_MAX(depth, 1);
    size_t index = kept;
    for (const CostCentreStack *stack = innermost; stack && index > 0; stack = stack->prevStack) {
        if (depth == 0 || !is_built_in(stack->cc))
            centres->locations.items[--index] = hf_snapshot_writer_location(centres->writer, (uintptr_t)stack->cc);
    }
    *number_out = hf_snapshot_writer_stack(centres->writer, centres->locations.items, kept);
    return NULL;
}

hf_error *hf_cost_centres_sample(hf_cost_centres *centres, uint32_t node, const StgClosure *closure)
{
    uint64_t *written = hf_map_find(&centres->stacks, (uintptr_t)closure->header.prof.ccs);
    if (!written)
        return NULL;
    if (!*written) {
        uint32_t number;
        HF_TRY(write_stack(centres, closure->header.prof.ccs, &number));
        *written = (uint64_t)number + 1;
    }
    hf_snapshot_writer_stack_sample(centres->writer, node, (uint32_t)(*written - 1), 1);
    return NULL;
}

/* Compiled code saves the stack in whichever slot it likes, but no other word is the address of one. */
bool hf_cost_centres_name_frame(hf_cost_centres *centres, const StgWord *frame, hf_snapshot_root *root)
{
    const StgWord *end = frame + stack_frame_sizeW((StgClosure *)frame);
    for (const StgWord *word = frame + 1; word < end; word++) {
        const CostCentre *centre = hf_map_find(&centres->stacks, *word) ? ((const CostCentreStack *)*word)->cc : NULL;
        if (centre && !is_built_in(centre)) {
            root->location = hf_snapshot_writer_location(centres->writer, (uintptr_t)centre);
            root->name = function_of(centres, centre);
            return true;
        }
    }
    return false;
}

#else

hf_error *hf_cost_centres_init(hf_cost_centres *centres)
{
    (void)centres;
    return NULL;
}

hf_error *hf_cost_centres_sample(hf_cost_centres *centres, uint32_t node, const StgClosure *closure)
{
    (void)centres, (void)node, (void)closure;
    return NULL;
}

bool hf_cost_centres_name_frame(hf_cost_centres *centres, const StgWord *frame, hf_snapshot_root *root)
{
    (void)centres, (void)frame, (void)root;
    return false;
}

#endif
