#include "render/heap/outside.h"

#include <math.h>

#include "render/heap/json_parts.h"
#include "render/heap/words.h"
#include "render/table.h"

static const struct {
    const char *key;
    const char *name;
    const char *note;
} kinds[HF_OUTSIDE_KIND_COUNT] = {
    [HF_OUTSIDE_BUFFER] = {"buffers", "buffers of channels", ""},
    [HF_OUTSIDE_BIGARRAY] = {"bigarrays", "Bigarrays", "A slice keeps all the data of its Bigarray alive."},
    [HF_OUTSIDE_MAPPED_FILE] = {"mapped_files", "mapped files", "A mapped file need not be resident."},
    [HF_OUTSIDE_DECLARED] = {"declared", "declared by custom blocks",
                             "What a custom block declares is known only if it was sampled, and then also stands "
                             "for the like blocks that were not."},
    [HF_OUTSIDE_FIBER_STACK] = {"fiber_stacks", "stacks of suspended fibers", "A fiber's stack never shrinks."},
    [HF_OUTSIDE_DROPPED_STACK] = {"dropped_stacks", "stacks of dropped continuations",
                                  "The collector never frees the stack of a continuation that was dropped: "
                                  "continue or discontinue each one."},
    [HF_OUTSIDE_PINNED] = {"pinned", "pinned blocks",
                           "One small pinned object, such as a ByteString, keeps its whole block alive. The used "
                           "bytes count in the heap, and the rest outside it."},
    [HF_OUTSIDE_TIED_C] = {"tied_c", "C blocks that values point at",
                           "A sampled C block also stands for the like blocks that were not sampled."},
    [HF_OUTSIDE_UNTIED_C] = {"untied_c", HF_UNTIED_C_ROOT,
                             "The C blocks that no value points at are the likely leaks. But one may be held by a C "
                             "global, by another C block, or by a dead value that awaits its finaliser."},
};

typedef struct {
    hf_outside_kind items[HF_OUTSIDE_KIND_COUNT];
    size_t count;
} kind_list;

static kind_list rank_kinds(const hf_outside_total *totals)
{
    kind_list ranked = {0};
    for (hf_outside_kind kind = 0; kind < HF_OUTSIDE_KIND_COUNT; kind++) {
        if (totals[kind].nodes == 0)
            continue;
        size_t place = ranked.count++;
        for (; place > 0 && totals[ranked.items[place - 1]].held_bytes < totals[kind].held_bytes; place--)
            ranked.items[place] = ranked.items[place - 1];
        ranked.items[place] = kind;
    }
    return ranked;
}

double hf_outside_error(const hf_outside_total *total)
{
    return 1.96 * sqrt(total->variance);
}

/* Memory that is merely there and in use needs no word. */
static bool needs_note(const hf_heap *heap, const hf_outside_total *totals, hf_outside_kind kind)
{
    const hf_outside_total *total = &totals[kind];
    bool is_slack = total->used_bytes < total->held_bytes / 2;
    return hf_has_notable_outside((hf_amount){.bytes = heap->total.bytes, .outside_bytes = total->bytes}) &&
           (total->is_estimate || is_slack || kind == HF_OUTSIDE_DROPPED_STACK || kind == HF_OUTSIDE_UNTIED_C);
}

bool hf_outside_is_estimated(const hf_heap_graph *graph)
{
    bool is_estimated = false;
    for (hf_outside_kind kind = 0; kind < HF_OUTSIDE_KIND_COUNT; kind++)
        is_estimated |= graph->outside[kind].is_estimate;
    return is_estimated;
}

static void append_table(const hf_outside_total *totals, const kind_list *ranked, hf_text *text)
{
    static const hf_column columns[] = {{"OUTSIDE THE HEAP", false}, {"HELD", true}, {"USED", true}, {"", false}};
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns));
    for (size_t index = 0; index < ranked->count; index++) {
        const hf_outside_total *total = &totals[ranked->items[index]];
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", kinds[ranked->items[index]].name);
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_size_text(total->held_bytes).text);
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s",
                      hf_outside_kind_has_use(ranked->items[index]) ? hf_size_text(total->used_bytes).text : "");
        if (total->is_estimate)
            hf_table_cell(&cells, HF_STYLE_DIM, "an estimate, " HF_PLUS_MINUS " %s",
                          hf_format_size(hf_outside_error(total)).text);
        hf_table_end_row(&cells);
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
}

void hf_outside_kinds_text(const hf_heap *heap, hf_text *text)
{
    const hf_outside_total *totals = heap->graph.outside;
    kind_list ranked = rank_kinds(totals);
    bool says_more = false;
    for (size_t index = 0; index < ranked.count; index++)
        says_more |= ranked.items[index] > HF_OUTSIDE_MAPPED_FILE || needs_note(heap, totals, ranked.items[index]);
    if (!says_more || !hf_has_notable_outside(heap->total))
        return;

    append_table(totals, &ranked, text);
    hf_buffer notes = {0};
    for (size_t index = 0; index < ranked.count; index++) {
        if (needs_note(heap, totals, ranked.items[index]))
            hf_buffer_printf(&notes, "%s%s", notes.length > 0 ? " " : "", kinds[ranked.items[index]].note);
    }
    if (notes.length > 0 && hf_buffer_text(&notes)[0] && !notes.failed) {
        hf_text_printf(text, "\n");
        hf_text_paragraph(text, (char *)notes.bytes);
    }
    text->buffer.failed |= notes.failed;
    hf_buffer_deinit(&notes);
}

bool hf_append_outside_kind(const hf_outside_total *totals, size_t rank, hf_buffer *words)
{
    kind_list ranked = rank_kinds(totals);
    if (rank >= ranked.count)
        return false;
    hf_outside_kind kind = ranked.items[rank];
    const hf_outside_total *total = &totals[kind];
    hf_buffer_printf(words, "%s: %s", kinds[kind].name, hf_size_text(total->held_bytes).text);
    if (hf_outside_kind_has_use(kind))
        hf_buffer_printf(words, " held, %s used", hf_size_text(total->used_bytes).text);
    if (total->is_estimate)
        hf_buffer_printf(words, ", an estimate (" HF_PLUS_MINUS " %s)", hf_format_size(hf_outside_error(total)).text);
    return true;
}

static json_t *kind_json(const hf_heap *heap, const hf_outside_total *totals, hf_outside_kind kind)
{
    const hf_outside_total *total = &totals[kind];
    json_t *used = hf_outside_kind_has_use(kind) ? hf_heap_json_count(total->used_bytes) : json_null();
    return json_pack("{s:s,s:s,s:o,s:o,s:o,s:o,s:b,s:o,s:s?}", "key", kinds[kind].key, "name", kinds[kind].name,
                     "count", hf_heap_json_count(total->nodes), "bytes", hf_heap_json_count(total->bytes), "held_bytes",
                     hf_heap_json_count(total->held_bytes), "used_bytes", used, "estimated", total->is_estimate,
                     "error_bytes", hf_json_rounded(hf_outside_error(total)), "note",
                     needs_note(heap, totals, kind) ? kinds[kind].note : NULL);
}

json_t *hf_outside_kinds_json(const hf_heap *heap, const hf_outside_total *totals)
{
    kind_list ranked = rank_kinds(totals);
    json_t *list = json_array();
    for (size_t index = 0; index < ranked.count; index++)
        list = hf_json_append(list, kind_json(heap, totals, ranked.items[index]));
    return list;
}
