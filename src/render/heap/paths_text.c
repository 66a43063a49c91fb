#include "analysis/heap/paths.h"
#include "render/heap/text.h"
#include "render/heap/words.h"

enum {
    STEPS_AT_EACH_END = 6,
    MIN_REPEATED_STEPS = 4,
    PATHS_TO_REFER_TO = 20,
};

static void append_labels(const hf_code *code, const hf_field_names *labels, hf_text *text)
{
    for (size_t index = 0; index < HF_MAX_FIELD_NAMES && labels->names[index] != 0; index++)
        hf_text_printf(text, "%s%s", index > 0 ? ", " : "", hf_code_name(code, labels->names[index]));
    if (labels->has_more)
        hf_text_printf(text, " and others");
}

static void append_fields(const hf_code *code, uint32_t fields, const hf_field_names *labels, hf_text *text)
{
    if (labels->names[0] != 0) {
        append_labels(code, labels, text);
        return;
    }
    hf_text_printf(text, (fields & (fields - 1)) != 0 ? "fields" : "field");
    const char *separator = " ";
    for (unsigned field = 0; field < HF_MAX_NAMED_FIELDS; field++) {
        if (fields >> field & 1) {
            hf_text_printf(text, "%s%u", separator, field);
            separator = ", ";
        }
    }
}

static void append_step(const hf_heap *heap, const hf_group *group, hf_text *text)
{
    hf_text_printf(text, group->indirect ? "  -> ... " : "  -> ");
    if (group->count > 1)
        hf_text_printf(text, "%s " HF_TIMES " ", hf_format_count(group->count).text);
    hf_text_printf(text, "%s", hf_heap_group_type(heap, group));

    hf_text_style(text, HF_STYLE_DIM);
    const char *opening = "  (";
    if (group->fields != 0 && !group->indirect) {
        hf_text_printf(text, "%sin ", opening);
        append_fields(heap->code, group->fields, &group->labels, text);
        opening = "; ";
    }
    if (hf_group_is_linked(group)) {
        hf_text_printf(text, "%slinked%s", opening, group->link_fields != 0 ? " through " : "");
        if (group->link_fields != 0)
            append_fields(heap->code, group->link_fields, &group->link_labels, text);
        opening = "; ";
    }
    if (*opening == ';')
        hf_text_printf(text, ")");
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");
}

static void append_holder(const hf_holders *holders, hf_holder_id holder, hf_text *text)
{
    hf_buffer label = {0};
    hf_holder_append_label(holders, holder, true, &label);
    hf_text_append_name(text, hf_buffer_text(&label));
    text->buffer.failed |= label.failed;
    hf_buffer_deinit(&label);
}

/* The first sharer is the path's own root. */
static void append_sharers(const hf_holders *holders, hf_holder_id id, hf_text *text)
{
    const hf_holder *holder = &holders->list.items[id];
    if (holder->sharer_count < 2)
        return;
    hf_text_style(text, HF_STYLE_YELLOW);
    for (uint32_t index = 1; index < holder->sharer_count; index++) {
        hf_holder_id sharer = holder->sharers[index];
        hf_text_printf(text, "%s%s (%s)", index == 1 ? "  also held by " : ", ", holders->list.items[sharer].name,
                       hf_holder_kind_name(holders, sharer));
    }
    if (holder->has_more_sharers)
        hf_text_printf(text, " and others");
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");
}

/* Refers to the earlier path that starts most like this one. Returns the first step that is still to be shown. */
static uint32_t append_repeated_steps(const hf_paths *paths, size_t index, const hf_steps *steps, hf_text *text)
{
    size_t best = 0;
    uint32_t most = 0;
    for (size_t earlier = 0; earlier < HF_MIN(index, (size_t)PATHS_TO_REFER_TO); earlier++) {
        hf_steps other = hf_steps_to(paths->tree, paths->paths.items[earlier].last_step);
        uint32_t common = 0;
        while (common + 1 < HF_MIN(steps->count, other.count) && steps->groups[common] == other.groups[common])
            common++;
        if (common > most) {
            most = common;
            best = earlier;
        }
    }
    if (most <= MIN_REPEATED_STEPS)
        return 1;
    hf_text_printf(text, "  -> ... the first %u steps of path %u\n", (unsigned)most - 1, (unsigned)best + 1);
    return most;
}

static void append_steps(const hf_paths *paths, const hf_steps *steps, uint32_t first, hf_text *text)
{
    uint32_t count = steps->count - first;
    uint32_t skipped = count > 2 * STEPS_AT_EACH_END + 1 ? count - 2 * STEPS_AT_EACH_END : 0;
    for (uint32_t index = first; index < steps->count; index++) {
        if (skipped > 0 && index == first + STEPS_AT_EACH_END) {
            hf_text_printf(text, "  -> ... %u more steps\n", (unsigned)skipped);
            index += skipped;
        }
        append_step(paths->heap, &paths->tree->groups.items[steps->groups[index]], text);
    }
}

static void append_share(const hf_paths *paths, hf_amount amount, hf_text *text)
{
    hf_append_amount(amount, paths->exact, text);
    hf_text_printf(text, " (%.1f%%)\n", hf_percent(hf_amount_weight(amount), hf_amount_weight(paths->total)));
}

static void append_path(const hf_paths *paths, size_t index, hf_text *text)
{
    const hf_path *path = &paths->paths.items[index];
    const hf_group *groups = paths->tree->groups.items;
    hf_steps steps = hf_steps_to(paths->tree, path->last_step);
    hf_text_printf(text, "\nPath %s: ", hf_format_count(index + 1).text);
    append_share(paths, path->amount, text);
    hf_text_printf(text, "  ");
    hf_text_style(text, HF_STYLE_BOLD);
    append_holder(&paths->heap->holders, groups[steps.groups[0]].holder, text);
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");

    append_steps(paths, &steps, append_repeated_steps(paths, index, &steps, text), text);
    if (path->merged_count > 1)
        hf_text_printf(text, "  -> ... by %s small paths from here\n", hf_format_count(path->merged_count).text);
    append_sharers(&paths->heap->holders, groups[path->last_step].holder, text);
}

static void append_heading(const hf_paths *paths, hf_text *text)
{
    static const char *const relations[] = {
        [HF_MATCHED_BLOCKS] = "Blocks whose site, type or closure matches",
        [HF_MATCHED_ROOTS] = "Blocks held by",
        [HF_MATCHED_CALLERS] = "Blocks allocated during a call of",
        [HF_MATCHED_NOTHING] = "Nothing matches",
    };
    const hf_snapshot_entry *entry = hf_heap_entry(paths->heap);
    hf_text_printf(text, "%s \"%s\" in snapshot ", relations[paths->matched], paths->pattern);
    hf_append_snapshot_name(&paths->heap->source->profile, paths->heap->snapshot, text);
    hf_text_printf(text, " at %s", hf_format_duration(entry->time).text);
    if (paths->matched == HF_MATCHED_NOTHING) {
        hf_text_printf(text, ".\n`holdfast heap --by site`, `--by type` and `--by root` list the names.\n");
        return;
    }
    hf_text_printf(text, ":\n");
    hf_append_amount(paths->total, paths->exact, text);
    if (paths->exact)
        hf_text_printf(text, ", exactly.\n");
    else if (paths->error > 0)
        hf_text_printf(text, ", from samples (" HF_PLUS_MINUS " %s).\n", hf_format_size(paths->error).text);
    else
        hf_text_printf(text, ", from samples.\n");
}

static void append_paths(const hf_paths *paths, size_t limit, hf_text *text)
{
    size_t shown = HF_MIN(limit, paths->paths.count);
    hf_amount rest = paths->total;
    for (size_t index = 0; index < shown; index++) {
        append_path(paths, index, text);
        hf_amount_subtract(&rest, paths->paths.items[index].amount);
    }
    size_t rest_count = paths->paths.count - shown;
    if (rest_count == 0)
        return;
    hf_text_printf(text, "\n%s more path%s (--limit all): ", hf_format_count(rest_count).text, hf_plural(rest_count));
    append_share(paths, rest, text);
}

static hf_error *append_report(hf_heap *heap, const hf_settings *settings, bool with_heading, hf_text *text)
{
    hf_paths_query query;
    HF_TRY(hf_paths_query_parse(settings, &query));
    HF_TRY(hf_heap_need_paths(heap));
    hf_paths paths = {0};
    hf_error *error = hf_paths_compute(heap, &heap->paths, query.pattern, &paths);
    if (!error && with_heading)
        append_heading(&paths, text);
    if (!error)
        append_paths(&paths, query.limit, text);
    hf_paths_deinit(&paths);
    return error;
}

hf_error *hf_heap_why_text(hf_heap *heap, const hf_settings *settings, hf_text *text)
{
    return append_report(heap, settings, true, text);
}

hf_error *hf_heap_paths_text(hf_heap *heap, const hf_settings *settings, hf_text *text)
{
    return append_report(heap, settings, false, text);
}
