#include "query/sides.h"

#include "query/parts.h"

enum {
    DEFAULT_ENTRIES = 5,
    MOST_ENTRIES = 1000,

    /* Entries take several times the memory of the table alone. */
    MOST_BLOCKS_UNASKED = 25000000,
};

const hf_option hf_side_options[] = {
    {"from", "MOMENT", "the old side's moment"},
    {"to", "MOMENT", "the new side's moment"},
    {0},
};

const hf_option hf_series_options[] = {
    {"series", NULL, "follow every snapshot from --from to --to, and rank what grows steadily"},
    {"entries", "N", "entries to name in each container that grew; by default 5, or 0 for very large heaps",
     HF_TYPE_COUNT},
    {0},
};

hf_sides hf_request_sides(const hf_request *request)
{
    return (hf_sides){{request->file, request->new_file},
                      {hf_request_text(request, "from"), hf_request_text(request, "to")},
                      hf_request_text(request, "series") != NULL};
}

hf_error *hf_sides_select(const hf_request *request, const hf_sides *sides, hf_selection *selections)
{
    const char *key = hf_request_text(request, "cpu") ? "during" : "at";
    for (size_t side = 0; side < HF_MAX_SIDES; side++) {
        hf_samples *samples;
        HF_TRY(hf_session_samples(sides->files[side], &samples));
        HF_TRY(
            hf_selection_open(samples, request->settings, (hf_setting){key, sides->moments[side]}, &selections[side]));
    }
    return NULL;
}

static hf_error *histories_of(const hf_sides *sides, const hf_process_history **histories)
{
    HF_TRY(hf_session_process_history(sides->files[HF_OLD], &histories[HF_OLD]));
    return hf_session_process_history(sides->files[HF_NEW], &histories[HF_NEW]);
}

hf_error *hf_sides_compare_processes(const hf_sides *sides, const hf_selection *selections, hf_process_change *change)
{
    const hf_process_history *histories[HF_MAX_SIDES];
    const hf_filter *filter = &selections[HF_NEW].filter;
    if (filter->measure == HF_MEASURE_CPU || filter->at.kind == HF_MOMENT_NONE)
        return NULL;
    HF_TRY(histories_of(sides, histories));
    return hf_process_change_between_moments(histories, selections, change);
}

static hf_error *choose_snapshot(const hf_request *request, const char *moment, hf_snapshot_ref *snapshot)
{
    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(request->settings, snapshot->source, &processes);
    if (!error)
        error = hf_moment_choose_snapshot(snapshot->source, &processes, moment, &snapshot->index);
    hf_process_set_deinit(&processes);
    return error;
}

static hf_error *compare_rows(const hf_request *request, const hf_sides *sides, hf_heap_diff *diff)
{
    hf_source *source = sides->files[HF_OLD]->source;
    if (sides->is_series && sides->files[HF_OLD] != sides->files[HF_NEW])
        return hf_error_create(HF_ERROR_USAGE, "--series follows the snapshots of one file");
    if (sides->is_series && source->profile.snapshots.count < 2)
        return hf_error_create(HF_ERROR_USAGE,
                               "%s has no series of snapshots; give a second file, or --from MOMENT --to MOMENT, or "
                               "record with --snapshot every=10s",
                               source->name);

    hf_snapshot_ref snapshots[] = {{source}, {sides->files[HF_NEW]->source}};
    const char *to = sides->is_series && !sides->moments[HF_NEW] ? "end" : sides->moments[HF_NEW];
    if (!sides->is_series || sides->moments[HF_OLD])
        HF_TRY(choose_snapshot(request, sides->moments[HF_OLD], &snapshots[HF_OLD]));
    HF_TRY(choose_snapshot(request, to, &snapshots[HF_NEW]));
    if (sides->is_series)
        return hf_heap_diff_series(source, snapshots[HF_OLD].index, snapshots[HF_NEW].index, request->settings, diff);
    return hf_heap_diff_compute(snapshots, HF_COUNT(snapshots), request->settings, diff);
}

hf_error *hf_sides_compare_snapshots(const hf_request *request, const hf_sides *sides, hf_heap_growth *growth)
{
    size_t entries = hf_request_count(request, "entries", DEFAULT_ENTRIES);
    if (entries > 0)
        growth->diff.most_kept_blocks = hf_request_text(request, "entries") ? UINT64_MAX : MOST_BLOCKS_UNASKED;
    HF_TRY(compare_rows(request, sides, &growth->diff));
    if (!hf_request_text(request, "under")) {
        const hf_process_history *histories[HF_MAX_SIDES];
        HF_TRY(histories_of(sides, histories));
        HF_TRY(hf_process_change_between_snapshots(histories, growth->diff.ends, &growth->process));
        growth->diff.duration = growth->process.duration;
    }
    return hf_heap_growth_find_containers(growth, hf_request_text(request, "under"),
                                          HF_MIN(entries, (size_t)MOST_ENTRIES));
}
