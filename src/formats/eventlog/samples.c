/* An eventlog's censuses, heap sizes and time samples. */
#include "formats/eventlog/log.h"

#include <inttypes.h>

#include "formats/census.h"

typedef struct {
    hf_ghc_log *log;
    const hf_sink *sink;
    unsigned contents;
    hf_census_builder census;
    uint64_t sample_time;
    hf_gauge gauge;
    bool holds_gauge; /* it came during a census, which must be delivered first */
} reading;

static bool is_sound(const reading *read, const hf_ghc_event *event)
{
    if (event->payload.problem)
        hf_warn(read->log->source->warnings, "%s: the event that ends at byte %" PRIu64 " is too short; left it out",
                read->log->source->name, event->payload.end_offset);
    return !event->payload.problem;
}

static hf_error *deliver_gauge(reading *read)
{
    read->holds_gauge = false;
    read->gauge.time = read->census.delivered_time = HF_MAX(read->gauge.time, read->census.delivered_time);
    return read->sink->gauge(read->sink->context, &read->gauge);
}

static hf_error *deliver_census(reading *read)
{
    if (read->census.is_open)
        HF_TRY(hf_census_deliver(&read->census));
    return read->holds_gauge ? deliver_gauge(read) : NULL;
}

static hf_error *read_gauge(reading *read, hf_ghc_event *event)
{
    hf_ghc_number(&event->payload, 4);
    read->gauge = (hf_gauge){.time = event->time, .heap_bytes = hf_ghc_number(&event->payload, 8)};
    read->holds_gauge = true;

    /* Before GHC 8.8 nothing ends a census, but a collection cannot come inside one. */
    bool ends_are_written = read->log->sizes.of_type[HF_GHC_CENSUS_END] != HF_GHC_UNDECLARED;
    return read->census.is_open && ends_are_written ? NULL : deliver_census(read);
}

static hf_error *begin_census(reading *read, hf_ghc_event *event)
{
    hf_ghc_number(&event->payload, 8); /* its number, which GHC leaves at 0 */
    uint64_t time = event->type == HF_GHC_LATE_CENSUS_BEGIN ? hf_ghc_number(&event->payload, 8) : event->time;
    HF_TRY(deliver_census(read));
    hf_census_begin(&read->census, time);
    return NULL;
}

static hf_error *read_band(reading *read, hf_ghc_event *event)
{
    hf_cursor *payload = &event->payload;
    hf_location_id locations[HF_GHC_MAX_STACK_DEPTH];
    uint32_t depth = 1;
    hf_cursor_u8(payload); /* the profile's number */
    uint64_t bytes = hf_ghc_number(payload, 8);
    if (!read->census.is_open) {
        hf_warn(read->log->source->warnings, "%s: left out the bands of a census whose start is missing",
                read->log->source->name);
        return NULL;
    }
    if (event->type == HF_GHC_BAND_OF_STACK) {
        HF_TRY(hf_ghc_read_stack(read->log, payload, locations, &depth));
        return is_sound(read, event) ? hf_census_add_stack(&read->census, locations, depth, bytes) : NULL;
    }

    hf_slice label = hf_cursor_c_string(payload);
    if (!is_sound(read, event))
        return NULL;
    locations[0] = 0;
    if (read->log->bands_are_info_tables)
        HF_TRY(hf_ghc_info_table(read->log, label, locations));
    return locations[0] ? hf_census_add_stack(&read->census, locations, depth, bytes)
                        : hf_census_add_label(&read->census, label, bytes);
}

static hf_error *read_time_sample(reading *read, hf_ghc_event *event)
{
    hf_location_id locations[HF_GHC_MAX_STACK_DEPTH];
    hf_cpu_sample sample = {.samples = 1, .complete = true, .stack = {locations}};
    uint64_t capability = hf_ghc_number(&event->payload, 4);
    hf_ghc_number(&event->payload, 8); /* the ticks so far */
    HF_TRY(hf_ghc_read_stack(read->log, &event->payload, locations, &sample.stack.depth));
    if (capability >= read->log->source->profile.threads.count)
        hf_cursor_fail(&event->payload, "no such capability");
    if (!is_sound(read, event))
        return NULL;

    sample.thread = (uint32_t)capability;
    sample.time = read->sample_time = HF_MAX(read->sample_time, event->time);
    return read->sink->cpu_sample(read->sink->context, &sample);
}

static hf_error *visit(void *context, hf_ghc_event *event, unsigned capability)
{
    (void)capability;
    reading *read = context;
    bool wants_census = read->contents & HF_GHC_HAS_CENSUS;
    switch (event->type) {
    case HF_GHC_HEAP_SIZE:
        return read->contents & HF_GHC_HAS_GAUGES ? read_gauge(read, event) : NULL;
    case HF_GHC_TIME_SAMPLE:
        return read->contents & HF_GHC_HAS_TIME_SAMPLES ? read_time_sample(read, event) : NULL;
    case HF_GHC_CENSUS_BEGIN:
    case HF_GHC_LATE_CENSUS_BEGIN:
        return wants_census ? begin_census(read, event) : NULL;
    case HF_GHC_BAND_OF_STACK:
    case HF_GHC_BAND_OF_LABEL:
        return wants_census ? read_band(read, event) : NULL;
    case HF_GHC_CENSUS_END:
        return wants_census ? deliver_census(read) : NULL;
    default:
        return NULL;
    }
}

static hf_error *read_all(reading *read)
{
    HF_TRY(hf_ghc_merge(read->log, read->contents, visit, read));
    if (read->census.is_open && !read->log->is_whole) {
        hf_warn(read->log->source->warnings, "%s: its last census may not be whole; left it out",
                read->log->source->name);
        read->census.is_open = false;
    }
    return deliver_census(read);
}

/* Heap sizes go with the censuses, so there are none beside late ones, which come out of time order. */
hf_error *hf_ghc_read_samples(hf_ghc_log *log, const hf_sink *sink)
{
    reading read = {.log = log, .sink = sink, .census = {log->source, sink}};
    if (sink->census)
        read.contents |= HF_GHC_HAS_CENSUS;
    if (sink->gauge && (log->source->profile.contents & HF_HAS_CENSUS) && !log->has_late_censuses)
        read.contents |= HF_GHC_HAS_GAUGES;
    if (sink->cpu_sample)
        read.contents |= HF_GHC_HAS_TIME_SAMPLES;

    hf_error *error = read_all(&read);
    hf_census_deinit(&read.census);
    return error;
}
