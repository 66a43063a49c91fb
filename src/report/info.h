/* What a file holds. Each kind of data is one section of the text and one key of the JSON. */
#ifndef HF_REPORT_INFO_H
#define HF_REPORT_INFO_H

#include "analysis/totals.h"
#include "report/json.h"
#include "report/text.h"

/* `processes`, which may be NULL, are those that the totals are of. */
void hf_info_text(const hf_source *source, const hf_process_set *processes, const hf_totals *totals, hf_text *text);
json_t *hf_info_json(const hf_source *source, const hf_process_set *processes, const hf_totals *totals);

#endif
