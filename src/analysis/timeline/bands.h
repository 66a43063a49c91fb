/* A track for each row, and for each band of 8, 64, 512... rows, so that rows too thin to tell apart are summarised
 * without being visited. Zeroed bands are empty. */
#ifndef HF_ANALYSIS_TIMELINE_BANDS_H
#define HF_ANALYSIS_TIMELINE_BANDS_H

#include "analysis/timeline/track.h"

enum {
    HF_BAND_BITS = 3,
    HF_MAX_BAND_LEVELS = 10,
};

typedef struct {
    hf_vector(hf_track) levels[HF_MAX_BAND_LEVELS];
} hf_bands;

void hf_bands_deinit(hf_bands *bands);

/* How many levels a timeline of this height has. */
unsigned hf_band_levels(uint32_t rows);

/* The track of the band at `level` that holds `row`. */
const hf_track *hf_bands_track(const hf_bands *bands, unsigned level, uint32_t row);

/* Adds a line that starts after the others of its row have ended. Wider bands keep only when any line is there. */
hf_error *hf_bands_add_line(hf_bands *bands, unsigned levels, uint32_t row, hf_task_index task, uint64_t start,
                            uint64_t end) HF_MUST_USE;

/* Fills empty bands with moments, which it sorts. A mark's `name` is its row. */
hf_error *hf_bands_of_marks(hf_bands *bands, unsigned levels, hf_track *marks) HF_MUST_USE;

#endif
