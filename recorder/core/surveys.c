#include "core/surveys.h"

#include "os/mappings.h"
#include "recording/survey_codec.h"

enum {
    INTERVAL_NS = 100000000,
    NOTABLE_BYTES = 1 << 20,
    NOTABLE_PARTS = 50,        /* of the resident size */
    UNKNOWN_GROWTH_FACTOR = 4, /* so many times a notable growth leaves the heaps' size unknown */

    /* Surveys get one part in so many of the time. Those of a new high get more, and a start. */
    USUAL_PARTS = 500,
    RISING_PARTS = 150,
    RISING_GRACE_NS = 5000000,
};

typedef struct {
    uint64_t start_time;
    uint64_t spent_ns;
    uint64_t highest[2]; /* resident size at a survey with parts: from afar, and by a thread with the runtime */
    uint64_t peak;
    uint64_t disowned_peak;
    hf_survey latest;
} process_history;

static struct {
    hf_heap_surveyor *surveyor;
    bool tells_growth;

    /* As the heaps were last measured. */
    hf_survey heaps;
    uint64_t allocated_for_heaps;
    uint64_t growth_since;
    uint64_t runtime_time; /* when a thread that holds the runtime last came by */

    uint64_t static_data;
    uint64_t mapped_files; /* when that was measured */

    process_history history;
} surveys;

static void begin_process(void)
{
    surveys.history = (process_history){.start_time = hf_monotonic_ns()};
}

void hf_surveys_start(hf_heap_surveyor *surveyor, bool tells_growth)
{
    hf_platform_find_allocator();
    hf_platform_on_fork(begin_process);
    hf_platform_lock();
    surveys.surveyor = surveyor;
    surveys.tells_growth = tells_growth;
    surveys.heaps = (hf_survey){0};
    begin_process();
    hf_platform_unlock();
}

static uint64_t notable_bytes(void)
{
    return HF_MAX(surveys.history.latest.bytes[HF_SURVEY_RESIDENT] / NOTABLE_PARTS, (uint64_t)NOTABLE_BYTES);
}

static bool can_afford(uint64_t now, bool is_rising)
{
    const process_history *history = &surveys.history;
    uint64_t elapsed = now - HF_MIN(now, history->start_time);
    if (is_rising)
        return history->spent_ns <= RISING_GRACE_NS + elapsed / RISING_PARTS;
    return now >= history->latest.time + INTERVAL_NS &&
           history->spent_ns <= elapsed / USUAL_PARTS + RISING_GRACE_NS / 2;
}

bool hf_surveys_on_growth(uint64_t bytes)
{
    surveys.growth_since += bytes;
    return surveys.growth_since >= notable_bytes();
}

static bool is_due(hf_system_memory system, uint64_t now, bool holds_runtime)
{
    const process_history *history = &surveys.history;
    uint64_t highest = HF_MAX(history->highest[holds_runtime], history->highest[true]);
    if (system.resident >= highest + notable_bytes())
        return can_afford(now, true);
    bool has_changed = system.resident != history->latest.bytes[HF_SURVEY_RESIDENT] || holds_runtime;
    return has_changed && can_afford(now, false);
}

static void measure_heaps(const hf_allocator_memory *allocator)
{
    surveys.allocated_for_heaps = surveys.surveyor(&surveys.heaps, allocator);
    surveys.growth_since = 0;
}

void hf_surveys_follow_heaps(void)
{
    if (surveys.surveyor)
        measure_heaps(NULL);
}

static void add_allocator(hf_survey *survey, hf_allocator_memory allocator)
{
    /* An allocator that has less than the runtime took from it is not the one in use. */
    if (allocator.in_use == 0 || allocator.in_use < surveys.allocated_for_heaps / 2)
        return;
    uint64_t others = surveys.allocated_for_heaps + surveys.growth_since + survey->bytes[HF_SURVEY_RECORDER];
    survey->flags |= HF_SURVEY_HAS_ALLOCATOR;
    survey->bytes[HF_SURVEY_C_IN_USE] = allocator.in_use - HF_MIN(allocator.in_use, others);
    survey->bytes[HF_SURVEY_C_FREE] = allocator.free;
}

/* It changes when a library is loaded, or when pages of files become the process's own. Either shows in those. */
static uint64_t static_data(uint64_t mapped_files)
{
    if (HF_MAX(mapped_files, surveys.mapped_files) - HF_MIN(mapped_files, surveys.mapped_files) >= NOTABLE_BYTES / 4) {
        surveys.static_data = hf_static_data_bytes();
        surveys.mapped_files = mapped_files;
    }
    return surveys.static_data;
}

static hf_survey survey_parts(bool holds_runtime, uint64_t recorder_bytes)
{
    hf_allocator_memory allocator = hf_platform_allocator_memory();
    if (holds_runtime)
        measure_heaps(&allocator);
    hf_survey survey = surveys.heaps;
    survey.bytes[HF_SURVEY_RECORDER] = recorder_bytes;
    if (survey.flags & HF_SURVEY_HAS_HEAPS)
        add_allocator(&survey, allocator);
    return survey;
}

hf_system_memory hf_surveys_take(hf_event_writer *writer, hf_survey_occasion occasion, uint64_t recorder_bytes)
{
    process_history *history = &surveys.history;
    hf_system_memory system = hf_platform_system_memory();
    if (!writer || !surveys.surveyor)
        return system;
    history->peak = HF_MAX(history->peak, system.peak_resident > history->disowned_peak ? system.peak_resident : 0);
    history->peak = HF_MAX(history->peak, system.peak_resident ? system.resident : 0);

    uint64_t now = hf_monotonic_ns();
    bool holds_runtime = occasion == HF_SURVEY_IF_DUE || occasion == HF_SURVEY_NOW;
    bool is_forced = occasion == HF_SURVEY_NOW || occasion == HF_SURVEY_AT_END;
    surveys.runtime_time = holds_runtime ? now : surveys.runtime_time;
    bool is_its_turn = holds_runtime || now >= surveys.runtime_time + 2 * (uint64_t)INTERVAL_NS;
    bool knows_heaps =
        holds_runtime || (surveys.tells_growth && surveys.growth_since < UNKNOWN_GROWTH_FACTOR * notable_bytes());
    bool has_parts =
        system.resident > 0 && knows_heaps && (is_forced || (is_its_turn && is_due(system, now, holds_runtime)));
    if (!has_parts && holds_runtime)
        measure_heaps(NULL);
    if (!has_parts && !is_forced && history->peak < history->latest.bytes[HF_SURVEY_PEAK_RESIDENT] + notable_bytes())
        return system;

    uint64_t cpu_ns = hf_process_cpu_ns();
    hf_survey survey = has_parts ? survey_parts(holds_runtime, recorder_bytes) : (hf_survey){0};
    survey.time = now;
    survey.flags |= occasion == HF_SURVEY_AT_END ? HF_SURVEY_IS_LAST : 0;
    survey.bytes[HF_SURVEY_RESIDENT] = system.resident;
    survey.bytes[HF_SURVEY_PEAK_RESIDENT] = history->peak;
    survey.bytes[HF_SURVEY_MAPPED_FILES] = system.mapped_files;
    survey.bytes[HF_SURVEY_MAIN_STACK] = system.main_stack;
    survey.bytes[HF_SURVEY_STATIC_DATA] = has_parts ? static_data(system.mapped_files) : 0;
    hf_survey_write(writer, &survey);

    history->latest = survey;
    history->highest[holds_runtime] = HF_MAX(history->highest[holds_runtime], has_parts ? system.resident : 0);

    /* One clock also counts other threads, and the other the time that this one was made to wait. */
    if (!is_forced) {
        uint64_t by_cpu = hf_process_cpu_ns() - cpu_ns;
        uint64_t by_wall = hf_monotonic_ns() - now;
        history->spent_ns += HF_MIN(by_cpu, by_wall);
    }
    return system;
}

void hf_surveys_disown_peak(void)
{
    surveys.history.disowned_peak = hf_platform_system_memory().peak_resident;
}
