#include "render/heap/outside.h"
#include "render/heap/owners.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"

enum {
    SHOWN_STEPS = 12,
    MIN_REPEATED_STEPS = 4,
    PATHS_TO_REFER_TO = 20,
};

static bool has_fields(const hf_fields *fields)
{
    return fields->numbers != 0 || fields->names[0];
}

static void append_fields(const hf_fields *fields, hf_text *text)
{
    if (fields->names[0]) {
        for (size_t index = 0; index < HF_MAX_FIELD_NAMES && fields->names[index]; index++)
            hf_text_printf(text, "%s%s", index > 0 ? ", " : "", fields->names[index]);
        if (fields->has_more_names)
            hf_text_printf(text, " and others");
        return;
    }
    hf_text_printf(text, (fields->numbers & (fields->numbers - 1)) != 0 ? "fields" : "field");
    const char *separator = " ";
    for (unsigned field = 0; field < HF_MAX_NAMED_FIELDS; field++) {
        if (fields->numbers >> field & 1) {
            hf_text_printf(text, "%s%u", separator, field);
            separator = ", ";
        }
    }
}

static void append_type(const hf_step *step, hf_text *text)
{
    hf_text_printf(text, "%s", step->type);
    if (step->file)
        hf_text_printf(text, " at %s:%u", step->file, (unsigned)step->line);
}

static void append_pair(const hf_step *first, const hf_step *second, hf_text *text)
{
    hf_text_printf(text, "%s " HF_TIMES " (", hf_format_count(second->count).text);
    append_type(first, text);
    hf_text_printf(text, " -> ");
    append_type(second, text);
    hf_text_printf(text, ")");
    hf_text_style(text, HF_STYLE_DIM);
    hf_text_printf(text, "  (linked");
    const hf_fields *links[] = {&first->links, &second->fields};
    for (size_t index = 0; index < HF_COUNT(links) && has_fields(links[index]); index++) {
        hf_text_printf(text, index == 0 ? " through " : ", then ");
        append_fields(links[index], text);
    }
    hf_text_printf(text, ")");
    hf_text_style(text, HF_STYLE_PLAIN);
}

void hf_step_text(const hf_step *step, hf_text *text)
{
    if (step->indirect)
        hf_text_printf(text, "... ");
    if (step->count > 1)
        hf_text_printf(text, "%s " HF_TIMES " ", hf_format_count(step->count).text);
    append_type(step, text);

    hf_text_style(text, HF_STYLE_DIM);
    bool says_where = has_fields(&step->fields) && !step->indirect;
    if (says_where) {
        hf_text_printf(text, "  (in ");
        append_fields(&step->fields, text);
    }
    if (step->linked)
        hf_text_printf(text, "%slinked", says_where ? "; " : "  (");
    if (step->linked && has_fields(&step->links)) {
        hf_text_printf(text, " through ");
        append_fields(&step->links, text);
    }
    if (says_where || step->linked)
        hf_text_printf(text, ")");
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "%s%s", step->site ? "  allocated by " : "", step->site ? step->site : "");
}

void hf_steps_text(const hf_step *steps, size_t count, size_t most, hf_text *text)
{
    for (size_t index = 0; index < count; index++) {
        if (count > most && index == most / 2) {
            hf_text_printf(text, "  -> ... %zu more steps\n", count - most);
            index += count - most;
        }
        hf_text_printf(text, "  -> ");
        bool is_pair = index + 1 < count && steps[index + 1].leads_back && !steps[index].indirect;
        if (is_pair)
            append_pair(&steps[index], &steps[index + 1], text);
        else
            hf_step_text(&steps[index], text);
        index += is_pair;
        hf_text_printf(text, "\n");
    }
}

static void append_sharers(const hf_path *path, hf_text *text)
{
    if (path->sharer_count == 0)
        return;
    hf_text_style(text, HF_STYLE_YELLOW);
    hf_text_printf(text, "  %salso held by ", path->is_partly_shared ? "in part " : "");
    for (uint32_t index = 0; index < path->sharer_count; index++)
        hf_text_printf(text, "%s%s (%s)", index > 0 ? ", " : "", path->sharers[index].name, path->sharers[index].kind);
    if (path->has_more_sharers)
        hf_text_printf(text, " and others");
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");
}

/* Refers to the earlier path that starts most like this one. Returns the first step that is still to be shown. */
static uint32_t append_repeated_steps(const hf_paths *paths, size_t index, hf_text *text)
{
    const hf_path *path = &paths->paths.rows.items[index];
    size_t best = 0;
    uint32_t most = 0;
    for (size_t earlier = 0; earlier < HF_MIN(index, (size_t)PATHS_TO_REFER_TO); earlier++) {
        const hf_path *other = &paths->paths.rows.items[earlier];
        uint32_t common = 0;
        while (common + 1 < HF_MIN(path->step_count, other->step_count) &&
               path->steps[common].group == other->steps[common].group)
            common++;
        if (common > most) {
            most = common;
            best = earlier;
        }
    }
    if (most < MIN_REPEATED_STEPS || paths->files.is_sum)
        return 0;
    hf_text_printf(text, "  -> ... the first %u steps of path %u\n", (unsigned)most, (unsigned)best + 1);
    return most;
}

static void append_share(const hf_paths *paths, hf_amount amount, hf_text *text)
{
    hf_append_amount(amount, !paths->is_estimated, text);
    hf_text_printf(text, " (%.1f%%)",
                   hf_percent(hf_amount_weight(amount), hf_amount_weight(paths->paths.total.amount)));
}

static void append_path(const hf_paths *paths, size_t index, hf_text *text)
{
    const hf_path *path = &paths->paths.rows.items[index];
    hf_text_printf(text, "\nPath %s: ", hf_format_count(index + 1).text);
    append_share(paths, path->amount, text);
    if (paths->files.is_sum)
        hf_text_printf(text, ", in %s; the most is %s, in %s", hf_format_files(path->spread.file_count).text,
                       hf_size_text(path->spread.most).text, path->spread.most_in);
    hf_text_printf(text, "\n  ");
    hf_text_style(text, HF_STYLE_BOLD);
    hf_append_root(path->root, text);
    hf_text_style(text, HF_STYLE_PLAIN);
    hf_text_printf(text, "\n");

    /* A line that stood for one step would save nothing. */
    uint32_t first = append_repeated_steps(paths, index, text);
    size_t count = path->step_count - first;
    hf_steps_text(path->steps + first, count, count > SHOWN_STEPS + 1 ? SHOWN_STEPS : SHOWN_STEPS + 2, text);
    if (path->merged_count > 1)
        hf_text_printf(text, "  -> ... by %s small paths from here\n", hf_format_count(path->merged_count).text);
    append_sharers(path, text);
}

void hf_paths_text(const hf_paths *paths, hf_text *text)
{
    for (size_t index = 0; index < paths->paths.rows.count; index++)
        append_path(paths, index, text);
    size_t rest = paths->paths.rest_rows;
    if (rest == 0)
        return;
    hf_text_printf(text, "\n%s more path%s (--limit all): ", hf_format_count(rest).text, hf_plural(rest));
    append_share(paths, paths->paths.rest.amount, text);
    hf_text_printf(text, "\n");
}

static void append_subject(const hf_paths *paths, hf_text *text)
{
    static const char *const relations[] = {
        [HF_MATCHED_NOTHING] = "Nothing matches", [HF_MATCHED_BLOCKS] = "Blocks whose site, type or closure matches",
        [HF_MATCHED_ROOTS] = "Blocks held by",    [HF_MATCHED_CALLERS] = "Blocks allocated during a call of",
        [HF_MATCHED_ROW] = "Blocks of the row",
    };
    const hf_heap *heap = paths->files.heap;
    hf_text_printf(text, "%s \"%s\" in snapshot ", relations[paths->matched], paths->selector);
    hf_append_snapshot_name(&heap->source->profile, heap->snapshot, text);
    hf_text_printf(text, " at %s", hf_format_duration(hf_heap_entry(heap)->time).text);
    hf_text_printf(text, paths->matched == HF_MATCHED_NOTHING ? ".\n" : ":\n");
}

void hf_why_text(const hf_paths *paths, hf_text *text)
{
    if (paths->files.is_sum)
        hf_text_printf(text, "Matching \"%s\" in a snapshot from each of %s: ", paths->selector,
                       hf_format_files(paths->files.count).text);
    else
        append_subject(paths, text);
    if (paths->matched == HF_MATCHED_NOTHING && !paths->files.is_sum) {
        if (paths->suggestion)
            hf_text_printf(text, "Did you mean \"%s\"?\n", paths->suggestion);
        hf_text_printf(text, "`holdfast heap --by site`, `--by type` and `--by root` list the names.\n");
        return;
    }
    hf_append_amount(paths->paths.total.amount, !paths->is_estimated, text);
    if (!paths->is_estimated && paths->outside.is_estimate)
        hf_text_printf(text, ", %sfrom samples (" HF_PLUS_MINUS " %s).\n",
                       paths->paths.total.amount.blocks > 0 ? "the latter " : "",
                       hf_format_size(hf_outside_error(&paths->outside)).text);
    else if (!paths->is_estimated)
        hf_text_printf(text, ", exactly.\n");
    else if (paths->error > 0)
        hf_text_printf(text, ", from samples (" HF_PLUS_MINUS " %s).\n", hf_format_size(paths->error).text);
    else
        hf_text_printf(text, ", from samples.\n");
    if (paths->owner != 0)
        hf_append_sharing(&paths->files.heap->owners, paths->owner, text);
    hf_paths_text(paths, text);
}
