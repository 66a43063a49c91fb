/* Traces written by memtrace, format versions 1 to 3. */
#include "formats/format.h"
#include "formats/memtrace/trace.h"

/* Every CTF trace has this magic number. In Mirage's a UUID follows it, which is no packet size. */
static bool recognise(hf_cursor start)
{
    uint32_t magic = hf_cursor_u32(&start);
    uint32_t bits = hf_cursor_u32(&start);
    return magic == HF_MEMTRACE_MAGIC && bits % 8 == 0 && bits / 8 > HF_MEMTRACE_HEADER_BYTES &&
           bits / 8 <= HF_MEMTRACE_MAX_PACKET_BYTES;
}

static hf_error *read_text(hf_profile *profile, hf_cursor *cursor, hf_string_id *text_out)
{
    return hf_code_intern_name(&profile->code, hf_cursor_c_string(cursor), text_out);
}

static hf_error *read_info(hf_profile *profile, hf_cursor *cursor)
{
    if (hf_cursor_u32(cursor) >> HF_MEMTRACE_TIME_BITS != HF_MEMTRACE_INFO)
        hf_cursor_fail(cursor, "the trace does not start with its description");
    profile->sample_rate = hf_cursor_f64(cursor);
    if (!(profile->sample_rate >= HF_MEMTRACE_MIN_SAMPLE_RATE && profile->sample_rate <= 1))
        hf_cursor_fail(cursor, "the sample rate is not between 0 and 1");
    profile->word_size = hf_cursor_u8(cursor);
    if (profile->word_size != 32 && profile->word_size != 64)
        hf_cursor_fail(cursor, "the word size is neither 32 nor 64");

    hf_process process = {0};
    HF_TRY(read_text(profile, cursor, &process.executable));
    HF_TRY(read_text(profile, cursor, &process.host));
    HF_TRY(read_text(profile, cursor, &process.gc_settings));
    process.pid = hf_cursor_u64(cursor);
    if (profile->format_version >= 2)
        HF_TRY(read_text(profile, cursor, &process.context));
    HF_TRY(hf_cursor_error(cursor));
    return hf_vector_push(&profile->processes, process);
}

static hf_error *read_first_packet(hf_memtrace_trace *trace, hf_buffer *storage, uint64_t *end_out)
{
    hf_cursor cursor;
    HF_TRY(hf_input_view(trace->input, 0, HF_MEMTRACE_MAX_PACKET_BYTES, storage, &cursor));
    hf_memtrace_header header = hf_memtrace_header_read(&cursor);
    if (header.size > hf_input_size(trace->input))
        return hf_error_create(HF_ERROR_DAMAGED, "this memtrace trace ends inside its first packet, before any event");
    if (header.version < 1 || header.version > HF_MEMTRACE_NEWEST_VERSION)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "this is memtrace format %u; holdfast reads formats 1 to %d",
                               header.version, HF_MEMTRACE_NEWEST_VERSION);
    HF_TRY(hf_cursor_error(&cursor));

    hf_profile *profile = &trace->source->profile;
    profile->format_version = header.version;
    profile->contents = HF_HAS_ALLOCATIONS;
    profile->start_unix_ns = header.first_time * 1000;
    hf_cursor info = hf_cursor_part(&cursor, header.size - hf_cursor_offset(&cursor));
    HF_TRY(read_info(profile, &info));

    trace->version = header.version;
    trace->pid = profile->processes.items[0].pid;
    trace->start_time = header.first_time;
    *end_out = header.size;
    return NULL;
}

static hf_error *read_events(hf_source *source, const hf_sink *sink)
{
    return hf_memtrace_replay(source->state, sink);
}

static hf_error *open_trace(hf_source *source, hf_input *input)
{
    hf_memtrace_trace *trace = source->state;
    trace->source = source;
    trace->input = input;
    source->read = read_events;

    hf_buffer storage = {0};
    uint64_t offset = 0;
    hf_error *error = read_first_packet(trace, &storage, &offset);
    hf_buffer_deinit(&storage);
    HF_TRY(error);
    HF_TRY(hf_memtrace_index(trace, offset));
    return hf_memtrace_read_locations(trace);
}

static void close_trace(hf_source *source)
{
    hf_memtrace_trace *trace = source->state;
    for (size_t domain = 0; domain < trace->domains.count; domain++) {
        hf_vector_deinit(&trace->domains.items[domain].location_packets);
        hf_vector_deinit(&trace->domains.items[domain].event_packets);
    }
    hf_vector_deinit(&trace->domains);
    hf_map_deinit(&trace->locations);
}

const hf_format hf_format_memtrace = {
    .name = "memtrace",
    .description = "memtrace traces, formats 1 to 3",
    .state_size = sizeof(hf_memtrace_trace),
    .recognise = recognise,
    .open = open_trace,
    .close = close_trace,
};
