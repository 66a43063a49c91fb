#include "export/exporter.h"
#include "formats/recording/stripping.h"

static hf_error *write_recording(hf_export *job)
{
    hf_source *source;
    HF_TRY(hf_export_open(job, &source));
    if (strcmp(source->profile.format, "holdfast") != 0)
        return hf_error_create(HF_ERROR_ABSENT, "%s: it is no holdfast recording, and only those have contents",
                               source->name);
    HF_TRY(hf_export_create(job));
    return hf_recording_copy_without_contents(source->state, job->output);
}

const hf_exporter hf_exporter_holdfast = {
    .name = "holdfast",
    .summary = "a copy of a recording without its contents, to share",
    .write = write_recording,
};
