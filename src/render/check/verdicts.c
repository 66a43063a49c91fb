#include "render/check/verdicts.h"

#include "render/heap/diff.h"
#include "render/heap/json_parts.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"
#include "render/process/process.h"
#include "render/sampled.h"

enum {
    SHOWN_STEPS = 20
};

static json_t *witness_json(const hf_witness *witness)
{
    size_t skipped = witness->steps.count - HF_MIN(witness->steps.count, (size_t)SHOWN_STEPS);
    json_t *steps = json_array();
    for (size_t index = 0; index < witness->steps.count - skipped; index++) {
        const hf_step *step = &witness->steps.items[index < SHOWN_STEPS / 2 ? index : index + skipped];
        const char *field = step->fields.names[0];
        steps =
            hf_json_append(steps, json_pack("{so so so so}", "name", hf_json_name(step->type), "count",
                                            hf_heap_json_count(step->count), "field", hf_json_name(field ? field : ""),
                                            "allocated_by", step->site ? hf_json_name(step->site) : json_null()));
    }
    return json_pack("{so so so so}", "blocks", hf_heap_json_count(witness->blocks), "root",
                     hf_heap_json_root(json_object(), witness->root), "steps", steps, "skipped_steps",
                     hf_heap_json_count(skipped));
}

static json_t *evidence_json(const hf_verdict *verdict)
{
    if (verdict->stacks)
        return hf_call_tree_json(verdict->stacks);
    if (verdict->sampled_growth)
        return hf_sampled_diff_json(verdict->sampled_growth);
    if (verdict->heap_growth)
        return hf_heap_diff_json(verdict->heap_growth);
    if (verdict->parts)
        return hf_process_parts_json(verdict->parts);
    return verdict->paths ? hf_paths_json(verdict->paths) : witness_json(verdict->witness);
}

static json_t *verdict_json(const char *file, const hf_verdict *verdict)
{
    json_t *object = json_pack("{so ss so sb so so so sb}", "file", hf_json_name(file), "name", verdict->name,
                               "subject", hf_json_name(verdict->subject), "passed", hf_verdict_passes(verdict), "bytes",
                               hf_json_rounded(verdict->bytes), "error_bytes", hf_json_rounded(verdict->error),
                               "budget_bytes", hf_json_rounded(verdict->budget), "exact", verdict->exact);
    if (hf_verdict_is_broken(verdict))
        return hf_json_set(object, "explanation", evidence_json(verdict));
    return verdict->doubt ? hf_json_set(object, "undecided", json_string(verdict->doubt)) : object;
}

static void append_witness(const hf_witness *witness, hf_text *text)
{
    hf_text_printf(text, "\nThat is %s block%s. The path to the nearest:\n  ", hf_format_count(witness->blocks).text,
                   hf_plural(witness->blocks));
    hf_append_root(witness->root, text);
    hf_text_printf(text, "\n");
    hf_steps_text(witness->steps.items, witness->steps.count, SHOWN_STEPS, text);
}

static void append_evidence(const hf_verdict *verdict, hf_text *text)
{
    if (verdict->sampled_growth || verdict->heap_growth)
        hf_text_printf(text, "\n");
    if (verdict->stacks)
        hf_call_tree_text(verdict->stacks, text);
    else if (verdict->sampled_growth)
        hf_sampled_diff_text(verdict->sampled_growth, text);
    else if (verdict->heap_growth)
        hf_heap_diff_text(verdict->heap_growth, text);
    else if (verdict->parts)
        hf_process_parts_text(verdict->parts, text);
    else if (verdict->paths)
        hf_paths_text(verdict->paths, text);
    else
        append_witness(verdict->witness, text);
}

static void append_verdict(const char *file, const hf_verdict *verdict, hf_text *text)
{
    bool passed = hf_verdict_passes(verdict);
    hf_text_style(text, passed ? HF_STYLE_GREEN : HF_STYLE_RED);
    hf_text_printf(text, passed ? "ok    " : "FAILED");
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "  %s: %s: %s%s", file, verdict->subject, verdict->bytes < 0 ? "-" : "",
                   hf_format_size(verdict->bytes < 0 ? -verdict->bytes : verdict->bytes).text);
    if (verdict->error > 0)
        hf_text_printf(text, " " HF_PLUS_MINUS "%s", hf_format_size(verdict->error).text);
    if (verdict->budget > 0)
        hf_text_printf(text, ", %s the %s allowed", hf_verdict_is_broken(verdict) ? "over" : "within",
                       hf_format_size(verdict->budget).text);
    hf_text_printf(text, "\n");
    if (hf_verdict_is_broken(verdict))
        append_evidence(verdict, text);
    else if (verdict->doubt)
        hf_text_printf(text, "This cannot be decided: %s.\n", verdict->doubt);
}

hf_error *hf_verdicts_add(void *context, const hf_verdict *verdict)
{
    hf_verdicts *verdicts = context;
    if (verdicts->is_explained && verdicts->text)
        hf_text_printf(verdicts->text, "\n");
    verdicts->is_explained = !hf_verdict_passes(verdict);
    verdicts->count++;
    verdicts->failures += !hf_verdict_passes(verdict);
    if (verdicts->text)
        append_verdict(verdicts->file, verdict, verdicts->text);
    else
        verdicts->list = hf_json_append(verdicts->list, verdict_json(verdicts->file, verdict));
    return verdicts->text || verdicts->list ? NULL : &hf_out_of_memory;
}

hf_error *hf_verdicts_finish(hf_verdicts *verdicts, json_t **object_out)
{
    if (verdicts->text && verdicts->failures)
        hf_text_printf(verdicts->text, "\n%zu of %zu checks failed.\n", verdicts->failures, verdicts->count);
    if (!verdicts->text)
        *object_out = json_pack("{sb sO}", "passed", !verdicts->failures, "checks", verdicts->list);
    return verdicts->text || *object_out ? NULL : &hf_out_of_memory;
}
