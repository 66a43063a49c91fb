#include "analysis/timeline/track.h"

enum {
    ITEMS_PER_SUM = 16,
    SHADES = 16,
};

size_t hf_track_find(const hf_track *track, size_t index, uint64_t time)
{
    size_t step = 1;
    while (step <= track->count - index && track->items[index + step - 1].start < time) {
        index += step;
        step *= 4;
    }

    size_t end = HF_MIN(index + step - 1, track->count);
    while (index < end) {
        size_t middle = index + (end - index) / 2;
        if (track->items[middle].start < time)
            index = middle + 1;
        else
            end = middle;
    }
    return index;
}

size_t hf_track_find_reaching(const hf_track *track, uint64_t time)
{
    size_t index = hf_track_find(track, 0, time);
    return index > 0 && track->items[index - 1].end > time ? index - 1 : index;
}

static uint64_t length_of(const hf_track_item *item)
{
    return item->end - item->start;
}

hf_error *hf_track_sum(const hf_track *track, hf_u64_vector *sums)
{
    HF_TRY(hf_vector_extend(sums, track->count / ITEMS_PER_SUM + 1));
    uint64_t sum = 0;
    for (size_t index = 0; index < track->count; index++) {
        sum += length_of(&track->items[index]);
        if ((index + 1) % ITEMS_PER_SUM == 0)
            sums->items[(index + 1) / ITEMS_PER_SUM] = sum;
    }
    return NULL;
}

static uint64_t sum_before(const hf_track *track, const hf_u64_vector *sums, size_t index)
{
    if (!sums)
        return 0;
    uint64_t sum = sums->items[index / ITEMS_PER_SUM];
    for (size_t next = index - index % ITEMS_PER_SUM; next < index; next++)
        sum += length_of(&track->items[next]);
    return sum;
}

/* One more than the last item of the piece that starts with item `first`. The previous piece's size is a good guess,
 * which spares the search most of its cache misses. */
static size_t end_of_piece(const hf_track *track, size_t first, hf_time_grid grid, size_t previous_count)
{
    uint64_t cell_end = hf_cell_end(grid, track->items[first].start);
    size_t guess = first + previous_count - previous_count / 16;
    bool is_short = guess < track->count && track->items[guess].start < cell_end;
    size_t end = hf_track_find(track, (is_short ? guess : first) + 1, cell_end);
    return end > first + 1 && length_of(&track->items[end - 1]) >= grid.cell ? end - 1 : end;
}

static uint64_t shade_of(const hf_piece *piece)
{
    return piece->covered / ((piece->end - piece->start) / SHADES + 1);
}

/* Neighbours that would be drawn alike are sent as one. */
static bool can_join(const hf_piece *left, const hf_piece *right, uint64_t cell)
{
    return left->count > 1 && right->count > 1 && right->start - left->end < cell && shade_of(left) == shade_of(right);
}

hf_error *hf_track_summarise(const hf_track *track, const hf_u64_vector *sums, hf_time_grid grid, size_t limit,
                             hf_pieces *pieces)
{
    size_t earlier_pieces = pieces->count;
    size_t first = hf_track_find_reaching(track, grid.from);
    uint64_t covered = sum_before(track, sums, first);
    hf_piece piece = {0};
    for (; first < track->count && track->items[first].start < grid.to && pieces->count <= limit;
         first += piece.count) {
        size_t end = end_of_piece(track, first, grid, piece.count);
        piece = (hf_piece){track->items[first].start, track->items[end - 1].end, sum_before(track, sums, end) - covered,
                           &track->items[first], end - first};
        covered += piece.covered;

        hf_piece *last = pieces->count > earlier_pieces ? &pieces->items[pieces->count - 1] : NULL;
        if (last && can_join(last, &piece, grid.cell)) {
            last->end = piece.end;
            last->covered += piece.covered;
            last->count += piece.count;
        } else {
            HF_TRY(hf_vector_push(pieces, piece));
        }
    }
    return NULL;
}
