#include "analysis/process/change.h"

static hf_error *compare(const hf_process_history *const *histories, hf_process_parts old, hf_process_parts new,
                         hf_process_change *change)
{
    /* One survey says nothing of a change. */
    bool is_one_process = histories[HF_OLD] == histories[HF_NEW] && old.process == new.process;
    if (!old.is_surveyed || !new.is_surveyed || (is_one_process && old.time == new.time))
        return NULL;
    *change = (hf_process_change){true,
                                  {old, new},
                                  is_one_process && new.time > old.time ? new.time - old.time : 0,
                                  histories[HF_OLD]->has_native &&histories[HF_NEW]->has_native};
    return hf_c_sites_compute(histories[HF_OLD]->source, &old, histories[HF_NEW]->source, &new, &change->c_sites);
}

hf_error *hf_process_change_between_snapshots(const hf_process_history *const histories[HF_MAX_SIDES],
                                              const hf_snapshot_sizes snapshots[HF_MAX_SIDES],
                                              hf_process_change *change)
{
    return compare(histories, hf_parts_of_snapshot(histories[HF_OLD], &snapshots[HF_OLD]),
                   hf_parts_of_snapshot(histories[HF_NEW], &snapshots[HF_NEW]), change);
}

static hf_process_parts parts_at(const hf_process_history *history, const hf_selection *selection)
{
    const hf_survey *only = NULL;
    for (size_t index = 0; index < history->readings.count; index++) {
        const hf_survey *survey = &history->readings.items[index].survey;
        if (!hf_process_set_has(&selection->filter.processes, survey->process))
            continue;
        if (only && only->process != survey->process)
            return (hf_process_parts){0};
        only = survey;
    }
    bool has_moment = only && selection->filter.at.kind != HF_MOMENT_NONE;
    const hf_process_reading *reading =
        has_moment ? hf_process_history_at(history, only->process, selection->bounds.at.time) : NULL;
    return reading ? hf_parts_of_reading(history, reading) : (hf_process_parts){0};
}

hf_error *hf_process_change_between_moments(const hf_process_history *const histories[HF_MAX_SIDES],
                                            const hf_selection selections[HF_MAX_SIDES], hf_process_change *change)
{
    return compare(histories, parts_at(histories[HF_OLD], &selections[HF_OLD]),
                   parts_at(histories[HF_NEW], &selections[HF_NEW]), change);
}
