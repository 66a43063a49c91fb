/* The surveys of a file's processes, each with what the samples said at its time. */
#ifndef HF_ANALYSIS_PROCESS_HISTORY_H
#define HF_ANALYSIS_PROCESS_HISTORY_H

#include "model/source.h"

typedef struct {
    double bytes;
    double variance;
} hf_estimate;

typedef struct {
    hf_survey survey;
    hf_estimate declared; /* by custom blocks and Bigarrays that are not yet collected */
    hf_estimate native;   /* allocated by C and not yet freed, declared or not */

    /* The most of that since the process's previous reading. */
    double native_high;
    uint64_t native_high_time;
} hf_process_reading;

typedef struct {
    hf_source *source;

    /* In time order. For a process without surveys, each gauge that is a new high stands in for one. */
    hf_vector(hf_process_reading) readings;
    bool has_native;
    struct hf_history_loaders *loaders; /* if it can go on */
} hf_process_history;

/* Reads the source if it is a recording, and once more for native samples. One that `resumes` must not move. */
hf_error *hf_process_history_load(hf_source *source, bool resumes, hf_process_history *history) HF_MUST_USE;

/* Adds what the source has gained. Unless `*is_whole_out` is set, it could not, and must be loaded anew. */
hf_error *hf_process_history_catch_up(hf_process_history *history, bool *is_whole_out) HF_MUST_USE;
void hf_process_history_deinit(hf_process_history *history);

static inline uint64_t hf_reading_resident(const hf_process_reading *reading)
{
    return reading->survey.bytes[HF_SURVEY_RESIDENT];
}

static inline bool hf_reading_has(const hf_process_reading *reading, hf_survey_flags flag)
{
    return reading->survey.flags & flag;
}

/* The process's latest reading that has the heaps and is not after `time`; or NULL. */
const hf_process_reading *hf_process_history_at(const hf_process_history *history, uint32_t process, uint64_t time);

#endif
