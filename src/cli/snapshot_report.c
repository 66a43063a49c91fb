#include "cli/snapshot_report.h"

const hf_option hf_snapshot_options[] = {
    {"at", "MOMENT", "the snapshot: peak (the largest; default), end, a time, or its name"},
    {0},
};

static hf_error *print_report(hf_invocation *invocation, hf_heap *heap, hf_heap_report *as_text,
                              hf_heap_answer *as_json)
{
    if (hf_invocation_wants_json(invocation)) {
        json_t *object;
        HF_TRY(as_json(heap, &invocation->options, &object));
        return hf_invocation_print_json(invocation, object);
    }
    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_error *error = as_text(heap, &invocation->options, &text);
    if (!error)
        return hf_invocation_print_text(invocation, HF_STDOUT, &text);
    hf_buffer_deinit(&text.buffer);
    return error;
}

hf_error *hf_snapshot_report(hf_invocation *invocation, unsigned parts, hf_heap_report *as_text,
                             hf_heap_answer *as_json)
{
    hf_source *source;
    HF_TRY(hf_invocation_open(invocation, invocation->operands[0], &source));
    size_t index;
    hf_heap *heap = NULL;
    hf_error *error = hf_snapshot_choose(source, &invocation->options, "at", &index);
    if (!error)
        error = hf_heap_open(source, index, parts, &heap);
    if (!error)
        error = print_report(invocation, heap, as_text, as_json);
    hf_heap_close(heap);
    hf_source_close(source);
    return error;
}
