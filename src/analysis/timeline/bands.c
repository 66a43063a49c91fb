#include "analysis/timeline/bands.h"

void hf_bands_deinit(hf_bands *bands)
{
    for (unsigned level = 0; level < HF_MAX_BAND_LEVELS; level++) {
        for (size_t band = 0; band < bands->levels[level].count; band++)
            hf_vector_deinit(&bands->levels[level].items[band]);
        hf_vector_deinit(&bands->levels[level]);
    }
}

unsigned hf_band_levels(uint32_t rows)
{
    unsigned levels = 1;
    while (levels < HF_MAX_BAND_LEVELS && rows >> (HF_BAND_BITS * levels) > 1)
        levels++;
    return levels;
}

const hf_track *hf_bands_track(const hf_bands *bands, unsigned level, uint32_t row)
{
    static const hf_track empty = {0};
    size_t band = row >> (HF_BAND_BITS * level);
    return band < bands->levels[level].count ? &bands->levels[level].items[band] : &empty;
}

static inline hf_error *reach_track(hf_bands *bands, unsigned level, uint32_t row, hf_track **track_out)
{
    size_t band = row >> (HF_BAND_BITS * level);
    HF_TRY(hf_vector_extend(&bands->levels[level], band + 1));
    *track_out = &bands->levels[level].items[band];
    return NULL;
}

static hf_error *unite(hf_track *track, uint64_t start, uint64_t end)
{
    for (; track->count > 0 && track->items[track->count - 1].end >= start; track->count--) {
        start = HF_MIN(start, track->items[track->count - 1].start);
        end = HF_MAX(end, track->items[track->count - 1].end);
    }
    return hf_track_add(track, start, end, HF_NO_TASK_INDEX, 0);
}

hf_error *hf_bands_add_line(hf_bands *bands, unsigned levels, uint32_t row, hf_task_index task, uint64_t start,
                            uint64_t end)
{
    for (unsigned level = 0; level < levels; level++) {
        hf_track *track;
        HF_TRY(reach_track(bands, level, row, &track));
        HF_TRY(level == 0 ? hf_track_add(track, start, end, task, 0) : unite(track, start, end));
    }
    return NULL;
}

static int compare_starts(const void *left, const void *right)
{
    const hf_track_item *first = left;
    const hf_track_item *second = right;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return HF_COMPARE(first->task, second->task);
}

hf_error *hf_bands_of_marks(hf_bands *bands, unsigned levels, hf_track *marks)
{
    hf_vector_sort(marks, compare_starts);
    for (size_t index = 0; index < marks->count; index++) {
        for (unsigned level = 0; level < levels; level++) {
            hf_track *track;
            HF_TRY(reach_track(bands, level, marks->items[index].name, &track));
            HF_TRY(hf_vector_push(track, marks->items[index]));
        }
    }
    return NULL;
}
