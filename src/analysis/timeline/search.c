#include "analysis/timeline/search.h"

#include "analysis/select/pattern.h"
#include "base/buffer.h"

typedef enum {
    UNTRIED,
    MATCHES,
    DIFFERS,
} verdict;

typedef struct {
    const hf_timeline *timeline;
    const hf_code *code;
    hf_pattern *pattern;
    hf_vector(uint8_t) by_name;
    hf_vector(uint8_t) by_location;
    hf_buffer position;
    hf_track marks;
} searcher;

void hf_task_matches_deinit(hf_task_matches *matches)
{
    hf_vector_deinit(&matches->tasks);
    hf_vector_deinit(&matches->has);
    hf_bands_deinit(&matches->marks);
}

hf_frame hf_task_frame(const hf_code *code, hf_location_id location)
{
    hf_frames frames = hf_code_frames(code, location);
    return frames.count ? frames.items[frames.count - 1] : (hf_frame){0};
}

/* This and the next set `*found` if they match, and otherwise leave it alone. */
static hf_error *try_name(searcher *search, hf_string_id name, bool *found)
{
    uint8_t *known = &search->by_name.items[name];
    if (name && *known == UNTRIED) {
        bool matched;
        HF_TRY(hf_pattern_match(search->pattern, hf_code_name(search->code, name), &matched));
        *known = matched ? MATCHES : DIFFERS;
    }
    *found |= *known == MATCHES;
    return NULL;
}

static hf_error *try_location(searcher *search, hf_location_id location, bool *found)
{
    uint8_t *known = &search->by_location.items[location];
    if (location && *known == UNTRIED) {
        hf_frame frame = hf_task_frame(search->code, location);
        bool matched;
        search->position.length = 0;
        hf_buffer_printf(&search->position, "%s:%u", hf_code_name(search->code, frame.file), (unsigned)frame.line);
        HF_TRY(hf_pattern_match(search->pattern, hf_buffer_text(&search->position), &matched));
        HF_TRY(hf_buffer_error(&search->position));
        HF_TRY(try_name(search, frame.function, &matched));
        *known = matched ? MATCHES : DIFFERS;
    }
    *found |= *known == MATCHES;
    return NULL;
}

static hf_error *try_task(searcher *search, hf_task_index index, hf_task_matches *matches)
{
    const hf_task *task = hf_timeline_task(search->timeline, index);
    bool *found = &matches->has.items[index];
    HF_TRY(try_name(search, task->label, found));
    HF_TRY(try_name(search, task->kind, found));
    HF_TRY(try_name(search, task->failure, found));
    HF_TRY(try_location(search, task->location, found));
    if (!*found)
        return NULL;

    uint32_t row = search->timeline->lines.items[index].row;
    HF_TRY(hf_vector_push(&matches->tasks, index));
    return hf_track_add(&search->marks, task->end, task->end, index, row);
}

static hf_error *find_all(searcher *search, const char *expression, hf_task_matches *matches)
{
    const hf_timeline *timeline = search->timeline;
    HF_TRY(hf_pattern_create(expression, &search->pattern));
    HF_TRY(hf_vector_extend(&search->by_name, hf_strings_count(&search->code->names)));
    HF_TRY(hf_vector_extend(&search->by_location, hf_code_location_count(search->code)));
    HF_TRY(hf_vector_extend(&matches->has, timeline->lines.count));

    for (size_t index = 0; index < timeline->notes.count; index++) {
        const hf_track_item *note = &timeline->notes.items[index];
        HF_TRY(try_name(search, note->name, &matches->has.items[note->task]));
    }
    for (hf_task_index index = 0; index < timeline->lines.count; index++)
        HF_TRY(try_task(search, index, matches));
    return hf_bands_of_marks(&matches->marks, timeline->levels, &search->marks);
}

hf_error *hf_task_matches_compute(const hf_timeline *timeline, const char *expression, hf_task_matches *matches)
{
    searcher search = {.timeline = timeline, .code = &timeline->source->profile.code};
    hf_error *error = find_all(&search, expression, matches);
    hf_pattern_destroy(search.pattern);
    hf_vector_deinit(&search.by_name);
    hf_vector_deinit(&search.by_location);
    hf_buffer_deinit(&search.position);
    hf_vector_deinit(&search.marks);
    return error;
}
