/* A question as the viewer asks it: by its route, with the parameters of a URL, for JSON of a bounded size.
 *
 * It knows nothing of HTTP, so the server and the exported page give the same answers. Besides the question's options
 * there are `file`, the number of a file of the session, which may be repeated if the question takes many; `new-file`,
 * if it takes two; and `limit`. */
#ifndef HF_QUERY_ROUTE_H
#define HF_QUERY_ROUTE_H

#include "query/question.h"

enum {
    HF_MAX_ANSWER_BYTES = 2000000
};

/* NULL if there is none. */
const hf_question *hf_route_find(const char *route);

/* Replaces the contents of `output` by the JSON text of the answer, of at most HF_MAX_ANSWER_BYTES. */
hf_error *hf_route_answer(hf_session *session, const char *route, const hf_settings *query,
                          hf_buffer *output) HF_MUST_USE;

#endif
