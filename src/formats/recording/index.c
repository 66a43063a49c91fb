#include "formats/recording/index.h"

#include <inttypes.h>

#include "arch/checksum.h"
#include "base/units.h"
#include "formats/recording/running.h"
#include "recording/records.h"
#include "recording/snapshot_records.h"

enum {
    WINDOW_BYTES = 4096
};

/* Reads headers through a window, as small chunks come in runs. */
typedef struct {
    hf_recording *recording;
    uint64_t size;
    uint64_t origin; /* of times; 0 in the first round, which finds it */
    hf_buffer storage;
    hf_cursor window;
} scanner;

/* The offset of the first sound header in `bytes`, or that of their end. */
static uint64_t find_header(hf_cursor bytes, hf_chunk_header *header_out)
{
    for (; hf_cursor_remaining(&bytes) >= HF_CHUNK_HEADER_BYTES; bytes.next++) {
        if (hf_load_u32(bytes.next) == HF_CHUNK_MAGIC && hf_chunk_header_parse(bytes.next, header_out))
            return hf_cursor_offset(&bytes);
    }
    return bytes.end_offset;
}

bool hf_recording_has_header(hf_cursor bytes)
{
    hf_chunk_header header;
    return find_header(bytes, &header) < bytes.end_offset;
}

/* The bytes from `offset` on: enough for a header, unless the input ends first. */
static hf_error *bytes_at(scanner *scan, uint64_t offset, hf_cursor *bytes_out)
{
    if (offset < hf_cursor_offset(&scan->window) || offset + HF_CHUNK_HEADER_BYTES > scan->window.end_offset)
        HF_TRY(hf_input_view(scan->recording->input, offset, WINDOW_BYTES, &scan->storage, &scan->window));
    *bytes_out = scan->window;
    hf_cursor_bytes(bytes_out, offset - hf_cursor_offset(bytes_out));
    return NULL;
}

/* Moves `*offset` to the next sound header, or to the input's end. */
static hf_error *seek_header(scanner *scan, uint64_t *offset, hf_chunk_header *header_out)
{
    for (;;) {
        hf_cursor bytes;
        HF_TRY(bytes_at(scan, *offset, &bytes));
        if (hf_cursor_remaining(&bytes) < HF_CHUNK_HEADER_BYTES) {
            *offset = scan->size;
            return NULL;
        }
        *offset = find_header(bytes, header_out);
        if (*offset < bytes.end_offset)
            return NULL;
        *offset -= HF_CHUNK_HEADER_BYTES - 1;
    }
}

/* The header after the chunk at `offset`. It lies before the chunk's stated end if the chunk was cut. */
static hf_error *seek_following(scanner *scan, uint64_t offset, uint64_t end, uint64_t *next_out,
                                hf_chunk_header *header_out)
{
    hf_cursor bytes;
    HF_TRY(bytes_at(scan, end, &bytes));
    *next_out = end;
    if (end == scan->size ||
        (hf_cursor_remaining(&bytes) >= HF_CHUNK_HEADER_BYTES && hf_chunk_header_parse(bytes.next, header_out)))
        return NULL;
    *next_out = offset + HF_CHUNK_HEADER_BYTES;
    return seek_header(scan, next_out, header_out);
}

static hf_error *add_chunk(const scanner *scan, uint64_t offset, const hf_chunk_header *header)
{
    if (header->version != HF_RECORDING_VERSION)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "the chunk at byte %" PRIu64
                               " has format version %u, and this holdfast reads version %d; "
                               "use a newer one",
                               offset, header->version, HF_RECORDING_VERSION);
    if (header->time >> 62)
        return hf_error_create(HF_ERROR_DAMAGED, "the chunk at byte %" PRIu64 " has an impossible time", offset);

    hf_recording *recording = scan->recording;
    const uint64_t *host = hf_map_find(&recording->host_by_observer, header->process);
    uint64_t key = host ? *host : header->process;
    uint64_t time = header->time - scan->origin;
    recording->is_stale |= header->time < scan->origin;
    if (!hf_map_find(&recording->process_by_key, key)) {
        if (recording->processes.count == HF_MAX_RECORDED_PROCESSES)
            return hf_error_create(HF_ERROR_LIMIT, "it has over %d processes", HF_MAX_RECORDED_PROCESSES);
        HF_TRY(hf_vector_push(&recording->processes, (hf_recorded_process){.key = key, .first_time = time}));
        HF_TRY(hf_map_put(&recording->process_by_key, key, recording->processes.count - 1));
    }
    hf_recorded_process *process = &recording->processes.items[*hf_map_find(&recording->process_by_key, key)];
    process->first_time = HF_MIN(process->first_time, time);
    process->last_time = HF_MAX(process->last_time, time);
    recording->start_time = HF_MIN(recording->start_time, header->time);
    if (host && header->type == HF_CHUNK_END)
        return NULL;
    process->has_ended |= header->type == HF_CHUNK_END;
    return hf_vector_push(&process->chunks, (hf_chunk_entry){offset, time, header->length, header->sequence,
                                                             header->checksum, header->type});
}

static void warn_of_gap(const scanner *scan, uint64_t from, uint64_t to)
{
    const hf_source *source = scan->recording->source;
    hf_short_text lost = hf_format_size((double)(to - from));
    if (from < to && to == scan->size)
        hf_warn(source->warnings, "%s: the file ends inside a chunk at byte %" PRIu64 "; lost the last %s",
                source->name, from, lost.text);
    else if (from < to)
        hf_warn(source->warnings, "%s: a damaged chunk at byte %" PRIu64 "; skipped %s and went on", source->name, from,
                lost.text);
}

/* A later round starts at the last chunk of the one before, as only what follows a chunk shows that it was cut. */
static hf_error *scan_chunks(scanner *scan, uint64_t *trusted_end)
{
    hf_recording *recording = scan->recording;
    uint64_t offset = recording->last_offset;
    bool is_known = recording->known_processes > 0;
    hf_chunk_header header;
    HF_TRY(seek_header(scan, &offset, &header));
    for (; offset < scan->size && !recording->is_stale; is_known = false) {
        uint64_t end = offset + HF_CHUNK_HEADER_BYTES + header.length;
        uint64_t next;
        hf_chunk_header following = {0};
        HF_TRY(seek_following(scan, offset, end, &next, &following));
        recording->source->profile.has_values |= header.type == HF_CHUNK_SNAPSHOT_CONTENTS;
        recording->is_stale |= is_known && next < end;
        if (next >= end && !is_known) {
            warn_of_gap(scan, *trusted_end, offset);
            HF_TRY(add_chunk(scan, offset, &header));
            recording->last_offset = offset;
        }
        *trusted_end = next >= end ? end : *trusted_end;
        offset = next;
        header = following;
    }
    return NULL;
}

static hf_error *read_last_header(scanner *scan, uint8_t header[HF_CHUNK_HEADER_BYTES])
{
    hf_cursor bytes;
    HF_TRY(bytes_at(scan, HF_MIN(scan->recording->last_offset, scan->size), &bytes));
    memset(header, 0, HF_CHUNK_HEADER_BYTES);
    if (hf_cursor_remaining(&bytes) >= HF_CHUNK_HEADER_BYTES)
        memcpy(header, bytes.next, HF_CHUNK_HEADER_BYTES);
    return NULL;
}

static hf_error *scan_first(scanner *scan)
{
    uint64_t trusted_end = 0;
    HF_TRY(scan_chunks(scan, &trusted_end));
    if (trusted_end == 0)
        return hf_error_create(HF_ERROR_DAMAGED, "the recording ends inside its first chunk, at byte %" PRIu64,
                               scan->size);
    if (trusted_end < scan->size && !hf_recording_has_writer(scan->recording))
        warn_of_gap(scan, trusted_end, scan->size);
    return read_last_header(scan, scan->recording->last_header);
}

static hf_error *scan_further(scanner *scan, uint64_t earlier_size)
{
    hf_recording *recording = scan->recording;
    uint8_t header[HF_CHUNK_HEADER_BYTES];
    HF_TRY(read_last_header(scan, header));
    recording->is_stale |= scan->size < earlier_size || memcmp(header, recording->last_header, sizeof header) != 0;
    if (recording->is_stale || scan->size == earlier_size)
        return NULL;

    uint64_t trusted_end = 0;
    HF_TRY(scan_chunks(scan, &trusted_end));
    return read_last_header(scan, recording->last_header);
}

static void start_times_at_zero(hf_recording *recording)
{
    for (size_t index = 0; index < recording->processes.count; index++) {
        hf_recorded_process *process = &recording->processes.items[index];
        process->first_time -= recording->start_time;
        process->last_time -= recording->start_time;
        for (size_t chunk = 0; chunk < process->chunks.count; chunk++)
            process->chunks.items[chunk].time -= recording->start_time;
    }
}

hf_error *hf_recording_init(hf_recording *recording, hf_source *source, hf_input *input)
{
    *recording = (hf_recording){.source = source, .input = input, .start_time = UINT64_MAX};
    scanner scan = {.recording = recording, .size = hf_input_size(input), .window = hf_cursor_over(NULL, 0, 0)};
    hf_error *error = scan_first(&scan);
    hf_buffer_deinit(&scan.storage);
    start_times_at_zero(recording);
    return error;
}

hf_error *hf_recording_scan_on(hf_recording *recording)
{
    uint64_t earlier_size = hf_input_size(recording->input);
    hf_input_measure(recording->input);
    scanner scan = {recording, hf_input_size(recording->input), recording->start_time,
                    .window = hf_cursor_over(NULL, 0, 0)};
    hf_error *error = scan_further(&scan, earlier_size);
    hf_buffer_deinit(&scan.storage);
    return error;
}

void hf_recording_end_round(hf_recording *recording)
{
    hf_source *source = recording->source;
    recording->known_processes = recording->processes.count;
    for (size_t index = 0; index < recording->processes.count; index++) {
        hf_recorded_process *process = &recording->processes.items[index];
        process->known_chunks = process->chunks.count;
        process->has_stopped = false;
        process->has_lost_chunks = false;
        source->latest_time = HF_MAX(source->latest_time, process->last_time);
    }
}

void hf_recording_deinit(hf_recording *recording)
{
    for (size_t index = 0; index < recording->processes.count; index++)
        hf_vector_deinit(&recording->processes.items[index].chunks);
    hf_vector_deinit(&recording->processes);
    hf_map_deinit(&recording->process_by_key);
    hf_map_deinit(&recording->host_by_observer);
    hf_map_deinit(&recording->observed_until);
    for (size_t index = 0; index < recording->besides.count; index++)
        hf_input_close(recording->besides.items[index]);
    hf_vector_deinit(&recording->besides);
}

hf_error *hf_recording_load(hf_recording *recording, const hf_chunk_entry *chunk, hf_buffer *storage,
                            hf_cursor *payload_out)
{
    HF_TRY(hf_input_view(hf_chunk_input(recording, chunk), chunk->offset + HF_CHUNK_HEADER_BYTES, chunk->length,
                         storage, payload_out));
    size_t length = hf_cursor_remaining(payload_out);
    if (length != chunk->length || hf_crc32c(0, payload_out->next, length) != chunk->checksum)
        hf_cursor_fail(payload_out, "a chunk's checksum is wrong");
    return NULL;
}

void hf_recording_warn(const hf_recording *recording, const hf_cursor *cursor, const char *lost)
{
    hf_warn(recording->source->warnings, "%s: %s at byte %" PRIu64 "; lost %s", recording->source->name,
            cursor->problem, cursor->problem_offset, lost);
}

void hf_recording_warn_of_bias(const hf_recording *recording, const char *workers)
{
    hf_warn(recording->source->warnings,
            "%s: its recorder gave %s the same random numbers, so sampled sizes may be far more wrong than their "
            "errors say, and workers may be missing; record again with a current holdfast",
            recording->source->name, workers);
}
