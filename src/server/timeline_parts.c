#include "server/timeline_parts.h"

static void free_timeline(void *timeline)
{
    hf_timeline_deinit(timeline);
}

static hf_error *load_timeline(hf_viewed_file *file, void *context, void *timeline)
{
    (void)context;
    return hf_timeline_load(file->source, timeline);
}

hf_error *hf_viewed_timeline(hf_viewed_file *file, const hf_timeline **timeline_out)
{
    static const hf_part_type type = {load_timeline, free_timeline, sizeof(hf_timeline)};
    if (!(file->source->profile.contents & HF_HAS_TIMELINE))
        return hf_error_create(HF_ERROR_ABSENT, "%s has no timeline; record one with `holdfast run --timeline`",
                               file->source->name);
    void *value;
    HF_TRY(hf_viewed_file_part(file, &type, hf_slice_of(""), NULL, &value));
    *timeline_out = value;
    return NULL;
}

static void free_matches(void *matches)
{
    hf_task_matches_deinit(matches);
}

static hf_error *load_matches(hf_viewed_file *file, void *pattern, void *matches)
{
    const hf_timeline *timeline = NULL;
    HF_TRY(hf_viewed_timeline(file, &timeline));
    return hf_task_matches_compute(timeline, *(const char **)pattern, matches);
}

hf_error *hf_viewed_matches(hf_viewed_file *file, const char *pattern, const hf_task_matches **matches_out)
{
    static const hf_part_type type = {load_matches, free_matches, sizeof(hf_task_matches)};
    void *value;
    HF_TRY(hf_viewed_file_part(file, &type, hf_slice_of(pattern), (void *)&pattern, &value));
    *matches_out = value;
    return NULL;
}
