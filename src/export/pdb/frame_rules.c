#include "export/pdb/frame_rules.h"

bool hf_return_rules_equal(const hf_return_rule *one, const hf_return_rule *other)
{
    return one->base == other->base && one->depth == other->depth && one->load_count == other->load_count &&
           one->saved_count == other->saved_count &&
           memcmp(one->loads, other->loads, one->load_count * sizeof *one->loads) == 0 &&
           memcmp(one->saved, other->saved, one->saved_count) == 0;
}

hf_error *hf_frame_spans_add(hf_frame_spans *spans, hf_frame_span span)
{
    if (spans->count == 0)
        return hf_vector_push(spans, span);
    hf_frame_span *last = &spans->items[spans->count - 1];
    if (last->code.end != span.code.start || last->freed_before_jump || span.freed_before_jump ||
        !hf_return_rules_equal(&last->rule, &span.rule))
        return hf_vector_push(spans, span);
    last->code.end = span.code.end;
    return NULL;
}

void hf_frame_spans_cede_byte(hf_frame_spans *spans, hf_frame_span *handler)
{
    hf_frame_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    if (!last || last->code.end != handler->code.start)
        return;
    handler->code.start = --last->code.end;
    spans->count -= last->code.start == last->code.end;
}

size_t hf_ocaml_function_step_at(const hf_ocaml_function *function, uintptr_t address)
{
    size_t index = hf_code_steps_rank(function->unit, address) - (size_t)(function->steps - function->unit->all.items);
    return index < function->count && function->steps[index].address == address ? index : function->count;
}
