/* Finding a large value's parts takes time for each of them, so the index keeps the outcome. */
#ifndef HF_ANALYSIS_INSPECT_KEPT_SURVEY_H
#define HF_ANALYSIS_INSPECT_KEPT_SURVEY_H

#include "analysis/inspect/inspection.h"

/* Fills in the parts, the sums and the referrers of an inspection that has its subject. */
typedef hf_error *hf_value_survey(hf_inspection *inspection, size_t limit);

/* Calls `survey`, or takes what that would find from the index. The heap must have its retained sizes. */
hf_error *hf_survey_once(hf_inspection *inspection, size_t limit, hf_value_survey *survey) HF_MUST_USE;

#endif
