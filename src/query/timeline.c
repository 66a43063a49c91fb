#include "query/timeline.h"

#include "base/units.h"
#include "formats/timeline_output.h"

const hf_option hf_task_search_options[] = {
    {"search", "PATTERN", "the tasks whose label, note, kind, failure or location matches"},
    {0},
};

const hf_option hf_timeline_range_options[] = {
    {"from", "TIME", "where the range begins; 0 by default"},
    {"to", "TIME", "where it ends; at the last event by default"},
    {0},
};

static hf_error *load_timeline(hf_session_file *file, const void *context, hf_timeline *timeline)
{
    (void)context;
    if (!(file->source->profile.contents & HF_HAS_TIMELINE))
        return hf_error_create(HF_ERROR_ABSENT, "%s has no timeline; record one with `holdfast run --timeline`",
                               file->source->name);
    return hf_timeline_load(file->source, timeline);
}

HF_DEFINE_PART(timeline_part, hf_timeline, load_timeline, hf_timeline_deinit)

hf_error *hf_session_timeline(hf_session_file *file, const hf_timeline **timeline_out)
{
    return timeline_part(file, HF_NO_KEY, NULL, (hf_timeline **)timeline_out);
}

static hf_error *load_matches(hf_session_file *file, const char *pattern, hf_task_matches *matches)
{
    const hf_timeline *timeline;
    HF_TRY(hf_session_timeline(file, &timeline));
    return hf_task_matches_compute(timeline, pattern, matches);
}

HF_DEFINE_PART(matches_part, hf_task_matches, load_matches, hf_task_matches_deinit)

hf_error *hf_request_matches(const hf_request *request, const hf_task_matches **matches_out)
{
    const char *pattern = hf_request_text(request, "search");
    *matches_out = NULL;
    return pattern ? matches_part(request->file, hf_slice_of(pattern), pattern, (hf_task_matches **)matches_out) : NULL;
}

static hf_error *parse_time(const hf_request *request, const char *name, uint64_t *time)
{
    const char *text = hf_request_text(request, name);
    if (text && (!hf_parse_duration(hf_slice_of(text), time) || *time > HF_LATEST_TIME))
        return hf_error_create(HF_ERROR_USAGE, "%s=%s: expected a time, such as 1.5s or 40ns", name, text);
    return NULL;
}

hf_error *hf_request_timeline_range(const hf_request *request, const hf_timeline *timeline, uint64_t *from_out,
                                    uint64_t *to_out)
{
    *from_out = 0;
    HF_TRY(parse_time(request, "from", from_out));
    *to_out = HF_MAX(*from_out, HF_MIN(timeline->end_time, HF_LATEST_TIME));
    HF_TRY(parse_time(request, "to", to_out));
    return *from_out <= *to_out ? NULL : hf_error_create(HF_ERROR_USAGE, "the range ends before it begins");
}
