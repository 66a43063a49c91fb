/* How routes plug in. Each routes/NAME.c defines `const hf_route_group hf_route_group_NAME`, and the build lists them.
 *
 * A route turns settings into JSON and knows nothing of HTTP, so the server and the exported page give the same
 * answers. web/src/api/types.ts has their types, and docs/api.md their manual. */
#ifndef HF_SERVER_ROUTE_H
#define HF_SERVER_ROUTE_H

#include "base/settings.h"
#include "render/json.h"
#include "server/session.h"

enum {
    HF_MAX_ANSWER_BYTES = 2000000
};

typedef struct {
    hf_session *session;
    const hf_settings *settings; /* `limit` among them is the one below */
    hf_viewed_file *file;        /* chosen by `file` */
    hf_viewed_file *new_file;    /* chosen by `new-file`; otherwise the same */
    size_t limit;
} hf_request;

typedef struct {
    const char *path;       /* after api/ */
    const char *parameters; /* their names, separated by spaces; `file` and `limit` are implied */

    /* Gives an object that lacks only `warnings`. What it tells the source's warnings goes into this answer alone. */
    hf_error *(*answer)(const hf_request *request, json_t **object_out);

    /* 0 if the route takes no `limit`. An answer that comes out too large is asked for again with a smaller one. */
    size_t default_limit;
    size_t max_limit;
} hf_route;

struct hf_page_summary;

typedef struct {
    const hf_route *routes; /* ends in a zeroed one */

    /* Puts the answers that matter most into an exported page (summary.h). May be NULL. */
    hf_error *(*summarise)(struct hf_page_summary *summary, hf_viewed_file *file);
} hf_route_group;

/* Ends in NULL. */
extern const hf_route_group *const hf_route_groups[];

/* Replaces the contents of `output` by the JSON text of the answer, of at most HF_MAX_ANSWER_BYTES. */
hf_error *hf_route_answer(hf_session *session, const char *path, const hf_settings *query,
                          hf_buffer *output) HF_MUST_USE;

#endif
