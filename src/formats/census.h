/* Heap censuses, which say how many bytes each band of the heap has at a time, as allocation events.
 *
 * Each band is one block of as many samples as it has bytes, allocated at its census and collected just before the next
 * one. So what is live at any moment is exactly the latest census, and the analyses of live memory need nothing else.
 */
#ifndef HF_FORMATS_CENSUS_H
#define HF_FORMATS_CENSUS_H

#include "model/source.h"

typedef struct {
    uint64_t bytes;
    size_t first_location;
    uint32_t depth;
} hf_band;

/* Zeroed but for the first two fields, it is ready. */
typedef struct {
    hf_source *source;
    const hf_sink *sink;

    /* The census that is being gathered. */
    bool is_open;
    uint64_t time;
    hf_vector(hf_band) bands;
    hf_u32_vector locations;

    uint64_t delivered_time;
    uint64_t first_live_id;
    uint64_t next_id;
    uint64_t total_bytes;

    hf_strings labels;
    hf_u32_vector label_ends; /* by label, the end of its stack in `label_locations` */
    hf_u32_vector label_locations;
} hf_census;

void hf_census_deinit(hf_census *census);

/* Says in a profile that it has censuses. */
void hf_census_declare(hf_profile *profile);

/* Forgets the bands of a census that was begun and not delivered. */
void hf_census_begin(hf_census *census, uint64_t time);

/* `locations` are outermost first. */
hf_error *hf_census_add_stack(hf_census *census, const hf_location_id *locations, uint32_t depth,
                              uint64_t bytes) HF_MUST_USE;

/* For a label as GHC prints it. "(12)inner/outer" is a stack, and the number, which a rebuild changes, is dropped. */
hf_error *hf_census_add_label(hf_census *census, hf_slice label, uint64_t bytes) HF_MUST_USE;

hf_error *hf_census_deliver(hf_census *census) HF_MUST_USE;

#endif
