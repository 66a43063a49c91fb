#include "query/heaps.h"
#include "query/parts.h"
#include "render/info.h"

static const hf_option options[] = {
    {"no-holders", NULL, "leave out the snapshot's holders, which cost a dominator tree"},
    {0},
};

static hf_error *compute(hf_request *request, hf_findings *findings)
{
    hf_samples *samples;
    hf_heap *largest = NULL;
    HF_TRY(hf_session_samples(request->file, &samples));
    HF_TRY(hf_request_sound_heap(request, &largest));
    return hf_findings_compute(samples, largest, !hf_request_text(request, "no-holders"), findings);
}

HF_DEFINE_ANSWER(hf_findings, compute, hf_findings_deinit, hf_findings_json, NULL)

const hf_question hf_question_overview = {
    .name = "overview",
    .summary = "a few sentences on the peak, its holders, growth and CPU time",
    .options = {options},
    .answer = answer,
    .excerpts = {{HF_ABOUT_FILE}},
    .refinements = "no-holders",
    .shape = "{ findings: Finding[] }",
    .types = "interface Finding { kind: 'peak' | 'site' | 'holder' | 'growth' | 'churn' | 'cpu' | 'note';"
             "  text: string; at?: string; site?: string; node?: number }",
};
