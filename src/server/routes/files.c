#include "query/parts.h"
#include "query/route.h"
#include "query/timeline.h"
#include "render/info.h"
#include "render/viewer/overview.h"

static hf_error *add_file(hf_session_file *file, json_t *files)
{
    hf_samples *samples;
    hf_totals totals;
    HF_TRY(hf_session_samples(file, &samples));
    HF_TRY(hf_samples_sampled_totals(samples, NULL, &totals));
    if (file->source->profile.contents & HF_HAS_TIMELINE) {
        const hf_timeline *timeline;
        HF_TRY(hf_session_timeline(file, &timeline));
        totals.timeline = timeline->totals;
    }

    json_t *warnings = json_array();
    for (size_t i = 0; i < hf_warnings_count(file->warnings); i++)
        warnings = hf_json_append(warnings, hf_json_name(hf_warnings_text(file->warnings, i)));
    json_t *info = hf_json_set(hf_info_json(file->source, NULL, &totals), "warnings", warnings);
    json_t *entry = json_pack("{s:o, s:o}", "name", hf_json_name(file->source->name), "info", info);
    return json_array_append_new(files, entry) == 0 ? NULL : &hf_out_of_memory;
}

static hf_error *answer_files(const hf_request *request, json_t **object_out)
{
    const hf_session *session = request->session;
    json_t *files = json_array();
    hf_error *error = NULL;
    for (size_t i = 0; !error && i < session->files.count; i++)
        error = add_file(&session->files.items[i], files);
    if (!error)
        *object_out = json_pack("{s:s, s:b, s:O}", "version", HF_VERSION, "has_source",
                                session->source_directories.count > 0, "files", files);
    json_decref(files);
    return error;
}

static hf_error *answer_overview(const hf_request *request, json_t **object_out)
{
    hf_samples *samples;
    hf_heap *largest = NULL;
    HF_TRY(hf_session_samples(request->file, &samples));
    if (request->file->source->profile.snapshots.count > 0)
        HF_TRY(hf_session_heap(request->file, request->settings, 0, &largest));
    return hf_overview_json(samples, largest, object_out);
}

static const hf_route file_routes[] = {
    {"files", "", answer_files},
    {"overview", "", answer_overview},
    {0},
};

const hf_route_group hf_route_group_files = {file_routes};
