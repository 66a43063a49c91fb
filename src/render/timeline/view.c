/* A view has thousands of items, so each is a list of numbers, and their texts are in one table. */
#include "render/timeline/answers.h"

typedef struct {
    const hf_timeline *timeline;
    const hf_view_query *query;
    const hf_view *view;
    json_t *names; /* NULL once memory has run out */
    hf_map number_by_name;
} writer;

typedef enum {
    ROLE_TASK,
    ROLE_LABELLED,
    ROLE_OBJECT,
    ROLE_SPAN,
} line_role;

static json_t *numbers_json(const int64_t *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        list = hf_json_append(list, json_integer(numbers[index]));
    return list;
}

#define NUMBERS(...) numbers_json((const int64_t[]){__VA_ARGS__}, HF_COUNT(((const int64_t[]){__VA_ARGS__})))

/* The place in the table of a task's name, or of `text` if there is no task. */
static int64_t enter_name(writer *write, hf_task_index task, hf_string_id text)
{
    const hf_timeline *timeline = write->timeline;
    bool is_text = task == HF_NO_TASK_INDEX;
    uint64_t key = is_text ? hf_pair(text, UINT32_MAX) : hf_task_name_key(hf_timeline_task(timeline, task));
    uint64_t *number = hf_map_slot(&write->number_by_name, key);
    if (!number) {
        write->names = hf_json_append(write->names, NULL);
        return 0;
    }
    if (*number == 0) {
        json_t *name = is_text ? hf_json_name(hf_code_name(&timeline->source->profile.code, text))
                               : hf_task_name_json(timeline, task);
        write->names = hf_json_append(write->names, name);
        *number = write->number_by_name.count;
    }
    return (int64_t)*number - 1;
}

static int64_t row_of(const writer *write, hf_task_index task)
{
    return task == HF_NO_TASK_INDEX ? -1 : (int64_t)write->timeline->lines.items[task].row;
}

static line_role role_of(const hf_task *task, const hf_line *line)
{
    if (task->is_object)
        return line->is_span ? ROLE_SPAN : ROLE_OBJECT;
    return task->label ? ROLE_LABELLED : ROLE_TASK;
}

static json_t *line_json(writer *write, const hf_track_item *item)
{
    const hf_task *task = hf_timeline_task(write->timeline, item->task);
    const hf_line *line = &write->timeline->lines.items[item->task];
    int64_t name = enter_name(write, item->task, 0);
    int64_t state = line->is_unresolved ? HF_TASK_MERGED + 1 : task->state;
    int64_t parent_row = line->starts_late ? -1 : row_of(write, task->parent);
    int64_t merged_row = task->state == HF_TASK_MERGED ? row_of(write, task->ended_by) : -1;
    bool matches = write->query->matches && write->query->matches->has.items[item->task];
    return NUMBERS((int64_t)item->start, (int64_t)item->end, name, item->task, state, role_of(task, line), parent_row,
                   merged_row, matches);
}

static json_t *lane_item_json(writer *write, const hf_track_item *item)
{
    int64_t name = enter_name(write, item->task, item->name);
    if (item->task == HF_NO_TASK_INDEX)
        return NUMBERS((int64_t)item->start, (int64_t)item->end, name);
    return NUMBERS((int64_t)item->start, (int64_t)item->end, name, item->task, row_of(write, item->task),
                   (int64_t)hf_timeline_task(write->timeline, item->task)->end);
}

/* Takes over `object`. Without `item_json`, a piece of one item is a group too. */
static json_t *set_pieces(writer *write, json_t *object, const hf_strip *strip,
                          json_t *(*item_json)(writer *write, const hf_track_item *item))
{
    json_t *items = json_array();
    json_t *groups = json_array();
    for (size_t index = 0; index < strip->piece_count; index++) {
        const hf_piece *piece = &write->view->pieces.items[strip->first_piece + index];
        if (piece->count == 1 && item_json)
            items = hf_json_append(items, item_json(write, piece->first));
        else
            groups = hf_json_append(groups, NUMBERS((int64_t)piece->start, (int64_t)piece->end, (int64_t)piece->count,
                                                    (int64_t)piece->covered));
    }
    return hf_json_set(hf_json_set(object, "items", items), "groups", groups);
}

static json_t *rows_json(writer *write)
{
    static const char *const kinds[HF_STRIP_KIND_COUNT] = {"lines", "failed", "unresolved", "matched"};
    json_t *list = json_array();
    for (size_t index = 0; index < write->view->rows.count; index++) {
        const hf_strip *strip = &write->view->rows.items[index];
        uint32_t rows = HF_MIN(1U << (HF_BAND_BITS * strip->level), write->timeline->row_count - strip->place);
        bool has_lines = strip->kind == HF_STRIP_LINES && strip->level == 0;
        const char *kind = strip->kind == HF_STRIP_LINES && !has_lines ? "band" : kinds[strip->kind];
        json_t *object =
            json_pack("{s:s, s:I, s:I}", "kind", kind, "row", (json_int_t)strip->place, "rows", (json_int_t)rows);
        list = hf_json_append(list, set_pieces(write, object, strip, has_lines ? line_json : NULL));
    }
    return list;
}

static json_t *lanes_json(writer *write)
{
    json_t *list = json_array();
    for (size_t index = 0; index < write->view->lanes.count; index++) {
        const hf_strip *strip = &write->view->lanes.items[index];
        json_t *object = json_pack("{s:s, s:I, s:I}", "kind", hf_lane_kind_names[strip->kind], "lane",
                                   (json_int_t)strip->place, "depth", (json_int_t)strip->level);
        list = hf_json_append(list, set_pieces(write, object, strip, lane_item_json));
    }
    return list;
}

/* 0 resolves, 1 reads, 2 passes on a failure, 3 signals. */
static int64_t arrow_kind(const hf_timeline *timeline, const hf_track_item *arrow)
{
    uint8_t state = hf_timeline_task(timeline, arrow->arrow.source)->state;
    if (arrow->name == HF_TIMELINE_READ)
        return state == HF_TASK_FAILED || state == HF_TASK_CANCELLED ? 2 : 1;
    if (arrow->name == HF_TIMELINE_SIGNAL)
        return 3;
    return arrow->name == HF_TIMELINE_RESOLVE ? 0 : 2;
}

static json_t *arrows_json(const writer *write)
{
    const hf_timeline *timeline = write->timeline;
    json_t *list = json_array();
    for (size_t index = 0; index < write->view->arrows.shown.count; index++) {
        const hf_track_item *arrow = &timeline->arrows.items[write->view->arrows.shown.items[index]];
        list = hf_json_append(list, NUMBERS((int64_t)hf_arrow_departure(timeline, arrow), (int64_t)arrow->start,
                                            row_of(write, arrow->arrow.source), row_of(write, arrow->task),
                                            arrow_kind(timeline, arrow)));
    }
    return list;
}

static json_t *notes_json(writer *write)
{
    json_t *list = json_array();
    for (size_t index = 0; index < write->view->notes.shown.count; index++) {
        const hf_track_item *note = &write->timeline->notes.items[write->view->notes.shown.items[index]];
        int64_t name = enter_name(write, HF_NO_TASK_INDEX, note->name);
        list = hf_json_append(list, NUMBERS((int64_t)note->start, row_of(write, note->task), name, note->task));
    }
    return list;
}

static json_t *counters_json(const writer *write)
{
    const hf_view *view = write->view;
    json_t *list = json_array();
    size_t next = 0;
    for (size_t index = 0; index < view->step_ends.count; index++) {
        json_t *steps = json_array();
        for (; next < view->step_ends.items[index]; next++) {
            const hf_counter_step *step = &view->steps.items[next];
            steps = hf_json_append(steps, json_pack("[I, f, f, f]", (json_int_t)step->time, step->last,
                                                    step->extremes.least, step->extremes.greatest));
        }
        json_int_t id = write->query->counters.items[index];
        list = hf_json_append(list, json_pack("{s:I, s:o}", "id", id, "steps", steps));
    }
    return list;
}

json_t *hf_timeline_screen_json(const hf_timeline_screen *screen)
{
    const hf_view_query *query = &screen->query;
    const hf_view *view = &screen->view;
    writer write = {screen->timeline, query, view, json_array()};
    json_t *object = json_pack("{s:I, s:I, s:I, s:I, s:I}", "from_ns", (json_int_t)query->from, "to_ns",
                               (json_int_t)query->to, "cell_ns", (json_int_t)view->grid.cell, "hidden_arrows",
                               (json_int_t)view->arrows.hidden, "hidden_notes", (json_int_t)view->notes.hidden);
    object = hf_json_set(object, "rows", rows_json(&write));
    object = hf_json_set(object, "lanes", lanes_json(&write));
    object = hf_json_set(object, "arrows", arrows_json(&write));
    object = hf_json_set(object, "notes", notes_json(&write));
    object = hf_json_set(object, "counters", counters_json(&write));
    hf_map_deinit(&write.number_by_name);
    return hf_json_set(object, "names", write.names);
}
