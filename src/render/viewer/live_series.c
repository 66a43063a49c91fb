#include "render/viewer/charts.h"

/* One field of every point, times `factor`. With `optional`, 0 is null, and so is a column of nothing else. */
static json_t *column_json(const hf_live_series *series, const uint64_t *first, double factor, bool optional)
{
    size_t offset = (size_t)((const char *)first - (const char *)series->items);
    json_t *values = json_array();
    bool any = !optional;
    for (size_t i = 0; i < series->count; i++) {
        uint64_t value;
        memcpy(&value, (const char *)&series->items[i] + offset, sizeof value);
        any |= value != 0;
        values = hf_json_append(values, value || !optional ? hf_json_rounded((double)value * factor) : json_null());
    }
    if (any || !values)
        return values;
    json_decref(values);
    return json_null();
}

json_t *hf_memory_chart_json(const hf_memory_chart *chart)
{
    const hf_store *store = chart->store;
    const hf_chart_layers *layers = chart->layers;
    const hf_live_series *series = chart->series;
    const hf_live_point *first = series->items;
    double bytes = hf_scale_of(store->profile, store->measure).per_sample;
    json_t *sites = json_array();
    for (size_t site = 0; site < layers->site_count; site++) {
        json_t *name = hf_json_name(hf_label_name(&layers->labels, layers->sites[site]));
        json_t *live = column_json(series, &first->by_site[site], bytes, false);
        sites = hf_json_append(sites, json_pack("{s:o, s:o}", "name", name, "live", live));
    }

    json_t *object =
        json_pack("{s:I, s:I, s:I}", "from_us", (json_int_t)first->time_us, "to_us",
                  (json_int_t)first[series->count - 1].time_us, "duration_us", (json_int_t)store->duration_us);
    object = hf_json_set(object, "times_us", column_json(series, &first->time_us, 1, false));
    object = hf_json_set(object, "live", column_json(series, &first->live, bytes, false));
    object = hf_json_set(object, "sites", sites);
    object = hf_json_set(object, "rest", column_json(series, &first->by_site[HF_CHART_SITES], bytes, false));
    object = hf_json_set(object, "filtered",
                         chart->has_selected ? column_json(series, &first->selected, bytes, false) : json_null());
    object = hf_json_set(object, "heap", column_json(series, &first->heap_bytes, 1, true));
    return hf_json_set(object, "resident", column_json(series, &first->resident_bytes, 1, true));
}
