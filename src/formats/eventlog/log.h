/* An open eventlog.
 *
 * Each capability fills its own buffer and writes it as a block, so the file is in time order only within a capability.
 * Opening walks it once, to check it, list each capability's runs of events and find what the profile must know. A
 * reading then merges the capabilities, visiting only the runs that have something for its sink. */
#ifndef HF_FORMATS_EVENTLOG_LOG_H
#define HF_FORMATS_EVENTLOG_LOG_H

#include "formats/eventlog/events.h"
#include "model/source.h"

enum {
    HF_GHC_MAX_CAPABILITIES = 1024,
    HF_GHC_NO_CAPABILITY = 0xffff,
};

/* What a run has. */
enum {
    HF_GHC_HAS_EVENTS = 1 << 0,
    HF_GHC_HAS_CENSUS = 1 << 1,
    HF_GHC_HAS_GAUGES = 1 << 2,
    HF_GHC_HAS_TIME_SAMPLES = 1 << 3,
};

/* Whole events of declared types, without block markers. */
typedef struct {
    uint64_t start;
    uint64_t end;
    unsigned contents;
} hf_ghc_run;

typedef hf_vector(hf_ghc_run) hf_ghc_runs;

typedef struct {
    hf_source *source;
    hf_input *input;
    hf_ghc_sizes sizes;
    hf_vector(hf_ghc_runs) streams; /* the events of no capability, then those of capability 0 and so on */
    bool is_whole;
    bool has_late_censuses;
    bool bands_are_info_tables;

    /* Definitions are read when first used: a program can have a million. See names.c. */
    hf_map cost_centres;
    hf_map info_tables;
    hf_ghc_walker lookup;
    hf_buffer name;
    size_t text_bytes;
    hf_string_id left_out_text;
} hf_ghc_log;

/* Reads the header and walks the events. */
hf_error *hf_ghc_index(hf_ghc_log *log) HF_MUST_USE;

/* Calls `visit` in time order for the events of the runs that have one of `contents`. */
typedef hf_error *hf_ghc_visitor(void *context, hf_ghc_event *event, unsigned capability);
hf_error *hf_ghc_merge(hf_ghc_log *log, unsigned contents, hf_ghc_visitor *visit, void *context) HF_MUST_USE;

/* Remembers where the event that starts at `offset` defines a cost centre or an info table. */
hf_error *hf_ghc_note_definition(hf_ghc_log *log, hf_ghc_event *event, uint64_t offset) HF_MUST_USE;

enum {
    HF_GHC_MAX_STACK_DEPTH = 255
};

/* Reads a stack of cost centres into `locations`, outermost first. The empty one is MAIN. */
hf_error *hf_ghc_read_stack(hf_ghc_log *log, hf_cursor *payload, hf_location_id *locations,
                            uint32_t *depth_out) HF_MUST_USE;

/* The place of the info table whose address is `label`; 0 if the log does not give one. */
hf_error *hf_ghc_info_table(hf_ghc_log *log, hf_slice label, hf_location_id *location_out) HF_MUST_USE;

/* Interns a text that the program wrote. Past a total size, new ones get a stand-in, and there is a warning. */
hf_error *hf_ghc_intern_text(hf_ghc_log *log, hf_slice text, hf_string_id *name_out) HF_MUST_USE;

/* One reading for each kind of data. */
hf_error *hf_ghc_read_samples(hf_ghc_log *log, const hf_sink *sink) HF_MUST_USE;
hf_error *hf_ghc_read_timeline(hf_ghc_log *log, const hf_sink *sink) HF_MUST_USE;

#endif
