#include "analysis/series/chart_layers.h"

#include "analysis/series/stack_sites.h"

typedef struct {
    double area; /* under its curve */
    uint64_t live;
    uint64_t highest;
    uint8_t layer;
} site_weight;

typedef struct {
    const hf_store *store;
    hf_stack_sites sites;
    hf_label *site_of_block;
    site_weight *weights; /* by label */
} chooser;

static void weigh_sites(chooser *state)
{
    const hf_store *store = state->store;
    const uint32_t *ended = store->ended.items;
    for (size_t block = 0, next = 0; block < store->count; block++) {
        for (; next < store->ended.count && store->end_order[ended[next]] <= block + 1; next++)
            state->weights[state->site_of_block[ended[next]]].live -= store->samples[ended[next]];

        state->site_of_block[block] = hf_block_site(&state->sites, store, block);
        site_weight *weight = &state->weights[state->site_of_block[block]];
        weight->live += store->samples[block];
        weight->highest = HF_MAX(weight->highest, weight->live);
        uint64_t end = HF_MIN(store->end_time[block], store->duration_us * 1000);
        weight->area += (double)store->samples[block] * (double)(end - store->start_time[block]);
    }
}

/* A site's highest level gives every hump of the chart a name, and its mean level favours what lasts. */
static void choose_sites(chooser *state, hf_chart_layers *layers)
{
    double duration = 1e3 * (double)(state->store->duration_us + 1);
    size_t label_count = hf_labels_count(&state->sites.labels);
    for (size_t label = 0; label < label_count; label++)
        state->weights[label].layer = HF_CHART_SITES;

    for (; layers->site_count < HF_CHART_SITES; layers->site_count++) {
        double best_score = 0;
        for (size_t label = 0; label < label_count; label++) {
            const site_weight *weight = &state->weights[label];
            double score = (double)weight->highest + weight->area / duration;
            if (weight->layer == HF_CHART_SITES && score > best_score) {
                best_score = score;
                layers->sites[layers->site_count] = (hf_label)label;
            }
        }
        if (best_score == 0)
            return;
        state->weights[layers->sites[layers->site_count]].layer = (uint8_t)layers->site_count;
    }
}

static hf_error *assign_layers(chooser *state, hf_chart_layers *layers)
{
    const hf_store *store = state->store;
    HF_TRY(hf_stack_sites_compute(store, NULL, HF_BY_FUNCTION, &state->sites));
    state->weights = hf_array_new(site_weight, hf_labels_count(&state->sites.labels));
    state->site_of_block = hf_array_new(hf_label, store->count);
    layers->by_block = hf_array_new(uint8_t, store->count);
    if (!state->weights || !state->site_of_block || !layers->by_block)
        return &hf_out_of_memory;

    weigh_sites(state);
    choose_sites(state, layers);
    for (size_t block = 0; block < store->count; block++)
        layers->by_block[block] = state->weights[state->site_of_block[block]].layer;
    return NULL;
}

hf_error *hf_chart_layers_compute(const hf_store *store, hf_chart_layers *layers)
{
    chooser state = {store};
    hf_error *error = assign_layers(&state, layers);
    layers->labels = state.sites.labels;
    hf_free(state.sites.by_stack);
    hf_free(state.site_of_block);
    hf_free(state.weights);
    return error;
}

void hf_chart_layers_deinit(hf_chart_layers *layers)
{
    hf_labels_deinit(&layers->labels);
    hf_free(layers->by_block);
}
