#include "render/heap/words.h"

#include <math.h>
#include <stdio.h>

#include "analysis/heap/inference.h"
#include "analysis/heap/structure.h"
#include "analysis/select/moment.h"
#include "render/heap/owners.h"

enum {
    MAX_PARAGRAPHS = 3,
    NOTABLE_PERCENT = 10,
    ENOUGH_PERCENT = 75,
};

hf_short_text hf_others_text(size_t count)
{
    hf_short_text others;
    (void)snprintf(others.text, sizeof others.text, "(%.20s other%s)", hf_format_count(count).text, hf_plural(count));
    return others;
}

void hf_append_root(hf_root_label root, hf_text *text)
{
    hf_text_printf(text, "%s (%s%s%s)", root.name, root.kind, *root.detail ? ", " : "", root.detail);
}

void hf_table_holder(hf_table *table, hf_style style, const hf_holders *holders, hf_holder_id holder, bool in_full)
{
    hf_buffer label = {0};
    hf_holder_append_label(holders, holder, in_full, &label);
    hf_table_cell(table, style, "%s", hf_buffer_text(&label));
    table->contents.buffer.failed |= label.failed;
    hf_buffer_deinit(&label);
}

const char *hf_heap_heading(hf_heap_grouping by)
{
    static const char *const headings[] = {"HELD BY", "ALLOCATED BY", "TYPE", "HELD IN", "OWNER"};
    return headings[by];
}

void hf_append_snapshot_name(const hf_profile *profile, size_t index, hf_text *text)
{
    const char *name = hf_code_name(&profile->code, profile->snapshots.items[index].name);
    hf_text_printf(text, "\"%s", name);
    hf_named_moment named = {0};
    text->buffer.failed |= hf_has_failed(hf_named_snapshot(profile, index, &named));
    if (named.needs_number && (named.repeat > 1 || strcmp(name, "peak") != 0))
        hf_text_printf(text, "#%zu", named.repeat);
    hf_text_printf(text, "\"");
}

/* The start of a sentence, up to its verb. */
static void append_root(const hf_holders *holders, hf_holder_id id, const char *verb, const char *singular_ending,
                        hf_buffer *text)
{
    static const char *const openings[HF_ROOT_KIND_COUNT] = {
        [HF_ROOT_GLOBAL] = "The global ",
        [HF_ROOT_STACK] = "An unfinished call of ",
        [HF_ROOT_C] = "The C root ",
        [HF_ROOT_FINALISER] = "The pending finaliser ",
        [HF_ROOT_DOMAIN_LOCAL] = "The domain-local state ",
        [HF_ROOT_STABLE_POINTER] = "Stable pointers (",
        [HF_ROOT_CAF] = "The top-level value ",
        [HF_ROOT_WEAK] = "The weak root ",
        [HF_ROOT_RUNTIME] = "The runtime's root ",
    };
    const hf_holder *holder = &holders->list.items[id];
    if (holder->kind == HF_ROOT_RUNTIME &&
        (strcmp(holder->name, HF_DROPPED_STACKS_ROOT) == 0 || strcmp(holder->name, HF_UNTIED_C_ROOT) == 0)) {
        hf_buffer_printf(text, "The %s%s", holder->name, verb);
        return;
    }
    hf_buffer_printf(text, "%s%s", openings[holder->kind], holder->name);
    if (*holder->detail)
        hf_buffer_printf(text, " (%s)", holder->detail);
    bool is_plural = holder->kind == HF_ROOT_STABLE_POINTER;
    hf_buffer_printf(text, "%s%s%s", is_plural ? ")" : "", verb, is_plural ? "" : singular_ending);
}

static void append_subject(const hf_holders *holders, hf_holder_id id, hf_buffer *text)
{
    const hf_holder *holder = &holders->list.items[id];
    if (hf_lasting_sharers(holders, id).sharer_count == 1) {
        const char *verb = id < holders->first_shared ? " hold" : ", with unfinished calls, hold";
        append_root(holders, holder->sharers[0], verb, "s", text);
        return;
    }
    for (uint32_t index = 0; index < holder->sharer_count; index++) {
        bool is_last = index + 1 == holder->sharer_count && !holder->has_more_sharers;
        if (index > 0)
            hf_buffer_append_text(text, is_last ? " and " : ", ");
        hf_buffer_append_text(text, holders->list.items[holder->sharers[index]].name);
    }
    hf_buffer_append_text(text, holder->has_more_sharers ? " and other roots share" : " share");
}

static void append_part(hf_typed_part part, hf_buffer *text)
{
    if (part.count == 1)
        hf_buffer_printf(text, "one %s", part.type);
    else
        hf_buffer_printf(text, "%s " HF_TIMES " %s", hf_format_count(part.count).text, part.type);
}

static void append_structure(const hf_structure *structure, uint64_t weight, hf_buffer *text)
{
    static const char *const outlines[] = {
        [HF_LOOKS_LIKE_ARRAY] = "an array",
        [HF_LOOKS_LIKE_HASH_TABLE] = "a hash table",
        [HF_LOOKS_LIKE_LIST] = "a list or queue",
        [HF_LOOKS_LIKE_TREE] = "a tree",
    };
    if (structure->container)
        hf_buffer_printf(text, ", in %sa%s %s", structure->container->is_inferred ? "what looks like " : "",
                         structure->container->form == HF_FORM_PROMISE ? "n" : "",
                         hf_form_name(structure->container->form));
    else if (structure->outline != HF_LOOKS_UNKNOWN)
        hf_buffer_printf(text, ", in what looks like %s", outlines[structure->outline]);
    if (structure->shadowed > 0)
        hf_buffer_printf(text, " with %s shadowed binding%s", hf_format_count(structure->shadowed).text,
                         hf_plural(structure->shadowed));
    hf_buffer_append_text(text, ".");
    if (structure->bulk.bytes <= weight / 2)
        return;
    hf_buffer_append_text(text, " Most of that is ");
    append_part(structure->bulk, text);
    if (structure->closures.type && structure->closures.type != structure->bulk.type) {
        hf_buffer_append_text(text, ", captured by ");
        append_part(structure->closures, text);
    }
    /* A stop would become part of an operator, such as Haskell's GHC.Types.: */
    if (text->failed || !strchr(":.", text->bytes[text->length - 1]))
        hf_buffer_append_text(text, ".");
}

/* A part is never rounded up to the whole. */
static void append_heap_share(const hf_heap *heap, uint64_t bytes, hf_buffer *text)
{
    double percent = fmin(hf_percent(bytes, heap->total.bytes), bytes < heap->total.bytes ? 99 : 100);
    hf_buffer_printf(text, "%s, %.0f%% of the heap", hf_size_text(bytes).text, percent);
}

static hf_error *describe_holder(const hf_heap *heap, hf_group_id id, hf_buffer *text)
{
    const hf_group *group = &heap->dominators.groups.items[id];
    hf_structure structure;
    HF_TRY(hf_structure_of(heap, id, &structure));

    hf_amount held = group->retained;
    append_subject(&heap->holders, group->holder, text);
    hf_buffer_append_text(text, " ");
    if (hf_has_notable_outside(heap->total) && held.outside_bytes > held.bytes)
        hf_buffer_printf(text, "%s outside the heap", hf_size_text(held.outside_bytes).text);
    else
        append_heap_share(heap, held.bytes, text);
    append_structure(&structure, hf_amount_weight(held), text);
    hf_buffer_u8(text, 0);
    return NULL;
}

static double percent_of_memory(const hf_heap *heap, hf_amount amount)
{
    if (hf_has_notable_outside(heap->total))
        return hf_percent(hf_amount_weight(amount), hf_amount_weight(heap->total));
    return hf_percent(amount.bytes, heap->total.bytes);
}

/* Where much is shared, no row shows that one root has a part in most of it. */
static hf_error *describe_widest(const hf_heap *heap, hf_buffer *text, hf_u32_vector *subjects)
{
    hf_holder_id holder;
    uint64_t bytes;
    HF_TRY(hf_widest_holder(heap, &holder, &bytes));
    const hf_group *groups = heap->dominators.groups.items;
    uint64_t largest_row = 0;
    for (hf_group_id id = 1; id < groups[0].end; id = groups[id].end)
        largest_row = HF_MAX(largest_row, groups[id].retained.bytes);
    if (percent_of_memory(heap, (hf_amount){.bytes = bytes - HF_MIN(bytes, largest_row)}) < NOTABLE_PERCENT)
        return NULL;

    append_root(&heap->holders, holder, " reach", "es", text);
    hf_buffer_printf(text, " at least %d%% of the heap, counting what other roots hold too.",
                     (int)hf_percent(bytes, heap->total.bytes));
    hf_buffer_u8(text, 0);
    return hf_vector_push(subjects, 0);
}

hf_error *hf_heap_describe_groups(hf_heap *heap, hf_buffer *sentences, hf_u32_vector *subjects)
{
    HF_TRY(hf_heap_need_dominators(heap));
    const hf_group *groups = heap->dominators.groups.items;
    double covered = 0;
    size_t count = 0;
    for (hf_group_id id = 1; id < groups[0].end && count < MAX_PARAGRAPHS && covered < ENOUGH_PERCENT;
         id = groups[id].end) {
        double percent = percent_of_memory(heap, groups[id].retained);
        if (percent < NOTABLE_PERCENT || (count > 0 && groups[id].holder >= heap->holders.first_shared))
            continue;
        HF_TRY(describe_holder(heap, id, sentences));
        HF_TRY(hf_vector_push(subjects, id));
        covered += percent;
        count++;
    }
    if (count == 0 && groups[0].child_count > 0) {
        hf_buffer_printf(sentences, "No one root holds as much as %d%% of the memory.", NOTABLE_PERCENT);
        hf_buffer_u8(sentences, 0);
        HF_TRY(hf_vector_push(subjects, 0));
    }
    HF_TRY(describe_widest(heap, sentences, subjects));
    return hf_buffer_error(sentences);
}

static hf_error *describe_cells(const hf_heap_table *table, hf_buffer *sentences)
{
    size_t count = 0;
    for (size_t index = 0; index < table->rows.count && count < MAX_PARAGRAPHS; index++) {
        const hf_heap_row *row = &table->rows.items[index];
        const hf_cell_set *set = &table->cells.sets.items[row->id];
        if (!set->kind || hf_percent(row->amount.bytes, table->heap->total.bytes) < NOTABLE_PERCENT)
            continue;
        append_heap_share(table->heap, row->amount.bytes, sentences);
        hf_buffer_printf(sentences, ", is in %s " HF_TIMES " ", hf_format_count(set->count).text);
        hf_cell_set_append_name(set, false, sentences);
        if (hf_is_majority(row->of_blocks))
            hf_buffer_printf(sentences, "; most of it was allocated by %s", row->of_blocks.site->stable_name);
        hf_buffer_append_text(sentences, "; it is held by ");
        hf_holder_append_label(&table->heap->holders, set->holder, true, sentences);
        hf_buffer_append_text(sentences, ".");
        hf_buffer_u8(sentences, 0);
        count++;
    }
    return hf_buffer_error(sentences);
}

hf_error *hf_heap_describe(const hf_heap_table *table, hf_buffer *sentences)
{
    if (table->by == HF_HEAP_BY_OWNER)
        return hf_describe_ephemerons(table, sentences);
    if (table->by != HF_HEAP_BY_ROOT)
        return table->by == HF_HEAP_BY_REF ? describe_cells(table, sentences) : NULL;
    hf_u32_vector subjects = {0};
    hf_error *error = hf_heap_describe_groups(table->heap, sentences, &subjects);
    hf_vector_deinit(&subjects);
    return error;
}

void hf_append_amount(hf_amount amount, bool exact, hf_text *text)
{
    if (amount.blocks > 0 || amount.outside_bytes == 0)
        hf_text_printf(text, "%s in %s%s block%s", hf_size_text(amount.bytes).text, exact ? "" : "about ",
                       hf_format_count(amount.blocks).text, hf_plural(amount.blocks));
    if (amount.outside_bytes > 0)
        hf_text_printf(text, "%s%s outside the heap", amount.blocks > 0 ? " and " : "",
                       hf_size_text(amount.outside_bytes).text);
}
