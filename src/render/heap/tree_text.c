/* The largest groups of a folded tree, one to a line. */
#include "render/heap/owners.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"

enum {
    INDENT = 2
};

static void append_figures(const hf_heap_report *report, uint64_t weight, uint32_t level, hf_text *text)
{
    hf_text_printf(text, "  %8s  %5.1f%%  %*s", hf_size_text(weight).text,
                   hf_percent(weight, hf_amount_weight(report->table.total)), (int)level * INDENT, "");
}

static void append_group(const hf_heap_report *report, hf_group_id id, hf_text *text)
{
    const hf_heap *heap = report->table.heap;
    const hf_group *group = &report->tree->groups.items[id];
    if (!group->is_holder) {
        hf_step step = hf_step_of(heap, report->tree, id);
        hf_step_text(&step, text);
        return;
    }
    hf_buffer label = {0};
    if (report->tree == &heap->owned)
        hf_append_owner(&heap->owners.list.items[group->holder], &label);
    else
        hf_holder_append_label(&heap->holders, group->holder, false, &label);
    hf_text_style(text, HF_STYLE_BOLD);
    hf_text_append_name(text, hf_buffer_text(&label));
    hf_text_style(text, HF_STYLE_PLAIN);
    text->buffer.failed |= label.failed;
    hf_buffer_deinit(&label);
}

void hf_heap_tree_text(const hf_heap_report *report, hf_text *text)
{
    const hf_group *groups = report->tree->groups.items;
    hf_text_style(text, HF_STYLE_DIM);
    hf_text_printf(text, "\n  %8s  %6s  %s", "BYTES", "%", hf_heap_heading(report->table.by));
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");

    bool is_whole_heap = report->tops.count == 1 && report->tops.items[0] == 0;
    size_t unshown_count = is_whole_heap ? groups[0].child_count : report->tops.count;
    uint64_t unshown = hf_amount_weight(report->table.total);
    hf_group_id top = 0;
    for (size_t index = 0; index < report->groups.count; index++) {
        hf_group_id id = report->groups.items[index];
        if (top == 0 || id >= groups[top].end) {
            top = id;
            unshown_count--;
            unshown -= hf_amount_weight(groups[id].retained);
        }
        append_figures(report, hf_amount_weight(groups[id].retained), groups[id].depth - groups[top].depth, text);
        append_group(report, id, text);
        hf_text_printf(text, "\n");
    }
    if (unshown_count == 0)
        return;
    append_figures(report, unshown, 0, text);
    hf_text_printf(text, "%s\n", hf_others_text(unshown_count).text);
}
