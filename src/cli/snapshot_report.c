#include "cli/snapshot_report.h"

#include "render/merged/merged.h"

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
    hf_heap *heap = NULL;
    hf_error *error = hf_heap_open_chosen(source, &invocation->options, parts, &heap);
    if (!error)
        error = print_report(invocation, heap, as_text, as_json);
    hf_heap_close(heap);
    hf_source_close(source);
    return error;
}

typedef struct {
    const hf_settings *settings;
    hf_heap_merger *merge;
    hf_merged_heap merged;
} merging;

static hf_error *merge_file(void *context, const char *path, hf_source *source)
{
    merging *state = context;
    hf_heap *heap;
    HF_TRY(hf_heap_open_chosen(source, state->settings, HF_GRAPH_SAMPLES, &heap));
    hf_error *error = state->merge(&state->merged, heap, path, state->settings);
    hf_heap_close(heap);
    return error;
}

static hf_error *print_merged(hf_invocation *invocation, hf_merged_heap *merged)
{
    const char *pattern = hf_settings_get(&invocation->options, "pattern");
    hf_merged_heap_finish(merged);
    if (hf_invocation_wants_json(invocation))
        return hf_invocation_print_json(invocation, hf_merged_heap_json(merged, pattern));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_merged_heap_text(merged, pattern, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

hf_error *hf_merged_snapshot_report(hf_invocation *invocation, size_t file_count, hf_heap_merger *merge)
{
    merging state = {&invocation->options, merge};
    hf_error *error = hf_invocation_visit_files(invocation, file_count, merge_file, &state);
    if (!error)
        error = print_merged(invocation, &state.merged);
    hf_merged_heap_deinit(&state.merged);
    return error;
}
