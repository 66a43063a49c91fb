/* The few functions that a chart of live memory is stacked by. They are chosen over the whole run, so that they are the
 * same at every zoom. */
#ifndef HF_ANALYSIS_SERIES_CHART_LAYERS_H
#define HF_ANALYSIS_SERIES_CHART_LAYERS_H

#include "analysis/stacks/labels.h"
#include "analysis/stacks/store.h"

enum {
    HF_CHART_SITES = 8
};

typedef struct {
    hf_labels labels;
    hf_label sites[HF_CHART_SITES]; /* largest first */
    size_t site_count;
    uint8_t *by_block; /* an index into `sites`; HF_CHART_SITES for the rest */
} hf_chart_layers;

hf_error *hf_chart_layers_compute(const hf_store *store, hf_chart_layers *layers) HF_MUST_USE;
void hf_chart_layers_deinit(hf_chart_layers *layers);

#endif
