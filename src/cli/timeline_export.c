#include "cli/timeline_export.h"

hf_error *hf_export_timeline(hf_invocation *invocation, hf_source *source, hf_timeline_writer *write, hf_file *output)
{
    if (!(source->profile.contents & HF_HAS_TIMELINE))
        return hf_error_create(HF_ERROR_ABSENT, "%s: it has no timeline; record one with holdfast run --timeline",
                               source->name);

    hf_process_set processes = {0};
    hf_error *error = hf_process_set_parse(&invocation->options, source, &processes);
    if (!error)
        error = write(source, &processes, output);
    hf_process_set_deinit(&processes);
    return error;
}
