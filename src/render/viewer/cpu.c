#include "render/viewer/charts.h"

#include "render/viewer/frames.h"

static json_t *range_json(const hf_store *store, hf_time_range range)
{
    return json_pack("{s:I, s:I, s:I, s:I}", "from_us", (json_int_t)range.from_us, "to_us", (json_int_t)range.to_us,
                     "duration_us", (json_int_t)hf_microsecond_of(store->totals.cpu.duration), "ns_per_sample",
                     (json_int_t)store->profile->cpu_period_ns);
}

static json_t *thread_json(const hf_profile *profile, uint32_t index)
{
    hf_thread thread = *hf_profile_thread(profile, index);
    uint64_t pid = hf_profile_process(profile, thread.process)->pid;
    return json_pack("{s:I, s:I, s:o}", "id", (json_int_t)thread.id, "pid", (json_int_t)pid, "name",
                     hf_json_name(hf_code_name(&profile->code, thread.name)));
}

static json_t *counts_json(const uint64_t *counts, uint64_t slices)
{
    json_t *array = json_array();
    for (size_t slice = 0; slice < slices; slice++)
        array = hf_json_append(array, json_integer((json_int_t)counts[slice]));
    return array;
}

static json_t *with_track(json_t *object, const hf_thread_load *load, const hf_thread_track *track)
{
    object = hf_json_set(object, "total_samples", json_integer((json_int_t)track->total_samples));
    object = hf_json_set(object, "samples", counts_json(track->samples, load->range.slices));
    return hf_json_set(object, "filtered",
                       load->has_selected ? counts_json(track->selected, load->range.slices) : json_null());
}

json_t *hf_thread_load_json(const hf_thread_load *load)
{
    const hf_store *store = load->store;
    json_t *edges = json_array();
    for (uint64_t slice = 0; slice <= load->range.slices; slice++)
        edges = hf_json_append(edges, json_integer((json_int_t)hf_time_range_edge(load->range, slice)));

    json_t *threads = json_array();
    for (size_t i = 0; i < load->rows.count; i++)
        threads = hf_json_append(
            threads, with_track(thread_json(store->profile, load->rows.items[i].thread), load, &load->rows.items[i]));
    json_t *rest = json_null();
    if (load->rest_rows > 0)
        rest = with_track(json_pack("{s:I}", "count", (json_int_t)load->rest_rows), load, &load->rest);

    json_t *object = hf_json_set(range_json(store, load->range), "edges_us", edges);
    return hf_json_set(hf_json_set(object, "threads", threads), "rest", rest);
}

json_t *hf_flame_chart_json(const hf_flame_chart *chart)
{
    const hf_store *store = chart->store;
    hf_frame_list frames = hf_frame_list_start();
    json_t *boxes = json_array();
    for (size_t i = 0; i < chart->boxes.count; i++) {
        const hf_chart_box *box = &chart->boxes.items[i];
        json_t *frame = hf_frame_list_index(&frames, hf_label_name(&chart->labels, box->label),
                                            hf_place_of(&store->profile->code, box->frame));
        boxes =
            hf_json_append(boxes, json_pack("{s:o, s:I, s:I, s:I, s:I}", "frame", frame, "depth",
                                            (json_int_t)box->depth, "from_us", (json_int_t)(box->from / 1000), "to_us",
                                            (json_int_t)(box->to / 1000), "samples", (json_int_t)box->samples));
    }

    json_t *object = range_json(store, chart->range);
    object =
        hf_json_set(object, "thread", chart->has_thread ? thread_json(store->profile, chart->thread) : json_null());
    object = hf_json_set(object, "least_us", json_integer((json_int_t)(chart->least_length / 1000)));
    object = hf_json_set(object, "bridged_us", json_integer((json_int_t)(chart->bridged_length / 1000)));
    object = hf_json_set(object, "skipped_samples", json_integer((json_int_t)chart->skipped_samples));
    return hf_json_set(hf_json_set(object, "frames", hf_frame_list_finish(&frames)), "boxes", boxes);
}
