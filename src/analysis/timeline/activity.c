#include "analysis/timeline/activity.h"

typedef struct {
    const hf_timeline *timeline;
    uint64_t from;
    uint64_t to;
    hf_map row_by_name;
    hf_activity *activity;
} adder;

static hf_error *add_item(adder *sum, hf_lane_kind kind, const hf_track_item *item)
{
    bool is_run = kind == HF_LANE_RUNNING;
    uint64_t key = is_run ? hf_task_name_key(hf_timeline_task(sum->timeline, item->task)) : item->name;
    uint64_t *number = hf_map_slot(&sum->row_by_name, key);
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&sum->activity->rows, (hf_activity_row){kind, item->name, item->task}));
        *number = sum->activity->rows.count;
    }

    hf_activity_row *row = &sum->activity->rows.items[*number - 1];
    uint64_t time = HF_MIN(item->end, sum->to) - HF_MAX(item->start, sum->from);
    row->time += time;
    row->count++;
    if (time > row->longest) {
        row->longest = time;
        row->task = item->task;
    }
    return NULL;
}

static hf_error *add_kind(adder *sum, hf_lane_kind kind)
{
    for (size_t index = 0; index < sum->timeline->lanes.count; index++) {
        const hf_lane_history *lane = &sum->timeline->lanes.items[index];
        for (size_t depth = 0; depth < lane->tracks[kind].count; depth++) {
            const hf_track *track = &lane->tracks[kind].items[depth].track;
            size_t end = hf_track_find(track, 0, sum->to);
            for (size_t next = hf_track_find_reaching(track, sum->from); next < end; next++)
                HF_TRY(add_item(sum, kind, &track->items[next]));
        }
    }
    return NULL;
}

static int compare_rows(const void *left, const void *right)
{
    const hf_activity_row *first = left;
    const hf_activity_row *second = right;
    if (first->time != second->time)
        return first->time > second->time ? -1 : 1;
    return HF_COMPARE(hf_pair(first->task, first->name), hf_pair(second->task, second->name));
}

hf_error *hf_activity_compute(const hf_timeline *timeline, uint64_t from, uint64_t to, hf_activity *activity)
{
    static const hf_lane_kind kinds[] = {HF_LANE_RUNNING, HF_LANE_SLEEP, HF_LANE_PAUSE, HF_LANE_SPAN};
    for (size_t index = 0; index < HF_COUNT(kinds); index++) {
        adder sum = {.timeline = timeline, .from = from, .to = to, .activity = activity};
        hf_error *error = add_kind(&sum, kinds[index]);
        hf_map_deinit(&sum.row_by_name);
        HF_TRY(error);
    }
    activity->timeline = timeline;
    hf_vector_sort(&activity->rows, compare_rows);
    return NULL;
}

void hf_activity_deinit(hf_activity *activity)
{
    hf_vector_deinit(&activity->rows);
}
