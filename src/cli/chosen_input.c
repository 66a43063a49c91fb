#include "cli/chosen_input.h"

#include "analysis/stacks/samples.h"

hf_error *hf_with_choice(const hf_settings *settings, hf_source *source, hf_choice_visitor *visit, void *context)
{
    hf_samples samples = {.source = source};
    hf_filter filter = {0};
    hf_choice choice = {.source = source, .frames = &filter.frames};
    hf_error *error = hf_filter_parse(settings, source, &filter);
    if (!error)
        error = hf_samples_bind(&samples, &filter, &choice.bounds);
    if (!error)
        error = visit(context, &choice);
    hf_filter_deinit(&filter);
    hf_samples_deinit(&samples);
    return error;
}

hf_error *hf_refuse_census(const hf_choice *choice, const char *what)
{
    if (!hf_choice_is_census(choice))
        return NULL;
    return hf_error_create(HF_ERROR_ABSENT,
                           "%s has censuses of the heap, but %s needs allocations; for every census, use: holdfast "
                           "export --to csv --live ..",
                           choice->source->name, what);
}
