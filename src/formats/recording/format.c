/* holdfast's own recordings. */
#include "formats/format.h"

#include "formats/recording/allocation_reader.h"
#include "formats/recording/cpu_reader.h"
#include "formats/recording/fingerprint.h"
#include "formats/recording/names_reader.h"
#include "formats/recording/rounds.h"
#include "formats/recording/snapshot_reader.h"
#include "formats/recording/timeline_reader.h"

static bool recognise(hf_cursor start)
{
    return hf_recording_has_header(start) || hf_cursor_u32(&start) == HF_CHUNK_MAGIC;
}

typedef struct {
    hf_allocation_place allocations;
    hf_timeline_place timeline;
    hf_stream_place cpu;
} reading_place;

static void destroy_place(void *state)
{
    reading_place *place = state;
    hf_stream_place_deinit(&place->allocations.streams);
    hf_timeline_place_deinit(&place->timeline);
    hf_stream_place_deinit(&place->cpu);
    hf_free(place);
}

static hf_error *read_from(hf_recording *recording, hf_bookmark *bookmark, reading_place *place, const hf_sink *sink)
{
    HF_TRY(hf_recording_read_allocations(recording, bookmark, &place->allocations, sink));
    HF_TRY(hf_recording_read_timeline(recording, bookmark, &place->timeline, sink));
    return hf_recording_read_cpu(recording, bookmark, &place->cpu, sink);
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    reading_place *place = hf_new(reading_place);
    if (!place)
        return &hf_out_of_memory;
    hf_error *error = read_from(source->state, NULL, place, sink);
    destroy_place(place);
    return error;
}

static hf_error *resume_events(hf_source *source, hf_bookmark *bookmark, const hf_sink *sink)
{
    if (!bookmark->state)
        bookmark->state = hf_new(reading_place);
    bookmark->destroy = destroy_place;
    return bookmark->state ? read_from(source->state, bookmark, bookmark->state, sink) : &hf_out_of_memory;
}

static hf_error *load_snapshot(hf_source *source, size_t index, unsigned parts, hf_heap_graph *graph)
{
    const hf_profile *profile = &source->profile;
    uint32_t process = profile->snapshots.items[index].process;
    hf_string_id runtime = process < profile->processes.count ? profile->processes.items[process].runtime : 0;
    graph->frames_are_bindings = hf_slice_starts_with(hf_slice_of(hf_code_name(&profile->code, runtime)), "GHC");
    HF_TRY(hf_recording_load_named_snapshot(source->state, index, parts, graph));
    return parts & HF_GRAPH_CONTENTS && source->load_contents ? source->load_contents(source, index, graph) : NULL;
}

static hf_error *load_contents(hf_source *source, size_t index, hf_heap_graph *graph)
{
    return hf_recording_load_contents(source->state, index, graph);
}

static hf_error *open_recording(hf_source *source, hf_input *input)
{
    hf_recording *recording = source->state;
    source->read = read_events;
    source->resume = resume_events;
    source->load_snapshot = load_snapshot;
    source->load_contents = load_contents;
    source->fingerprint = hf_recording_fingerprint;
    source->profile.format_version = HF_RECORDING_VERSION;
    HF_TRY(hf_recording_init(recording, source, input));
    return hf_recording_read_round(recording);
}

static hf_error *refresh(hf_source *source, hf_source_change *change_out)
{
    return hf_recording_refresh(source->state, change_out);
}

static void close_recording(hf_source *source)
{
    hf_recording_deinit(source->state);
}

const hf_format hf_format_recording = {
    .name = "holdfast",
    .description = "holdfast recordings",
    .state_size = sizeof(hf_recording),
    .recognise = recognise,
    .open = open_recording,
    .close = close_recording,
    .refresh = refresh,
};
