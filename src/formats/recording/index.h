/* An open recording: where its chunks lie, by process.
 *
 * Opening reads every header, steps over damage with a warning, and reads no payload. Payloads are checked against
 * their checksums when they are loaded.
 *
 * A recording that grows is read in rounds, of which opening is the first. Each adds to the end of the processes' lists
 * of chunks, and the readers of descriptions, marks and snapshots then look only at what is new. */
#ifndef HF_FORMATS_RECORDING_INDEX_H
#define HF_FORMATS_RECORDING_INDEX_H

#include "formats/input.h"
#include "model/source.h"
#include "recording/chunk.h"

enum {
    HF_MAX_RECORDED_PROCESSES = 1 << 20
};

typedef struct {
    uint64_t offset; /* of the header */
    uint64_t time;   /* since the profile's start */
    uint32_t length;
    uint32_t sequence;
    uint32_t checksum;
    uint16_t type;
    uint16_t beside; /* 0, or which of the recording's `besides` it lies in, from 1 */
} hf_chunk_entry;

typedef struct {
    uint64_t key;                     /* the chunks' `process` */
    hf_vector(hf_chunk_entry) chunks; /* in file order */
    uint64_t first_time;
    uint64_t last_time;  /* of any chunk */
    size_t known_chunks; /* from earlier rounds */
    bool has_ended;      /* it has its last chunk */
    bool has_stopped;    /* running, since the last round */

    /* See peak_beside.h. */
    uint16_t beside;
    uint64_t peak_stamp;
    bool has_lost_chunks; /* in this round */

    /* From the description. */
    uint64_t forked_from;
    uint64_t first_id;
    double sample_rate;
    double native_rate; /* of the observer of its native stream, or 0 */
    unsigned word_size;
    unsigned observes;
    bool may_repeat_samples; /* those of other processes and domains */
    unsigned observed;       /* a bit for each range of chunk types that an observer has added */
} hf_recorded_process;

typedef struct {
    hf_source *source;
    hf_input *input;
    uint64_t start_time;                      /* the monotonic clock at the profile's time 0 */
    hf_vector(hf_recorded_process) processes; /* as the profile's, in the order of their first chunks */
    hf_map process_by_key;
    size_t known_processes; /* from earlier rounds, so 0 in the first */
    bool is_stale;          /* this round has found something that changes the earlier ones */
    uint64_t last_offset;   /* of the last sound chunk */
    uint8_t last_header[HF_CHUNK_HEADER_BYTES];
    uint64_t grown_at; /* on our own clock */

    /* See observers.h. */
    hf_map host_by_observer; /* both are keys */
    hf_map observed_until;   /* by pid */

    hf_vector(hf_input *) besides; /* see peak_beside.h */
    bool keeps_peaks;              /* the caller's: a later round replaces none of those */
    bool has_newer_peak;           /* and so the last round passed one over */
    uint64_t lost_definitions;     /* of code, in the current reading of streams or of a snapshot */
} hf_recording;

hf_error *hf_recording_init(hf_recording *recording, hf_source *source, hf_input *input) HF_MUST_USE;
void hf_recording_deinit(hf_recording *recording);

/* Begins another round with the chunks that the input has gained. */
hf_error *hf_recording_scan_on(hf_recording *recording) HF_MUST_USE;
void hf_recording_end_round(hf_recording *recording);

/* Whether it is too soon to warn of what a process has left unfinished. A file that is being copied grows with no
 * process running, so after the first round only one that has been seen to stop is past that. */
static inline bool hf_recording_may_go_on(const hf_recording *recording, size_t process)
{
    return recording->source->profile.processes.items[process].is_running ||
           (recording->known_processes > 0 && !recording->processes.items[process].has_stopped);
}

/* Whether a sound chunk header starts anywhere in these bytes. */
bool hf_recording_has_header(hf_cursor bytes);

static inline hf_input *hf_chunk_input(const hf_recording *recording, const hf_chunk_entry *chunk)
{
    return chunk->beside ? recording->besides.items[chunk->beside - 1] : recording->input;
}

/* A cursor over a chunk's payload, which lasts until `storage` is used again. If the checksum is wrong, the cursor has
 * already failed. */
hf_error *hf_recording_load(hf_recording *recording, const hf_chunk_entry *chunk, hf_buffer *storage,
                            hf_cursor *payload_out) HF_MUST_USE;

/* For processes or domains that may have drawn the same samples. */
void hf_recording_warn_of_bias(const hf_recording *recording, const char *workers);

/* Warns of a failed cursor's problem and offset; `lost` says what is missing as a result. */
void hf_recording_warn(const hf_recording *recording, const hf_cursor *cursor, const char *lost);

#endif
