/* An input's lines are queries to one session of the viewer, and then the parts of a request that the guard reads. */
#include "fuzz.h"

#include "base/memory.h"
#include "linux/jobs.h"
#include "query/route.h"
#include "server/guard.h"

enum {
    LINE_COUNT = 3
};

static const char *const paths[] = {
    "tests/fuzz/seeds/holdfast/everything.holdfast",
    "tests/fuzz/seeds/holdfast/snapshots.holdfast",
    "tests/fixtures/timeline/lwt-probe.ctf",
    "tests/fixtures/ghc/leak-hT.hp",
    "tests/fuzz/seeds/perf/threads.txt",
};

static void start_session(hf_session *session)
{
    static hf_source *sources[HF_COUNT(paths)];
    static hf_warnings warnings[HF_COUNT(paths)];
    for (size_t index = 0; index < HF_COUNT(paths); index++) {
        if (!sources[index])
            fuzz_require_ok(hf_source_open(paths[index], NULL, &warnings[index], &sources[index]));
        fuzz_require_ok(hf_session_add_source(session, sources[index]));
    }
    fuzz_require_ok(hf_session_add_source_directory(session, "tests/fuzz"));
}

static void ask(hf_session *session, char *query)
{
    static const job any_query = {"/"};
    hf_buffer answer = {0};
    hf_buffer bounded = {0};
    /* SQL can loop for as long as the server lets it. Of two values, a route takes the last. */
    hf_buffer_printf(&bounded, "%s%s", query,
                     strncmp(query, "query?", 6) == 0 ? "&max-time=200ms&max-memory=50MB" : "");
    hf_error *error = job_query(session, (char *)hf_buffer_text(&bounded), &answer);
    hf_buffer_deinit(&bounded);
    fuzz_require(error || (answer.length <= HF_MAX_ANSWER_BYTES && !job_output_problem(&any_query, &answer)));
    fuzz_accept(error, NULL);
    hf_buffer_deinit(&answer);
}

static void check_guard(const hf_credentials *credentials)
{
    static const hf_guard guard = {"0123456789abcdef0123456789abcdef"};
    if (!hf_guard_refusal(&guard, credentials))
        fuzz_require(strstr(credentials->path, guard.token) == credentials->path + 1);
}

void fuzz_queries(uint8_t *bytes, size_t length)
{
    char *text = hf_duplicate((const char *)bytes, length);
    char *rest = text;
    char *lines[LINE_COUNT];
    for (size_t index = 0; index < LINE_COUNT; index++)
        lines[index] = strsep(&rest, "\n");
    check_guard(&(hf_credentials){lines[0], lines[1], lines[2]});

    hf_session session = {.keeps = true};
    start_session(&session);
    for (size_t index = 0; index < LINE_COUNT && lines[index]; index++)
        ask(&session, lines[index]);
    hf_session_deinit(&session);
    hf_free(text);
}
