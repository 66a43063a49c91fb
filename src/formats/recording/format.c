/* holdfast's own recordings. */
#include "formats/format.h"

#include "formats/recording/allocation_reader.h"
#include "formats/recording/cpu_reader.h"
#include "formats/recording/fingerprint.h"
#include "formats/recording/installed_files.h"
#include "formats/recording/names_reader.h"
#include "formats/recording/peak_beside.h"
#include "formats/recording/process_reader.h"
#include "formats/recording/snapshot_reader.h"
#include "formats/recording/timeline_reader.h"

static bool recognise(hf_cursor start)
{
    return hf_recording_has_header(start) || hf_cursor_u32(&start) == HF_CHUNK_MAGIC;
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    HF_TRY(hf_recording_read_allocations(source->state, sink));
    HF_TRY(hf_recording_read_timeline(source->state, sink));
    return hf_recording_read_cpu(source->state, sink);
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
    source->load_snapshot = load_snapshot;
    source->load_contents = load_contents;
    source->fingerprint = hf_recording_fingerprint;
    source->profile.format_version = HF_RECORDING_VERSION;
    HF_TRY(hf_recording_init(recording, source, input));
    HF_TRY(hf_recording_read_processes(recording));
    HF_TRY(hf_recording_add_peaks(recording));
    hf_warn_of_contents(source, source->warnings);
    if (hf_profile_running(&source->profile))
        hf_note_running(source->warnings, source->name);
    HF_TRY(hf_recording_read_installed_files(recording));
    return hf_recording_list_snapshots(recording);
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
};
