#include "analysis/process/parts.h"

#include <math.h>

enum {
    ABSENT_PARTS = 10, /* a figure of which one part in so many finds no room is only a bound */
    PROBED_PARTS = 25, /* a large heap's resident pages are probed, and may be off by one part in so many */
    STANDARD_ERRORS = 3,
    KERNEL_LAG_BYTES = 1 << 20, /* by which its count of resident pages may be behind */
};

typedef struct {
    hf_process_parts parts;
    uint64_t left;      /* of the resident size */
    uint64_t allocated; /* what C has in use that no part has yet claimed */
    double variance;    /* of `allocated`, from the estimates that were added to it or taken from it */
    bool is_sampled;    /* much of it was seen only by samples */
} division;

static uint64_t less(uint64_t bytes, uint64_t taken)
{
    return bytes - HF_MIN(bytes, taken);
}

static uint64_t whole_bytes(double bytes)
{
    return bytes > 0 ? (uint64_t)fmin(bytes, 0x1p60) : 0;
}

/* What an estimate has beyond `known`, unless chance can explain that. */
static uint64_t clear_excess(hf_estimate estimate, uint64_t known)
{
    double excess = estimate.bytes - (double)known;
    return excess > STANDARD_ERRORS * sqrt(estimate.variance) ? whole_bytes(excess) : 0;
}

static void take(division *state, hf_process_part part, uint64_t bytes, bool is_estimate)
{
    uint64_t taken = HF_MIN(bytes, state->left);
    state->left -= taken;
    state->parts.bytes[part] += taken;
    if (bytes - taken > bytes / ABSENT_PARTS)
        state->parts.kinds[part] = HF_FIGURE_AT_MOST;
    else if (is_estimate && taken > 0)
        state->parts.kinds[part] = HF_FIGURE_ESTIMATED;
}

/* For a part that comes from malloc, and so is not C's. */
static void take_allocated(division *state, hf_process_part part, uint64_t bytes, bool is_estimate)
{
    state->allocated = less(state->allocated, bytes);
    take(state, part, bytes, is_estimate);
}

/* Samples also see anonymous mappings, and allocators that give no figures. */
static division begin(const hf_process_history *history, const hf_process_reading *reading)
{
    const hf_survey *survey = &reading->survey;
    bool has_allocator = survey->flags & HF_SURVEY_HAS_ALLOCATOR;
    uint64_t in_use = survey->bytes[HF_SURVEY_C_IN_USE];
    uint64_t sampled = has_allocator ? clear_excess(reading->native, in_use) : whole_bytes(reading->native.bytes);
    uint64_t resident = hf_reading_resident(reading);
    division state = {{survey->process, survey->time, resident},
                      resident,
                      in_use + sampled,
                      sampled > 0 ? reading->native.variance : 0,
                      sampled > in_use / ABSENT_PARTS};
    state.variance += reading->declared.variance;
    state.parts.knows_c = has_allocator || history->has_native;
    take(&state, HF_PART_MAPPED_FILES, survey->bytes[HF_SURVEY_MAPPED_FILES], false);
    take(&state, HF_PART_STATIC_DATA, survey->bytes[HF_SURVEY_STATIC_DATA], false);
    return state;
}

/* Where it is not known which of their pages are resident, each gets what it has even if all that are not are its. */
static void take_spare_heaps(division *state, const hf_survey *survey, uint64_t free_heap, uint64_t minor_heaps)
{
    uint64_t absent = survey->flags & HF_SURVEY_HEAPS_ARE_RESIDENT ? 0 : less(free_heap + minor_heaps, state->left);
    take(state, HF_PART_MINOR_HEAPS, less(minor_heaps, absent), false);
    take(state, HF_PART_FREE_HEAP, less(free_heap, absent), false);
}

static void take_heaps(division *state, const hf_survey *survey, uint64_t used, uint64_t live_in_minor_heaps)
{
    take_spare_heaps(state, survey, less(survey->bytes[HF_SURVEY_MAJOR_HEAP], used),
                     less(survey->bytes[HF_SURVEY_MINOR_HEAPS], live_in_minor_heaps));
}

static hf_process_parts finish(division *state, const hf_survey *survey)
{
    take(state, HF_PART_RECORDER, survey->bytes[HF_SURVEY_RECORDER], false);
    take(state, HF_PART_C, state->allocated,
         state->is_sampled || sqrt(state->variance) > (double)state->allocated / ABSENT_PARTS);
    state->parts.c_doubt = whole_bytes(STANDARD_ERRORS * sqrt(state->variance));
    take(state, HF_PART_C_FREE, survey->bytes[HF_SURVEY_C_FREE], false);
    state->parts.bytes[HF_PART_OTHER] = state->left;
    return state->parts;
}

static uint64_t used_heap(const hf_survey *survey)
{
    return HF_MIN(survey->bytes[HF_SURVEY_MAJOR_USED], survey->bytes[HF_SURVEY_MAJOR_HEAP]);
}

static void note_bigarrays(hf_process_parts *parts, const hf_survey *survey, uint64_t bigarrays, uint64_t all)
{
    parts->has_bigarrays = bigarrays > all / 2;
    parts->has_untold_bigarrays = parts->has_bigarrays && survey->bytes[HF_SURVEY_UNTOLD_BIGARRAYS] > bigarrays / 2;
}

hf_process_parts hf_parts_of_reading(const hf_process_history *history, const hf_process_reading *reading)
{
    const hf_survey *survey = &reading->survey;
    division state = begin(history, reading);
    state.parts.is_surveyed = survey->flags & HF_SURVEY_HAS_HEAPS;
    take(&state, HF_PART_USED_HEAP, used_heap(survey), false);
    take(&state, HF_PART_STACKS, survey->bytes[HF_SURVEY_MAIN_STACK], false);
    take_heaps(&state, survey, used_heap(survey), 0);

    /* A mapped file is declared too, and is not the allocator's. */
    uint64_t counted = survey->bytes[HF_SURVEY_BIGARRAYS];
    uint64_t sampled =
        less(whole_bytes(reading->declared.bytes), less(counted, survey->bytes[HF_SURVEY_UNTOLD_BIGARRAYS]));
    uint64_t outside = state.parts.is_surveyed ? counted + sampled : 0;
    outside = state.parts.knows_c ? HF_MIN(outside, state.allocated) : outside;
    note_bigarrays(&state.parts, survey, counted, outside);
    take_allocated(&state, HF_PART_ANY_OUTSIDE, outside, !state.parts.has_bigarrays);
    return finish(&state, survey);
}

/* For a snapshot that was taken from outside the process, or by a recorder that took no surveys. */
static hf_process_reading reading_of_sizes(const hf_snapshot_sizes *snapshot)
{
    const hf_memory_sizes *memory = &snapshot->memory;
    hf_process_reading reading = {{snapshot->time, snapshot->process}};
    reading.survey.bytes[HF_SURVEY_RESIDENT] = memory->resident;
    reading.survey.bytes[HF_SURVEY_MAPPED_FILES] = memory->mapped_files;
    reading.survey.bytes[HF_SURVEY_MAJOR_HEAP] = memory->major_heap;
    reading.survey.bytes[HF_SURVEY_MAJOR_USED] = less(memory->major_heap, memory->major_free);
    reading.survey.bytes[HF_SURVEY_MINOR_HEAPS] = memory->minor_heaps;
    return reading;
}

/* A figure that is exact does not give way to the kernel's, which are not. */
static void make_room(division *state, uint64_t bytes)
{
    uint64_t lacking = less(bytes, state->left);
    if (lacking > HF_MIN(state->parts.bytes[HF_PART_MAPPED_FILES], (uint64_t)KERNEL_LAG_BYTES))
        return;
    state->parts.bytes[HF_PART_MAPPED_FILES] -= lacking;
    state->left += lacking;
}

/* Gives how much of the major heap they have. A block that was never written to is live, but not resident. */
static uint64_t take_blocks(division *state, const hf_survey *survey, const hf_snapshot_sizes *snapshot)
{
    uint64_t young = HF_MIN(snapshot->memory.live_in_minor_heaps, snapshot->total.bytes);
    uint64_t old = snapshot->total.bytes - young;
    uint64_t room = survey->flags & HF_SURVEY_HEAPS_ARE_RESIDENT ? survey->bytes[HF_SURVEY_MAJOR_HEAP] : UINT64_MAX;
    uint64_t pinned = snapshot->outside[HF_OUTSIDE_PINNED].bytes;
    room = less(old, room) <= old / PROBED_PARTS ? HF_MAX(old, room) : room;
    make_room(state, HF_MIN(old, room) + young);
    take(state, HF_PART_LIVE, HF_MIN(old, room) + young, false);
    if (less(old, room) > old / ABSENT_PARTS)
        state->parts.kinds[HF_PART_LIVE] = HF_FIGURE_AT_MOST;
    take(state, HF_PART_PINNED, pinned, false);
    take(state, HF_PART_GARBAGE, less(used_heap(survey), old + pinned), false);
    return HF_MAX(used_heap(survey), old + pinned);
}

static void take_stacks(division *state, const hf_survey *survey, const hf_snapshot_sizes *snapshot)
{
    uint64_t main_stack = survey->bytes[HF_SURVEY_MAIN_STACK];
    bool are_allocated = survey->flags & HF_SURVEY_STACKS_ARE_ALLOCATED;
    take(state, HF_PART_STACKS, are_allocated ? main_stack : HF_MAX(main_stack, snapshot->memory.stacks), false);
    take_allocated(state, HF_PART_STACKS,
                   (are_allocated ? snapshot->memory.stacks : 0) + snapshot->outside[HF_OUTSIDE_FIBER_STACK].bytes,
                   false);
    take_allocated(state, HF_PART_DROPPED_STACKS, snapshot->outside[HF_OUTSIDE_DROPPED_STACK].bytes, false);
}

static void take_held_outside(division *state, const hf_snapshot_sizes *snapshot)
{
    const hf_outside_total *outside = snapshot->outside;
    uint64_t exact = outside[HF_OUTSIDE_BUFFER].bytes + outside[HF_OUTSIDE_BIGARRAY].bytes;
    uint64_t sampled = outside[HF_OUTSIDE_DECLARED].bytes + outside[HF_OUTSIDE_TIED_C].bytes;
    bool is_estimate = outside[HF_OUTSIDE_DECLARED].is_estimate || outside[HF_OUTSIDE_TIED_C].is_estimate;
    take_allocated(state, HF_PART_OUTSIDE, exact + sampled, is_estimate && sampled > exact / ABSENT_PARTS);
}

/* It is what has not been freed, less what the snapshot reached. */
static void take_dead_outside(division *state, const hf_process_reading *reading, const hf_snapshot_sizes *snapshot)
{
    const hf_survey *survey = &reading->survey;
    const hf_outside_total *outside = snapshot->outside;
    uint64_t counted = less(survey->bytes[HF_SURVEY_BIGARRAYS], outside[HF_OUTSIDE_BIGARRAY].bytes);
    uint64_t reached = outside[HF_OUTSIDE_BUFFER].bytes + outside[HF_OUTSIDE_BIGARRAY].bytes +
                       outside[HF_OUTSIDE_MAPPED_FILE].bytes + outside[HF_OUTSIDE_DECLARED].bytes;
    uint64_t told = less(counted, survey->bytes[HF_SURVEY_UNTOLD_BIGARRAYS]);
    uint64_t dead = counted + clear_excess(reading->declared, reached + told);
    dead = state->parts.knows_c ? HF_MIN(dead, state->allocated) : dead;
    note_bigarrays(&state->parts, survey, counted, dead);
    take_allocated(state, HF_PART_DEAD_OUTSIDE, dead, dead > counted + counted / ABSENT_PARTS);
}

hf_process_parts hf_parts_of_snapshot(const hf_process_history *history, const hf_snapshot_sizes *snapshot)
{
    const hf_process_reading *found = hf_process_history_at(history, snapshot->process, snapshot->time);
    bool is_surveyed = found && hf_reading_resident(found) == snapshot->memory.resident;
    hf_process_reading reading = is_surveyed ? *found : reading_of_sizes(snapshot);
    hf_survey *survey = &reading.survey;
    division state = begin(history, &reading);
    state.parts.time = snapshot->time;
    state.parts.is_surveyed = is_surveyed;
    state.parts.is_of_snapshot = true;

    /* The walk also counts the runtime's records of samples. */
    state.allocated = less(state.allocated, less(snapshot->memory.recorder, survey->bytes[HF_SURVEY_RECORDER]));
    survey->bytes[HF_SURVEY_RECORDER] = HF_MAX(survey->bytes[HF_SURVEY_RECORDER], snapshot->memory.recorder);

    uint64_t used = take_blocks(&state, survey, snapshot);
    bool knows_pages = survey->flags & HF_SURVEY_HEAPS_ARE_RESIDENT;
    if (knows_pages)
        take_heaps(&state, survey, used, snapshot->memory.live_in_minor_heaps);
    take_stacks(&state, survey, snapshot);
    take_held_outside(&state, snapshot);
    take_dead_outside(&state, &reading, snapshot);
    if (!knows_pages)
        take_heaps(&state, survey, used, snapshot->memory.live_in_minor_heaps);
    return finish(&state, survey);
}

const char *hf_process_part_key(hf_process_part part)
{
    static const char *const keys[HF_PART_COUNT] = {
        [HF_PART_LIVE] = "live",
        [HF_PART_GARBAGE] = "garbage",
        [HF_PART_OUTSIDE] = "outside",
        [HF_PART_DEAD_OUTSIDE] = "dead_outside",
        [HF_PART_PINNED] = "pinned",
        [HF_PART_DROPPED_STACKS] = "dropped_stacks",
        [HF_PART_USED_HEAP] = "live_and_garbage",
        [HF_PART_ANY_OUTSIDE] = "live_and_dead_outside",
        [HF_PART_FREE_HEAP] = "free",
        [HF_PART_MINOR_HEAPS] = "minor_heaps",
        [HF_PART_STACKS] = "stacks",
        [HF_PART_C] = "c",
        [HF_PART_C_FREE] = "c_free",
        [HF_PART_MAPPED_FILES] = "mapped_files",
        [HF_PART_STATIC_DATA] = "static_data",
        [HF_PART_RECORDER] = "recorder",
        [HF_PART_OTHER] = "other",
    };
    return keys[part];
}
