/* What routes share of a viewed file's timeline. Each is computed at its first use. */
#ifndef HF_SERVER_TIMELINE_PARTS_H
#define HF_SERVER_TIMELINE_PARTS_H

#include "analysis/timeline/search.h"
#include "server/session.h"

/* An HF_ERROR_ABSENT for a file without a timeline. */
hf_error *hf_viewed_timeline(hf_viewed_file *file, const hf_timeline **timeline_out) HF_MUST_USE;

/* They last until another pattern is asked for. */
hf_error *hf_viewed_matches(hf_viewed_file *file, const char *pattern, const hf_task_matches **matches_out) HF_MUST_USE;

#endif
