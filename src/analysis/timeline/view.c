#include "analysis/timeline/view.h"

enum {
    /* An arrow that is longer than this many screens has faded away. */
    SCREENS_AHEAD = 6,
    ARROWS_AHEAD = 2000,
};

void hf_view_deinit(hf_view *view)
{
    hf_vector_deinit(&view->rows);
    hf_vector_deinit(&view->lanes);
    hf_vector_deinit(&view->pieces);
    hf_vector_deinit(&view->arrows.shown);
    hf_vector_deinit(&view->notes.shown);
    hf_vector_deinit(&view->steps);
    hf_vector_deinit(&view->step_ends);
    *view = (hf_view){0};
}

static hf_error *add_strip(hf_view *view, hf_strips *strips, hf_strip strip, const hf_track *track,
                           const hf_u64_vector *sums)
{
    strip.first_piece = view->pieces.count;
    HF_TRY(hf_track_summarise(track, sums, view->grid, HF_MAX_VIEW_ITEMS, &view->pieces));
    strip.piece_count = view->pieces.count - strip.first_piece;
    return strip.piece_count ? hf_vector_push(strips, strip) : NULL;
}

/* The widest band that starts at `row` and ends by `end`. */
static unsigned widest_level(const hf_timeline *timeline, uint64_t row, uint64_t end)
{
    unsigned level = 0;
    for (; level + 1 < timeline->levels; level++) {
        uint64_t wider = UINT64_C(1) << (HF_BAND_BITS * (level + 1));
        if (row % wider || row + wider > end)
            break;
    }
    return level;
}

static hf_error *add_rows(const hf_timeline *timeline, const hf_view_query *query, hf_view *view)
{
    const hf_bands *bands[HF_STRIP_KIND_COUNT] = {&timeline->rows, &timeline->failures, &timeline->unresolved,
                                                  query->matches ? &query->matches->marks : NULL};
    uint64_t first = HF_MIN(query->first_row, timeline->row_count);
    uint64_t end = first + HF_MIN(query->row_count, (size_t)HF_MAX_VIEW_ROWS);
    for (uint64_t row = 0; row < timeline->row_count;) {
        unsigned level = widest_level(timeline, row, row < end ? first : UINT64_MAX);
        for (unsigned kind = 0; kind < HF_STRIP_KIND_COUNT && bands[kind]; kind++) {
            const hf_track *track = hf_bands_track(bands[kind], level, (uint32_t)row);
            HF_TRY(add_strip(view, &view->rows, (hf_strip){kind, (uint32_t)row, level}, track, NULL));
        }
        row += UINT64_C(1) << (HF_BAND_BITS * level);
    }
    return NULL;
}

static hf_error *add_lane(const hf_timeline *timeline, uint32_t index, hf_view *view)
{
    const hf_lane_history *lane = &timeline->lanes.items[index];
    for (unsigned kind = 0; kind < HF_LANE_KIND_COUNT; kind++) {
        for (uint32_t depth = 0; depth < lane->tracks[kind].count; depth++) {
            const hf_lane_track *summed = &lane->tracks[kind].items[depth];
            HF_TRY(add_strip(view, &view->lanes, (hf_strip){kind, index, depth}, &summed->track, &summed->sums));
        }
    }
    return NULL;
}

static hf_error *add_points(const hf_track *track, hf_time_grid grid, size_t per_cell, hf_view_points *points)
{
    size_t first = hf_track_find(track, 0, grid.from);
    while (first < track->count && track->items[first].start < grid.to && points->shown.count <= HF_MAX_VIEW_ITEMS) {
        size_t end = hf_track_find(track, first + 1, hf_cell_end(grid, track->items[first].start));
        if (end - first > per_cell)
            points->hidden += end - first;
        for (size_t index = first; end - first <= per_cell && index < end; index++)
            HF_TRY(hf_vector_push(&points->shown, (uint32_t)index));
        first = end;
    }
    return NULL;
}

/* Only where the range's own arrows are all drawn: these would otherwise stand out for no reason. */
static hf_error *add_leaving_arrows(const hf_timeline *timeline, hf_view *view)
{
    const hf_track *arrows = &timeline->arrows;
    hf_time_grid grid = view->grid;
    size_t first = hf_track_find(arrows, 0, grid.to);
    for (size_t index = first; !view->arrows.hidden && index < HF_MIN(arrows->count, first + ARROWS_AHEAD); index++) {
        if ((arrows->items[index].start - grid.to) / SCREENS_AHEAD > grid.to - grid.from)
            break;
        if (hf_arrow_departure(timeline, &arrows->items[index]) < grid.to)
            HF_TRY(hf_vector_push(&view->arrows.shown, (uint32_t)index));
    }
    return NULL;
}

static hf_error *fill(const hf_timeline *timeline, const hf_view_query *query, hf_view *view)
{
    HF_TRY(add_rows(timeline, query, view));
    for (size_t lane = query->first_lane; lane < timeline->lanes.count && lane - query->first_lane < HF_MAX_VIEW_LANES;
         lane++)
        HF_TRY(add_lane(timeline, (uint32_t)lane, view));
    for (size_t index = 0; index < query->counters.count; index++) {
        const hf_counter *counter = &timeline->counters.items[query->counters.items[index]];
        HF_TRY(hf_counter_summarise(counter, view->grid, HF_MAX_VIEW_ITEMS, &view->steps));
        HF_TRY(hf_vector_push(&view->step_ends, (uint32_t)view->steps.count));
    }
    HF_TRY(add_points(&timeline->notes, view->grid, HF_MAX_NOTES_PER_CELL, &view->notes));
    HF_TRY(add_points(&timeline->arrows, view->grid, HF_MAX_ARROWS_PER_CELL, &view->arrows));
    return add_leaving_arrows(timeline, view);
}

hf_error *hf_view_compute(const hf_timeline *timeline, const hf_view_query *query, hf_view *view)
{
    for (size_t cells = HF_MAX(query->cells, 1); cells > 0; cells /= 2) {
        hf_view_deinit(view);
        view->grid = (hf_time_grid){query->from, query->to + 1, (query->to - query->from) / cells + 1};
        HF_TRY(fill(timeline, query, view));
        size_t items = view->pieces.count + view->steps.count + view->arrows.shown.count + view->notes.shown.count;
        if (items <= HF_MAX_VIEW_ITEMS)
            return NULL;
    }
    return hf_error_create(HF_ERROR_LIMIT, "the view has over %d items at any width", HF_MAX_VIEW_ITEMS);
}
