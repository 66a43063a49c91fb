#include "render/check/check.h"
#include "render/figures.h"

static json_t *verdict_json(const hf_checks *checks, const hf_verdict *verdict)
{
    return json_pack("{so ss so sb so so so sb}", "file", hf_json_name(checks->file), "name", verdict->name, "subject",
                     hf_json_name(verdict->subject), "passed", hf_verdict_passes(verdict), "bytes",
                     hf_json_rounded(verdict->bytes), "error_bytes", hf_json_rounded(verdict->error), "budget_bytes",
                     hf_json_rounded(verdict->budget), "exact", verdict->exact);
}

static void append_verdict(const hf_checks *checks, const hf_verdict *verdict, hf_text *text)
{
    bool passed = hf_verdict_passes(verdict);
    hf_text_style(text, passed ? HF_STYLE_GREEN : HF_STYLE_RED);
    hf_text_printf(text, passed ? "ok    " : "FAILED");
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "  %s: %s: %s%s", checks->file, verdict->subject, verdict->bytes < 0 ? "-" : "",
                   hf_format_size(verdict->bytes < 0 ? -verdict->bytes : verdict->bytes).text);
    if (verdict->error > 0)
        hf_text_printf(text, " " HF_PLUS_MINUS "%s", hf_format_size(verdict->error).text);
    if (verdict->budget > 0)
        hf_text_printf(text, ", %s the %s allowed", passed ? "within" : "over", hf_format_size(verdict->budget).text);
    hf_text_printf(text, "\n");
}

void hf_checks_add(hf_checks *checks, const hf_verdict *verdict)
{
    if (checks->is_explained && !checks->verdicts)
        hf_text_printf(&checks->text, "\n");
    checks->is_explained = !hf_verdict_passes(verdict);
    checks->count++;
    checks->failures += !hf_verdict_passes(verdict);
    if (checks->verdicts)
        checks->text.buffer.failed |= json_array_append_new(checks->verdicts, verdict_json(checks, verdict)) != 0;
    else
        append_verdict(checks, verdict, &checks->text);
}

hf_error *hf_checks_explain(hf_checks *checks, json_t *report)
{
    json_t *verdict = json_array_get(checks->verdicts, checks->count - 1);
    return json_object_set_new(verdict, "explanation", report) == 0 ? NULL : &hf_out_of_memory;
}

hf_error *hf_checks_selection(const hf_checks *checks, const char *at, hf_settings *settings)
{
    static const char *const names[] = {"process", "focus", "ignore", "hide"};
    for (size_t index = 0; index < HF_COUNT(names); index++) {
        size_t position = 0;
        for (const char *value; (value = hf_settings_next(checks->settings, names[index], &position));)
            HF_TRY(hf_vector_push(settings, (hf_setting){names[index], value}));
    }
    return at ? hf_vector_push(settings, (hf_setting){"at", at}) : NULL;
}

hf_error *hf_checks_match(hf_heap *heap, const char *pattern, hf_node_set *set)
{
    HF_TRY(hf_node_set_match(heap, pattern, set));
    if (!set->is_known)
        hf_warn(heap->source->warnings, "%s: \"%s\" matches no root, type or sampled function; is it misspelt?",
                heap->source->name, pattern);
    return NULL;
}

void hf_checks_warn_if_incomplete(const hf_heap *heap, const char *pattern, const hf_node_set *set)
{
    if (!set->is_complete)
        hf_warn(heap->source->warnings,
                "%s: only sampled blocks are known to come from \"%s\"; record at --rate 1 to check all",
                heap->source->name, pattern);
}
