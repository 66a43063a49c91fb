#include <math.h>

#include "render/figures.h"
#include "render/live/watch.h"

static json_t *known(bool is_known, double value)
{
    return is_known ? hf_json_rounded(value) : json_null();
}

static json_t *level_json(const hf_watch_view *view, hf_vital vital)
{
    hf_level_point point = hf_watch_level(view, vital);
    return known(point.is_known, (double)point.bytes);
}

static json_t *microseconds(uint64_t nanoseconds)
{
    return json_integer((json_int_t)(nanoseconds / 1000));
}

static json_t *growth_json(const hf_vital_trends *trends)
{
    if (trends->growth_span == 0)
        return json_null();
    json_t *sites = json_array();
    for (const hf_growing_site *site = trends->sites; site < trends->sites + trends->site_count; site++) {
        json_t *row =
            json_pack("{s:b,s:o,s:o,s:o,s:o}", "native", site->is_of_c, "bytes", hf_json_rounded(site->bytes),
                      "delta_bytes", hf_json_rounded(site->growth), "error_bytes", hf_json_rounded(site->error),
                      "bytes_per_second", hf_json_rounded(site->bytes_per_second));
        sites = hf_json_append(sites, hf_json_set_place(row, site->place));
    }
    return json_pack("{s:o,s:o}", "duration_us", microseconds(trends->growth_span), "sites", sites);
}

static json_t *snapshot_json(const hf_watched_owners *owners)
{
    if (!owners->snapshot)
        return json_null();
    bool is_compared = owners->earlier_time != 0;
    json_t *rows = json_array();
    for (const hf_watched_owner *owner = owners->rows.items; owner < owners->rows.items + owners->rows.count; owner++)
        rows =
            hf_json_append(rows, json_pack("{s:o,s:o,s:o,s:o,s:o,s:o}", "name", hf_json_name(owner->name), "kind",
                                           hf_json_name(owner->kind), "location",
                                           owner->location ? hf_json_name(owner->location) : json_null(), "what",
                                           hf_json_name(owner->what), "bytes", hf_json_rounded((double)owner->bytes),
                                           "delta_bytes", known(is_compared && !isnan(owner->change), owner->change)));
    return json_pack("{s:o,s:I,s:o,s:o,s:o,s:o,s:o}", "name", hf_json_name(owners->snapshot), "pid",
                     (json_int_t)owners->pid, "unix_us", microseconds(owners->time), "earlier_unix_us",
                     is_compared ? microseconds(owners->earlier_time) : json_null(), "bytes",
                     hf_json_rounded((double)owners->bytes), "delta_bytes", known(is_compared, owners->change),
                     "owners", rows);
}

json_t *hf_watch_json(const hf_watch_view *view)
{
    const hf_vital_trends *trends = &view->trends;
    json_t *object = json_pack("{s:o,s:o,s:I,s:I,s:b,s:b,s:o}", "file", hf_json_name(view->path), "program",
                               hf_json_name(view->program), "pid", (json_int_t)view->pid, "processes",
                               (json_int_t)view->running_count, "running", view->is_running, "sampling",
                               trends->is_sampling, "unix_us", microseconds(view->vitals->clock));
    object = hf_json_set(object, "has_stood_by", json_boolean(trends->has_stood_by));
    object = hf_json_set(object, "resident_bytes", level_json(view, HF_VITAL_RESIDENT));
    object = hf_json_set(object, "live_bytes", level_json(view, HF_VITAL_LIVE));
    object = hf_json_set(object, "live_error_bytes",
                         known(hf_watch_level(view, HF_VITAL_LIVE).is_known, trends->live_error));
    object = hf_json_set(object, "c_bytes", level_json(view, HF_VITAL_OF_C));
    object = hf_json_set(object, "allocated_bytes_per_second",
                         known(trends->allocated_per_second >= 0, trends->allocated_per_second));
    object = hf_json_set(object, "gc_percent", trends->gc_percent >= 0 ? json_real(trends->gc_percent) : json_null());
    object = hf_json_set(object, "growth", growth_json(trends));
    return hf_json_set(object, "snapshot", snapshot_json(view->owners));
}
