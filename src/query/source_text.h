/* The text of the profiled program's source files, from under the session's source directories and nowhere else. */
#ifndef HF_QUERY_SOURCE_TEXT_H
#define HF_QUERY_SOURCE_TEXT_H

#include "query/session.h"
#include "render/json.h"

/* An object with `text`, `first_line`, `line_count` and `path`: at most `limit` lines, among them `line`. For a file
 * that cannot be shown, `text` is null and `missing` says why. `doubts` are sentences on why the text may not be what
 * was compiled. `name` is as the profile gives it. */
json_t *hf_source_text_json(const hf_session *session, const hf_profile *profile, const char *name, size_t line,
                            size_t limit);

#endif
