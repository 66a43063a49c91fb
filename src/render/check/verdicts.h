/* The verdicts of `holdfast check`, rendered one at a time. */
#ifndef HF_RENDER_CHECK_VERDICTS_H
#define HF_RENDER_CHECK_VERDICTS_H

#include "analysis/check/check.h"
#include "render/json.h"
#include "render/text.h"

typedef struct {
    hf_text *text; /* if NULL, they go to `list` */
    json_t *list;
    const char *file; /* the one being checked */
    size_t count;
    size_t failures;
    bool is_explained; /* the latest verdict */
} hf_verdicts;

/* Serves as the `report` of hf_checks. */
hf_error *hf_verdicts_add(void *context, const hf_verdict *verdict) HF_MUST_USE;

/* Ends the text, or gives the object. */
hf_error *hf_verdicts_finish(hf_verdicts *verdicts, json_t **object_out) HF_MUST_USE;

#endif
