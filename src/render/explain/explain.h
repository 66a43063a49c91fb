/* The first screen, as text and as JSON. */
#ifndef HF_RENDER_EXPLAIN_EXPLAIN_H
#define HF_RENDER_EXPLAIN_EXPLAIN_H

#include "analysis/findings/explanation.h"
#include "render/json.h"
#include "render/text.h"

/* No line is longer than HF_PARAGRAPH_COLUMNS, unless one name or one command is. */
void hf_explanation_text(const hf_explanation *explanation, hf_text *text);
json_t *hf_explanation_json(const hf_explanation *explanation);

/* Appends the opening and then the remarks, each sentence followed by a NUL. They hold raw names. Gives the number of
 * those of the opening, which come before the tables. */
size_t hf_explanation_sentences(const hf_explanation *explanation, hf_buffer *sentences);

#endif
