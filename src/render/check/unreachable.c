/* The check that no pointers lead from some nodes to others. */
#include "analysis/heap/names.h"
#include "analysis/heap/reach.h"
#include "render/check/check.h"
#include "render/heap/json_parts.h"
#include "render/heap/words.h"

enum {
    STEPS_AT_EACH_END = 10
};

typedef struct {
    hf_heap *heap;
    hf_node_set from;
    hf_node_set to;
    hf_reach reach;
    hf_buffer subject;
} question;

static const char *type_of(const hf_heap *heap, const hf_reach_step *step)
{
    return hf_type_name(heap->code, hf_node_shape(&heap->graph, step->node)->type);
}

/* NULL if the node has no sample. */
static const char *site_of(const hf_heap *heap, hf_node_id node)
{
    for (size_t index = 0; index < heap->graph.samples.count; index++) {
        const hf_node_sample *sample = &heap->graph.samples.items[index];
        if (sample->node == node)
            return heap->sites.list.items[heap->sites.of_stack[sample->stack]].name;
    }
    return NULL;
}

static bool is_shown(const hf_reach *reach, size_t index)
{
    return index < STEPS_AT_EACH_END || index + STEPS_AT_EACH_END >= reach->steps.count;
}

static void append_step(const hf_heap *heap, const hf_reach_step *step, hf_text *text)
{
    hf_text_printf(text, "  -> ");
    if (step->count > 1)
        hf_text_printf(text, "%s " HF_TIMES " ", hf_format_count(step->count).text);
    hf_text_printf(text, "%s", type_of(heap, step));
    if (step->label)
        hf_text_printf(text, "  (in %s)", hf_code_name(heap->code, step->label));
    const char *site = site_of(heap, step->node);
    hf_text_printf(text, "%s%s\n", site ? "  allocated by " : "", site ? site : "");
}

static void append_path(const hf_heap *heap, const hf_reach *reach, hf_text *text)
{
    hf_buffer root = {0};
    hf_holder_append_label(&heap->holders, reach->holder, true, &root);
    hf_text_printf(text, "\nThat is %s block%s. The path to the nearest:\n  %s\n", hf_format_count(reach->count).text,
                   hf_plural(reach->count), hf_buffer_text(&root));
    text->buffer.failed |= root.failed;
    hf_buffer_deinit(&root);
    for (size_t index = 0; index < reach->steps.count; index++) {
        if (is_shown(reach, index))
            append_step(heap, &reach->steps.items[index], text);
        else if (is_shown(reach, index - 1))
            hf_text_printf(text, "  -> ... %zu more steps\n", reach->steps.count - (size_t)2 * STEPS_AT_EACH_END);
    }
}

static json_t *path_json(const hf_heap *heap, const hf_reach *reach)
{
    json_t *steps = json_array();
    for (size_t index = 0; index < reach->steps.count; index++) {
        const hf_reach_step *step = &reach->steps.items[index];
        if (!is_shown(reach, index))
            continue;
        const char *site = site_of(heap, step->node);
        steps = hf_json_append(steps, json_pack("{so sI so so}", "name", hf_json_name(type_of(heap, step)), "count",
                                                (json_int_t)step->count, "field",
                                                hf_json_name(hf_code_name(heap->code, step->label)), "allocated_by",
                                                site ? hf_json_name(site) : json_null()));
    }
    size_t skipped = reach->steps.count - json_array_size(steps);
    return json_pack("{so so so so}", "blocks", hf_heap_json_count(reach->count), "root",
                     hf_heap_json_holder(json_object(), &heap->holders, reach->holder), "steps", steps, "skipped_steps",
                     hf_heap_json_count(skipped));
}

static hf_error *judge(hf_checks *checks, question *asked, const char *pattern, const char *from)
{
    hf_heap *heap = asked->heap;
    HF_TRY(hf_checks_match(heap, pattern, &asked->to));
    hf_node_set_add_values(&heap->graph, &asked->to);
    if (from)
        HF_TRY(hf_node_set_match(heap, from, &asked->from));
    if (from && asked->from.count == 0)
        return hf_error_create(HF_ERROR_ABSENT,
                               "%s: nothing in the snapshot matches --from \"%s\"; `holdfast heap` lists the names",
                               heap->source->name, from);
    HF_TRY(hf_reach_compute(heap, from ? &asked->from : NULL, &asked->to, &asked->reach));

    hf_buffer_printf(&asked->subject, "\"%s\" reachable", pattern);
    if (from)
        hf_buffer_printf(&asked->subject, " from \"%s\"", from);
    hf_verdict verdict = {"unreachable", hf_buffer_text(&asked->subject), (double)hf_amount_weight(asked->reach.amount),
                          .exact = asked->to.is_complete && (!from || asked->from.is_complete)};
    HF_TRY(hf_buffer_error(&asked->subject));
    hf_checks_add(checks, &verdict);
    if (hf_verdict_passes(&verdict)) {
        hf_checks_warn_if_incomplete(heap, pattern, &asked->to);
        return NULL;
    }
    if (checks->verdicts)
        return hf_checks_explain(checks, path_json(heap, &asked->reach));
    append_path(heap, &asked->reach, &checks->text);
    return NULL;
}

hf_error *hf_check_unreachable(hf_checks *checks, hf_heap *heap, const char *pattern, const char *from)
{
    question asked = {heap};
    hf_error *error = judge(checks, &asked, pattern, from);
    hf_node_set_deinit(&asked.from);
    hf_node_set_deinit(&asked.to);
    hf_vector_deinit(&asked.reach.steps);
    hf_buffer_deinit(&asked.subject);
    return error;
}
