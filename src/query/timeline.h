/* What the questions about a timeline share. */
#ifndef HF_QUERY_TIMELINE_H
#define HF_QUERY_TIMELINE_H

#include "query/question.h"
#include "render/timeline/answers.h"

/* An HF_ERROR_ABSENT for a file without a timeline. */
hf_error *hf_session_timeline(hf_session_file *file, const hf_timeline **timeline_out) HF_MUST_USE;

/* --search, and the tasks that it matches; NULL without it. They last until another pattern is asked for. */
extern const hf_option hf_task_search_options[];
hf_error *hf_request_matches(const hf_request *request, const hf_task_matches **matches_out) HF_MUST_USE;

/* --from and --to, and their nanoseconds. */
extern const hf_option hf_timeline_range_options[];
hf_error *hf_request_timeline_range(const hf_request *request, const hf_timeline *timeline, uint64_t *from_out,
                                    uint64_t *to_out) HF_MUST_USE;

#endif
