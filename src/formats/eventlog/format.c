#include "formats/format.h"

#include "formats/eventlog/log.h"

static bool recognise(hf_cursor start)
{
    static const char signature[] = "hdrbhetb";
    const uint8_t *bytes = hf_cursor_bytes(&start, sizeof signature - 1);
    return bytes && memcmp(bytes, signature, sizeof signature - 1) == 0;
}

static hf_error *read_log(hf_source *source, const hf_sink *sink)
{
    HF_TRY(hf_ghc_read_samples(source->state, sink));
    return sink->timeline ? hf_ghc_read_timeline(source->state, sink) : NULL;
}

static hf_error *open_log(hf_source *source, hf_input *input)
{
    hf_ghc_log *log = source->state;
    log->source = source;
    log->input = input;
    log->lookup = (hf_ghc_walker){input, &log->sizes};
    source->read = read_log;
    return hf_ghc_index(log);
}

static void close_log(hf_source *source)
{
    hf_ghc_log *log = source->state;
    for (size_t index = 0; index < log->streams.count; index++)
        hf_vector_deinit(&log->streams.items[index]);
    hf_vector_deinit(&log->streams);
    hf_map_deinit(&log->cost_centres);
    hf_map_deinit(&log->info_tables);
    hf_ghc_walker_deinit(&log->lookup);
    hf_buffer_deinit(&log->name);
}

const hf_format hf_format_eventlog = {
    .name = "eventlog",
    .description = "GHC's eventlogs",
    .state_size = sizeof(hf_ghc_log),
    .recognise = recognise,
    .open = open_log,
    .close = close_log,
};
