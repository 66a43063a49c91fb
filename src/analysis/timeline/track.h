/* A track is a list of things in time order that do not overlap: the lines of a row, a lane's pauses, all arrows.
 *
 * It is summarised by cutting time into cells of a few pixels and jumping from one cell's first item to the next
 * cell's, so the cost follows the number of cells and not that of the items. A zeroed track is empty. */
#ifndef HF_ANALYSIS_TIMELINE_TRACK_H
#define HF_ANALYSIS_TIMELINE_TRACK_H

#include "analysis/timeline/tasks.h"

typedef struct {
    uint64_t start;
    union {
        uint64_t end;
        double value; /* of a counter */
        struct {
            hf_task_index source;
            uint32_t earlier_cause; /* the arrow that woke `task` before, from 1 */
        } arrow;
    };
    hf_task_index task;
    uint32_t name; /* an hf_string_id; of an arrow, its hf_timeline_kind */
} hf_track_item;

typedef struct {
    hf_track_item *items;
    size_t count;
    size_t capacity;
} hf_track;

/* Writes the fields where they go. For items that come by the million, building one and copying it takes longer. */
static inline hf_error *hf_track_add(hf_track *track, uint64_t start, uint64_t end, hf_task_index task, uint32_t name)
{
    HF_TRY(hf_vector_reserve(track, track->count + 1));
    hf_track_item *item = &track->items[track->count++];
    item->start = start;
    item->end = end;
    item->task = task;
    item->name = name;
    return NULL;
}

/* The times from `from` up to but not including `to`, in cells that start at multiples of `cell`. */
typedef struct {
    uint64_t from;
    uint64_t to;
    uint64_t cell;
} hf_time_grid;

static inline uint64_t hf_cell_end(hf_time_grid grid, uint64_t time)
{
    return HF_MIN(time - time % grid.cell + grid.cell, grid.to);
}

/* One item, or several short ones that stand side by side. */
typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t covered; /* the sum of their lengths, if the track has sums */
    const hf_track_item *first;
    size_t count;
} hf_piece;

typedef hf_vector(hf_piece) hf_pieces;

/* The first item from `index` on that starts at `time` or later; `count` if there is none. */
size_t hf_track_find(const hf_track *track, size_t index, uint64_t time);

/* The first item that reaches past `time`, or starts at it. */
size_t hf_track_find_reaching(const hf_track *track, uint64_t time);

/* Fills in running sums of the items' lengths. */
hf_error *hf_track_sum(const hf_track *track, hf_u64_vector *sums) HF_MUST_USE;

/* Appends pieces that hold each item in the grid exactly once, but stops when `pieces` has over `limit`. An item is a
 * piece of its own if it is as long as a cell or alone in one. `sums` may be NULL. */
hf_error *hf_track_summarise(const hf_track *track, const hf_u64_vector *sums, hf_time_grid grid, size_t limit,
                             hf_pieces *pieces) HF_MUST_USE;

#endif
