#include "query/samples.h"
#include "render/figures.h"
#include "render/sampled.h"

static hf_error *compute(hf_request *request, hf_selection_sum *sum)
{
    return hf_request_weigh(request, HF_TOTAL_ONLY, sum);
}

static json_t *as_json(const hf_selection_sum *sum)
{
    return hf_json_set_files(hf_json_set_total(json_object(), sum->column.scale, hf_column_total(&sum->column, 0)),
                             sum);
}

HF_DEFINE_ANSWER(hf_selection_sum, compute, hf_selection_sum_deinit, as_json, NULL)

const hf_question hf_question_total = {
    .name = "total",
    .summary = "the sum of the samples that the filters keep",
    .files = HF_SUMMED_FILES,
    .options = {HF_SAMPLE_FILTERS},
    .answer = answer,
    .excerpts = {{HF_ABOUT_MOMENT | HF_ABOUT_MARK | HF_ABOUT_CPU}},
    .shape = "Total",
    .types =
        "type Amount<P extends string = ''> = Partial<Record<`${P}bytes` | `${P}time_ns` | `${P}samples`, number>>;"
        "type Counted<P extends string = ''> = Amount<P> & Record<`${P}samples`, number>;"
        "interface Total extends Counted<'total_'>, Amount<'total_error_'> { exact: boolean; files?: number }",
};
