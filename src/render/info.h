/* What files hold, and what stands out. Each kind of data is one section of the text and one key of the JSON. */
#ifndef HF_RENDER_INFO_H
#define HF_RENDER_INFO_H

#include "analysis/findings/findings.h"
#include "analysis/findings/info.h"
#include "render/json.h"
#include "render/text.h"

void hf_info_text(const hf_info *info, hf_text *text);
json_t *hf_info_json(const hf_info *info);

/* As --at takes it, such as "every#3". */
json_t *hf_moment_spelling_json(const hf_profile *profile, const hf_named_moment *named);

/* Each finding as a sentence, with what a click on it should show. */
json_t *hf_findings_json(const hf_findings *findings);

#endif
