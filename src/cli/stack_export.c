#include "cli/stack_export.h"

#include "analysis/findings/info.h"
#include "analysis/heap/retained_stacks.h"
#include "analysis/merged/sums.h"
#include "render/heap/words.h"

typedef struct {
    hf_invocation *invocation;
    const hf_stack_format *format;
    hf_file *output;
    hf_merged_sums merged;
} stack_export;

static hf_error *write_sums(const stack_export *state, const hf_stack_sums *sums)
{
    if (sums->rows.count == 0)
        hf_warn(&state->invocation->warnings, "%s: there is nothing to count, so the export is empty",
                sums->source->name);
    if (state->format->write)
        return state->format->write(sums, state->output);
    return state->format->write_with_settings(sums, &state->invocation->options, state->output);
}

/* Consumes the sums, and the error with which they were computed. */
static hf_error *take_sums(stack_export *state, hf_error *error, hf_stack_sums *sums)
{
    if (!error)
        error =
            state->invocation->operand_count == 1 ? write_sums(state, sums) : hf_merged_sums_add(&state->merged, sums);
    hf_stack_sums_deinit(sums);
    return error;
}

static hf_error *sum_samples(void *context, const hf_choice *choice)
{
    stack_export *state = context;
    const hf_stack_format *format = state->format;
    bool wants_order = hf_choice_is_cpu(choice) ? format->orders_cpu_samples : format->orders_allocations;
    hf_stack_sums sums = {.keeps_order = wants_order && state->invocation->operand_count == 1};
    hf_error *error = format->has_all_measures ? hf_stack_sums_gather_all(&sums, choice, format->form)
                                               : hf_stack_sums_gather(&sums, choice, format->form);
    return take_sums(state, error, &sums);
}

static hf_error *add_samples(void *context, const char *path, hf_source *source)
{
    (void)path;
    stack_export *state = context;
    bool has_only_snapshots =
        source->profile.snapshots.count > 0 && !(source->profile.contents & (HF_HAS_ALLOCATIONS | HF_HAS_CPU));
    if (has_only_snapshots)
        return hf_error_create(HF_ERROR_ABSENT, "%s has no samples; add --retained for its snapshots", source->name);
    return hf_with_choice(&state->invocation->options, source, sum_samples, state);
}

static hf_error *sum_snapshot(stack_export *state, hf_source *source, hf_frame_filter *frames, hf_heap **heap)
{
    size_t index;
    HF_TRY(hf_frame_filter_parse(&state->invocation->options, frames));
    HF_TRY(hf_snapshot_choose(source, &state->invocation->options, "at", &index));
    HF_TRY(hf_heap_open(source, index, frames->drops_stacks ? HF_GRAPH_SAMPLES : 0, heap));
    if (!state->format->has_all_measures && hf_has_notable_outside((*heap)->total))
        hf_warn(source->warnings,
                "%s: this format leaves out the snapshot's %s outside the heap; pprof and csv have it", source->name,
                hf_size_text((*heap)->total.outside_bytes).text);

    hf_stack_sums sums = {0};
    return take_sums(state, hf_retained_stacks_compute(*heap, frames, &sums), &sums);
}

static hf_error *add_snapshot(void *context, const char *path, hf_source *source)
{
    (void)path;
    hf_frame_filter frames = {0};
    hf_heap *heap = NULL;
    hf_error *error = sum_snapshot(context, source, &frames, &heap);
    hf_heap_close(heap);
    hf_frame_filter_deinit(&frames);
    return error;
}

hf_error *hf_export_stacks(hf_invocation *invocation, const hf_stack_format *format, hf_file *output)
{
    bool is_retained = hf_settings_get(&invocation->options, "retained") != NULL;
    const char *misplaced = hf_export_flag_besides(invocation, "retained at process focus ignore label");
    if (is_retained && misplaced)
        return hf_error_create(
            HF_ERROR_USAGE, "--%s does not go with --retained, whose filters are --at, --process, --focus and --ignore",
            misplaced);

    stack_export state = {invocation, format, output};
    hf_error *error = hf_invocation_visit_files(invocation, invocation->operand_count,
                                                is_retained ? add_snapshot : add_samples, &state);
    if (!error && invocation->operand_count > 1) {
        if (state.merged.sums.cpu)
            hf_merged_scale_warn(&state.merged.scale, &invocation->warnings);
        error = write_sums(&state, &state.merged.sums);
    }
    hf_merged_sums_deinit(&state.merged);
    return error;
}
