/* What one screen shows of a timeline. Its size and its cost follow the screen and not the number of events.
 *
 * Every row is in it: those asked for one by one, the others in bands that widen with their distance. What is too
 * dense to draw is grouped (track.h) or counted. */
#ifndef HF_ANALYSIS_TIMELINE_VIEW_H
#define HF_ANALYSIS_TIMELINE_VIEW_H

#include "analysis/timeline/search.h"

enum {
    HF_MAX_VIEW_ROWS = 512,
    HF_DEFAULT_VIEW_COUNTERS = 4,
    HF_MAX_VIEW_LANES = 64,
    HF_MAX_VIEW_ITEMS = 30000,
    HF_MAX_ARROWS_PER_CELL = 6,
    HF_MAX_NOTES_PER_CELL = 2,
};

typedef struct {
    uint64_t from;
    uint64_t to;  /* included */
    size_t cells; /* halved until the view has at most HF_MAX_VIEW_ITEMS */
    size_t first_row;
    size_t row_count;
    size_t first_lane;
    hf_u32_vector counters;
    const hf_task_matches *matches; /* may be NULL */
} hf_view_query;

typedef enum {
    HF_STRIP_LINES,
    HF_STRIP_FAILED,
    HF_STRIP_UNRESOLVED,
    HF_STRIP_MATCHED,
    HF_STRIP_KIND_COUNT,
} hf_strip_kind;

/* The pieces of one track; a track without any has no strip. */
typedef struct {
    unsigned kind;  /* an hf_strip_kind for rows, an hf_lane_kind for a lane */
    uint32_t place; /* the first row, or the lane */
    uint32_t level; /* of a band of rows; in a lane, the depth */
    size_t first_piece;
    size_t piece_count;
} hf_strip;

typedef hf_vector(hf_strip) hf_strips;

typedef struct {
    hf_u32_vector shown; /* indexes into the timeline's track */
    uint64_t hidden;     /* in cells that have too many */
} hf_view_points;

typedef struct {
    hf_time_grid grid;
    hf_strips rows;
    hf_strips lanes;
    hf_pieces pieces;
    hf_view_points arrows; /* also some that leave in the range and arrive after it */
    hf_view_points notes;
    hf_counter_steps steps;
    hf_u32_vector step_ends; /* for each counter of the query */
} hf_view;

/* The view borrows the timeline and the matches. */
hf_error *hf_view_compute(const hf_timeline *timeline, const hf_view_query *query, hf_view *view) HF_MUST_USE;
void hf_view_deinit(hf_view *view);

#endif
