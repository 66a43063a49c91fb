/* Gathers the bands of one heap census at a time, and delivers them as one event. */
#ifndef HF_FORMATS_CENSUS_H
#define HF_FORMATS_CENSUS_H

#include "model/source.h"

/* Zeroed but for the first two fields, it is ready. */
typedef struct {
    hf_source *source;
    const hf_sink *sink;

    /* The census that is being gathered. */
    bool is_open;
    uint64_t time;
    hf_vector(hf_band) bands;
    hf_u32_vector locations; /* of their stacks, one after another */

    uint64_t delivered_time;
    bool has_delivered_bands;
    uint64_t total_bytes;

    hf_strings labels;
    hf_u32_vector label_ends; /* by label, the end of its stack in `label_locations` */
    hf_u32_vector label_locations;
} hf_census_builder;

void hf_census_deinit(hf_census_builder *census);

/* Forgets the bands of a census that was begun and not delivered. */
void hf_census_begin(hf_census_builder *census, uint64_t time);

/* `locations` are outermost first. */
hf_error *hf_census_add_stack(hf_census_builder *census, const hf_location_id *locations, uint32_t depth,
                              uint64_t bytes) HF_MUST_USE;

/* For a label as GHC prints it. "(12)inner/outer" is a stack, and the number, which a rebuild changes, is dropped. */
hf_error *hf_census_add_label(hf_census_builder *census, hf_slice label, uint64_t bytes) HF_MUST_USE;

hf_error *hf_census_deliver(hf_census_builder *census) HF_MUST_USE;

#endif
