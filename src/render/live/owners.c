#include "render/live/owners.h"

#include <math.h>

#include "render/heap/owners.h"

void hf_watched_owners_deinit(hf_watched_owners *owners)
{
    hf_vector_deinit(&owners->rows);
    hf_arena_deinit(&owners->texts);
    *owners = (hf_watched_owners){0};
}

static hf_error *keep(hf_watched_owners *owners, const char *text, const char **kept_out)
{
    *kept_out = text ? hf_arena_printf(&owners->texts, "%s", text) : NULL;
    return text && !*kept_out ? &hf_out_of_memory : NULL;
}

static hf_error *add_row(hf_watched_owners *owners, const hf_heap *heap, const hf_heap_row *row, hf_buffer *words)
{
    const hf_owner *owner = &heap->owners.list.items[row->id];
    hf_watched_owner added = {.bytes = hf_amount_weight(row->amount)};
    HF_TRY(keep(owners, row->name, &added.name));
    HF_TRY(keep(owners, row->kind, &added.kind));
    HF_TRY(keep(owners, owner->location, &added.location));
    words->length = 0;
    hf_owner brief = *owner;
    brief.name = owner->short_name;
    hf_append_owner(&brief, words);
    HF_TRY(keep(owners, hf_buffer_text(words), &added.label));
    words->length = 0;
    hf_append_what_is_held(heap, row->id, words);
    HF_TRY(keep(owners, hf_buffer_text(words), &added.what));
    HF_TRY(hf_buffer_error(words));
    return hf_vector_push(&owners->rows, added);
}

static int compare_weights(const void *left, const void *right)
{
    const hf_heap_row *a = left;
    const hf_heap_row *b = right;
    int order = HF_COMPARE(hf_amount_weight(b->amount), hf_amount_weight(a->amount));
    return order ? order : hf_heap_row_compare_names(a, b);
}

static hf_error *add_largest(void *context, hf_heap_table *table)
{
    hf_watched_owners *owners = context;
    hf_buffer words = {0};
    hf_error *error = NULL;
    owners->bytes = hf_amount_weight(table->total);
    owners->all_count = table->rows.count;
    hf_vector_sort(&table->rows, compare_weights);
    for (size_t index = 0; !error && index < HF_MIN(table->rows.count, (size_t)HF_MAX_WATCHED_OWNERS); index++)
        error = add_row(owners, table->heap, &table->rows.items[index], &words);
    hf_buffer_deinit(&words);
    return error;
}

/* A comparison joins the owners that have one name, and then says nothing of each. */
static void add_changes(hf_watched_owners *owners, const hf_heap_diff *diff)
{
    owners->change = diff->total.growth;
    for (const hf_heap_diff_row *row = diff->rows.items; row < diff->rows.items + diff->rows.count; row++) {
        for (hf_watched_owner *owner = owners->rows.items; owner < owners->rows.items + owners->rows.count; owner++) {
            if (strcmp(owner->name, row->name) != 0 || strcmp(owner->kind, row->kind) != 0)
                continue;
            bool is_alone = hf_amount_weight(row->amounts[diff->snapshots.count - 1]) == owner->bytes;
            owner->change = is_alone ? row->growth : NAN;
        }
    }
}

static const hf_snapshot_entry *entry_of(hf_snapshot_ref snapshot)
{
    return &snapshot.source->profile.snapshots.items[snapshot.index];
}

static uint64_t time_of(hf_snapshot_ref snapshot)
{
    return snapshot.source->profile.start_unix_ns + entry_of(snapshot)->time;
}

hf_error *hf_watched_owners_compute(const hf_snapshot_ref *snapshots, size_t count, hf_watched_owners *owners)
{
    hf_snapshot_ref last = snapshots[count - 1];
    const hf_profile *profile = &last.source->profile;
    owners->pid = hf_profile_process(profile, entry_of(last)->process)->pid;
    owners->time = time_of(last);
    owners->earlier_time = count > 1 ? time_of(snapshots[0]) : 0;
    HF_TRY(keep(owners, hf_code_name(&profile->code, entry_of(last)->name), &owners->snapshot));

    hf_heap_diff diff = {.limit = SIZE_MAX, .visit_last = add_largest, .context = owners};
    hf_error *error = hf_heap_diff_compute(snapshots, count, &(hf_settings){&(hf_setting){"by", "owner"}, 1}, &diff);
    if (!error)
        add_changes(owners, &diff);
    hf_heap_diff_deinit(&diff);
    return error;
}
