#include "analysis/process/peak.h"

enum {
    /* A reading stands for the peak if it lacks no more than one part in so many, or these bytes. */
    SNAPSHOT_PARTS = 40,
    READING_PARTS = 10,
    SLACK_BYTES = 1500000,
};

typedef struct {
    const hf_process_reading *largest; /* of those with the heaps, or else of all */
    const hf_process_reading *before;  /* the last with the heaps before the peak was noticed */
    const hf_process_reading *noticed;
    uint64_t first_mark;
    uint64_t bytes;
} search;

static bool is_near(uint64_t bytes, uint64_t peak, unsigned parts)
{
    return bytes + HF_MAX(peak / parts, (uint64_t)SLACK_BYTES) >= peak;
}

static bool is_better(const hf_process_reading *reading, const hf_process_reading *other)
{
    if (!other || hf_reading_has(reading, HF_SURVEY_HAS_HEAPS) != hf_reading_has(other, HF_SURVEY_HAS_HEAPS))
        return !other || hf_reading_has(reading, HF_SURVEY_HAS_HEAPS);
    return hf_reading_resident(reading) >= hf_reading_resident(other);
}

/* The mark of the first reading is older than the file, and so has no time in it. */
static search find_peak(const hf_process_history *history, uint32_t process, hf_resident_peak *peak)
{
    search found = {0};
    const hf_process_reading *latest = NULL;
    for (size_t index = 0; index < history->readings.count; index++) {
        const hf_process_reading *reading = &history->readings.items[index];
        if (reading->survey.process != process)
            continue;
        uint64_t mark = reading->survey.bytes[HF_SURVEY_PEAK_RESIDENT];
        found.first_mark = found.largest ? found.first_mark : mark;
        uint64_t bytes = HF_MAX(hf_reading_resident(reading), mark > found.first_mark ? mark : 0);
        if (bytes > found.bytes && (!found.noticed || !is_near(found.bytes, bytes, READING_PARTS) ||
                                    is_near(hf_reading_resident(reading), bytes, READING_PARTS))) {
            found.noticed = reading;
            found.before = latest;
        }
        found.bytes = HF_MAX(found.bytes, bytes);
        found.largest = is_better(reading, found.largest) ? reading : found.largest;
        latest = hf_reading_has(reading, HF_SURVEY_HAS_HEAPS) ? reading : latest;
        peak->is_high_water_mark |= mark > 0;
        peak->is_final = hf_reading_has(reading, HF_SURVEY_IS_LAST);
    }
    return found;
}

static hf_process_parts parts_by_readings(const hf_process_history *history, const search *found,
                                          hf_resident_peak *peak)
{
    if (is_near(hf_reading_resident(found->largest), found->bytes, READING_PARTS))
        return hf_parts_of_reading(history, found->largest);

    const hf_process_reading *nearest = is_better(found->noticed, found->before) ? found->noticed : found->before;
    hf_process_parts parts = hf_parts_of_reading(history, nearest);
    parts.time = found->noticed->survey.time;
    peak->is_between_readings = !is_near(hf_reading_resident(found->noticed), found->bytes, READING_PARTS);

    /* Native samples may have seen what no survey did. */
    double lasting = HF_MIN(nearest->native.bytes, found->noticed->native.bytes);
    double rise = found->noticed->native_high - HF_MAX(lasting, (double)parts.bytes[HF_PART_C]);
    uint64_t unseen = found->bytes - parts.resident;
    if (rise <= (double)unseen / 2)
        return parts;
    uint64_t by_c = rise < (double)unseen ? (uint64_t)rise : unseen;
    parts.resident += by_c;
    parts.bytes[HF_PART_C] += by_c;
    parts.kinds[HF_PART_C] = HF_FIGURE_ESTIMATED;
    parts.time = found->noticed->native_high_time;
    peak->is_between_readings = false;
    return parts;
}

hf_resident_peak hf_resident_peak_of(const hf_process_history *history, uint32_t process,
                                     const hf_snapshot_sizes *snapshot)
{
    hf_resident_peak peak = {.parts.process = process};
    search found = find_peak(history, process, &peak);
    uint64_t at_snapshot = snapshot && snapshot->process == process ? snapshot->memory.resident : 0;
    uint64_t bytes = HF_MAX(found.bytes, at_snapshot);
    if (at_snapshot > 0 && is_near(at_snapshot, bytes, peak.is_high_water_mark ? SNAPSHOT_PARTS : READING_PARTS))
        peak.parts = hf_parts_of_snapshot(history, snapshot);
    else if (found.noticed)
        peak.parts = parts_by_readings(history, &found, &peak);

    peak.unseen = bytes - peak.parts.resident;
    peak.parts.bytes[HF_PART_OTHER] += peak.unseen;
    peak.parts.resident = bytes;
    peak.earlier = found.first_mark > bytes ? found.first_mark : 0;
    return peak;
}

bool hf_largest_process(const hf_process_history *history, const hf_process_set *processes, uint32_t *process_out)
{
    uint64_t most = 0;
    for (size_t index = 0; index < history->readings.count; index++) {
        const hf_survey *survey = &history->readings.items[index].survey;
        uint64_t bytes = HF_MAX(survey->bytes[HF_SURVEY_RESIDENT], survey->bytes[HF_SURVEY_PEAK_RESIDENT]);
        if (bytes > most && hf_process_set_has(processes, survey->process)) {
            most = bytes;
            *process_out = survey->process;
        }
    }
    return most > 0;
}
