/* The registry of questions. Each questions/NAME.c defines `const hf_question hf_question_NAME`, and the build lists
 * them. The commands, the routes, the help, the man page, the completions, the exported page and the viewer's types
 * are all made from these declarations.
 *
 * A question computes a result from a request, and knows neither of terminals nor of HTTP. Its renderers turn that
 * result into text or JSON. */
#ifndef HF_QUERY_QUESTION_H
#define HF_QUERY_QUESTION_H

#include "query/options.h"
#include "query/session.h"
#include "render/json.h"
#include "render/text.h"

typedef struct hf_question hf_question;

/* The settings have been checked against the question's options. */
typedef struct {
    const hf_question *question;
    hf_session *session;
    const hf_settings *settings;
    size_t limit;
    hf_warnings *warnings; /* of this answer; its sources' warnings go there too */

    size_t file_count;
    hf_session_file **files;
    hf_session_file *file;     /* the first; open unless the question takes many */
    hf_session_file *new_file; /* the last; likewise */

    bool has_failed; /* set by a question whose answer is a verdict, to make the command exit with 1 */
} hf_request;

/* The result is rendered into `text` if that is not NULL and the question has a text, and otherwise into `object`. */
typedef struct {
    hf_text *text;
    json_t *object;
} hf_reply;

typedef enum {
    HF_ONE_FILE,
    HF_TWO_FILES,    /* an old and a new one, which may be the same */
    HF_SUMMED_FILES, /* one that lacks what was asked for is left out with a warning, unless all do */
    HF_EVERY_FILE,   /* one that lacks it is an error */
} hf_file_use;

/* A question with a limit has the option `limit`. An answer that is too large to serve is asked for again with less. */
typedef struct {
    const char *of; /* what it counts, such as "rows"; NULL without a limit */
    size_t served;  /* a route's default */
    size_t most;    /* a route's maximum */
    size_t shown;   /* the command's default; 0 if it is the route's, and SIZE_MAX for all */
} hf_limit;

/* What an exported page has answers about, with the settings that export/page/subjects.c names each by. */
typedef enum {
    HF_ABOUT_FILE = 1 << 0,
    HF_ABOUT_MOMENT = 1 << 1,    /* at: the whole run, the peak, the end, the largest snapshot */
    HF_ABOUT_MARK = 1 << 2,      /* at: the first marks and snapshots */
    HF_ABOUT_CPU = 1 << 3,       /* cpu */
    HF_ABOUT_FUNCTION = 1 << 4,  /* at or cpu, function */
    HF_ABOUT_SOURCE = 1 << 5,    /* at or cpu, name */
    HF_ABOUT_THREAD = 1 << 6,    /* thread */
    HF_ABOUT_CHANGE = 1 << 7,    /* from, to, perhaps cpu */
    HF_ABOUT_GROWTH = 1 << 8,    /* from, to: the first and the last snapshot */
    HF_ABOUT_SNAPSHOT = 1 << 9,  /* at */
    HF_ABOUT_LARGEST = 1 << 10,  /* at: the largest snapshot */
    HF_ABOUT_ROW = 1 << 11,      /* at, pattern: a row of a snapshot's table */
    HF_ABOUT_NODE = 1 << 12,     /* at, by, node */
    HF_ABOUT_HOLDER = 1 << 13,   /* at, by, holder: the very largest nodes */
    HF_ABOUT_TIMELINE = 1 << 14, /* limit, as suits its size */
    HF_ABOUT_TASK = 1 << 15,     /* task */
    HF_ABOUT_NATIVE = 1 << 16,   /* heap */
} hf_subject;

typedef struct {
    unsigned about;         /* hf_subject bits */
    hf_setting settings[2]; /* besides the subject's */
    const char *for_each;   /* an option of HF_TYPE_CHOICE, to get an answer for each choice; may be NULL */
} hf_excerpt;

struct hf_question {
    const char *name;    /* of the command */
    const char *route;   /* after api/; NULL if it is the name */
    const char *summary; /* one short line */

    /* A question that only has JSON leaves these out, and the help lists it apart. cli/command.h describes them. */
    unsigned rank;
    const char *description;
    const char *examples;

    hf_file_use files;
    hf_limit limit;
    hf_option_groups options; /* at most HF_MAX_OPTION_GROUPS - 2 */
    hf_error *(*answer)(hf_request *request, hf_reply *reply);

    /* What an exported page holds; of two excerpts that differ only in their limit, the first. `refinements` names the
     * options that only add detail, between spaces: the page answers without them. */
    hf_excerpt excerpts[5];
    const char *refinements;

    /* The JSON but for `warnings`, as a TypeScript type. `types` may declare interfaces and types, which every question
     * can then name. Tests hold real answers to these. */
    const char *shape;
    const char *types;
};

/* Ends in NULL. */
extern const hf_question *const hf_questions[];

/* Defines the function `answer` from the type of the result and these functions:
 *
 *     hf_error *compute(hf_request *request, type *result);     fills in a zeroed result
 *     void deinit(type *result);                                may be NULL
 *     json_t *as_json(const type *result);
 *     void as_text(const type *result, hf_text *text);          may be NULL
 *
 * The result may borrow from the request, and from the files that are open when `compute` returns. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define HF_DEFINE_ANSWER(type, compute, deinit, as_json, as_text)                                                      \
    static hf_error *answer(hf_request *request, hf_reply *reply)                                                      \
    {                                                                                                                  \
        void (*render_text)(const type *, hf_text *) = as_text;                                                        \
        void (*release)(type *) = deinit;                                                                              \
        type result = {0};                                                                                             \
        hf_error *error = compute(request, &result);                                                                   \
        if (!error && reply->text && render_text)                                                                      \
            render_text(&result, reply->text);                                                                         \
        else if (!error && !(reply->object = as_json(&result)))                                                        \
            error = &hf_out_of_memory;                                                                                 \
        if (release)                                                                                                   \
            release(&result);                                                                                          \
        return error;                                                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const char *hf_question_route(const hf_question *question)
{
    return question->route ? question->route : question->name;
}

static inline bool hf_question_takes_many(const hf_question *question)
{
    return question->files == HF_SUMMED_FILES || question->files == HF_EVERY_FILE;
}

/* Checks the settings, opens the files and answers. The caller fills in the request up to `files`. */
hf_error *hf_request_answer(hf_request *request, hf_reply *reply) HF_MUST_USE;

/* The value of an option of each type. A text is NULL if it was not given, and a choice is an index, by default 0. */
const char *hf_request_text(const hf_request *request, const char *name);
size_t hf_request_count(const hf_request *request, const char *name, size_t otherwise);
unsigned hf_request_choice(const hf_request *request, const char *name);

/* The file that an option of HF_TYPE_FILE names, open until the answer has been rendered; NULL if it was not given. */
hf_error *hf_request_named_file(hf_request *request, const char *name, hf_session_file **file_out) HF_MUST_USE;

/* Opens each of the request's files in turn for `visit`. Unless the session keeps them, each but the last is closed
 * before the next is opened, so a result can borrow from its file only if `file_count` is 1. */
typedef hf_error *hf_file_visitor(hf_request *request, hf_session_file *file, void *result);
hf_error *hf_request_each_file(hf_request *request, hf_file_visitor *visit, void *result) HF_MUST_USE;

#endif
