/* The answers that an exported page holds in place of a server.
 *
 * The page looks an answer up by its route and query, so a query here must have exactly the parameters that the page
 * sends, which are those not at their defaults. `limit`, `points` and `inclusive` are not part of the key.
 * Each group of routes has its own budget and adds what matters most first; what no longer fits is counted. */
#ifndef HF_SERVER_SUMMARY_H
#define HF_SERVER_SUMMARY_H

#include "query/route.h"

typedef struct hf_page_summary hf_page_summary;

typedef hf_error *hf_page_section(hf_page_summary *summary, hf_session_file *file);

/* Ends in NULL. */
extern hf_page_section *const hf_page_sections[];

/* Appends the page for the session's first file. */
hf_error *hf_page_export(hf_session *session, hf_buffer *page) HF_MUST_USE;

/* Adds the answer to a query, which ends in a zeroed setting; one whose value is NULL is skipped. If `answer_out` is
 * not NULL it gets the answer, borrowed from the summary, or NULL if the file has none or the budget is spent. */
hf_error *hf_page_summary_add(hf_page_summary *summary, const char *route, const hf_setting *query,
                              const json_t **answer_out) HF_MUST_USE;

/* The same, with the query written in place: HF_SUMMARISE(summary, "top", NULL, {"by", "line"}). */
#define HF_SUMMARISE(summary, route, answer_out, ...)                                                                  \
    hf_page_summary_add(summary, route, (const hf_setting[]){__VA_ARGS__, {NULL, NULL}}, answer_out)

/* The file's `info` answer, borrowed from the summary. */
hf_error *hf_page_summary_info(hf_page_summary *summary, const json_t **info_out) HF_MUST_USE;

/* answer[list][index][key] if that is a text, and otherwise NULL. `answer` may be NULL. */
const char *hf_answer_text(const json_t *answer, const char *list, size_t index, const char *key);

/* Adds a sentence that tells the page's reader what it lacks. */
hf_error *hf_page_summary_leave_out(hf_page_summary *summary, const char *format, ...) HF_PRINTF(2, 3) HF_MUST_USE;

#endif
