#include "cli/summary.h"

#include "render/heap/reports.h"
#include "render/sampled.h"

enum {
    SUMMARY_ROWS = 5
};

static hf_error *append_holders(hf_source *source, hf_text *text)
{
    size_t index;
    HF_TRY(hf_snapshot_choose(source, &(hf_settings){0}, "at", &index));
    hf_heap_report report = {0};
    HF_TRY(hf_heap_open(source, index, HF_GRAPH_SAMPLES, &report.files.heap));
    hf_error *error = hf_heap_report_add(&report, &(hf_settings){0});
    if (!error)
        error = hf_heap_report_finish(&report, SUMMARY_ROWS);
    if (!error)
        hf_heap_summary_text(&report, text);
    hf_heap_report_deinit(&report);
    hf_heap_close(report.files.heap);
    return error;
}

/* A snapshot that cannot be analysed still leaves the samples. */
static hf_error *append_memory(hf_source *source, hf_text *text)
{
    size_t start = text->buffer.length;
    if (source->profile.snapshots.count > 0) {
        hf_error *error = append_holders(source, text);
        if (!error)
            return NULL;
        hf_warn(source->warnings, "%s", error->message);
        hf_error_destroy(error);
        text->buffer.length = start;
    }
    return hf_sampled_summary_text(source, text);
}

static hf_error *append_summary(hf_source *source, hf_text *text)
{
    const hf_profile *profile = &source->profile;
    if (profile->contents & HF_HAS_CPU) {
        HF_TRY(hf_cpu_summary_text(source, text));
        hf_text_printf(text, "\n");
    }
    if (profile->snapshots.count > 0 || (profile->contents & HF_HAS_MEMORY))
        return append_memory(source, text);
    hf_text_printf(text, "Recorded in %s.\n", source->name);
    return NULL;
}

hf_error *hf_summary_print(hf_invocation *invocation, const char *path)
{
    hf_source *source;
    HF_TRY(hf_invocation_open(invocation, path, &source));
    hf_text text = hf_invocation_text(invocation, HF_STDERR);
    hf_error *error = append_summary(source, &text);
    hf_source_close(source);
    if (!error)
        return hf_invocation_print_text(invocation, HF_STDERR, &text);
    hf_buffer_deinit(&text.buffer);
    return error;
}
