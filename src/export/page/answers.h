/* The answers that an exported page holds in place of a server.
 *
 * subjects.c finds what matters in a file, such as its peak or its largest functions. Each question's `excerpts` say
 * which of those it is asked about. An answer is kept under its route and its query, less the parameters that make no
 * difference to the page: the limit, the question's `refinements`, and those at their defaults. The page is given that
 * list too, and takes the same out of its own requests. */
#ifndef HF_EXPORT_PAGE_ANSWERS_H
#define HF_EXPORT_PAGE_ANSWERS_H

#include "query/route.h"

typedef struct {
    hf_session *session;
    json_t *answers;
    json_t *left_out;
    size_t remaining_bytes; /* of the current section's budget */
    size_t over_budget;     /* answers that did not fit */
    hf_error *error;        /* the first; nothing is added after it */

    /* Reused from one answer to the next. */
    hf_settings query;
    hf_buffer ignored;
    hf_buffer key;
    hf_buffer text;
} hf_page;

/* Appends the page for the session's first file. */
hf_error *hf_page_export(hf_session *session, hf_buffer *html) HF_MUST_USE;

/* The settings that name a subject. One whose value is NULL is skipped. */
#define HF_SUBJECT(...) ((const hf_setting[]){__VA_ARGS__, {NULL, NULL}})

/* Adds the answers of all questions with an excerpt about one of these hf_subject bits, as far as the budget goes. */
void hf_page_add(hf_page *page, unsigned about, const hf_setting *subject);

/* An answer that has been added; NULL if the file has none, or the budget was spent. */
const json_t *hf_page_answer(hf_page *page, const char *route, const hf_setting *subject);

/* Adds a sentence that tells the page's reader what it lacks. */
void hf_page_leave_out(hf_page *page, const char *format, ...) HF_PRINTF(2, 3);

/* Each section has its own budget, and adds what matters most first. `info` is the file's. Ends in NULL. */
typedef void hf_page_section(hf_page *page, const json_t *info);
extern hf_page_section *const hf_page_sections[];

#endif
