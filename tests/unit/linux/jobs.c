#include "jobs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/arguments.h"
#include "export/exporter.h"
#include "query/route.h"

enum {
    ANY = 1 << 8,
    SNAPSHOTS = 1 << 9,
    MAX_WORDS = 24,
};

static const struct {
    unsigned contents; /* one of them is enough */
    const char *text;
} known_jobs[] = {
    {ANY, "info FILE"},
    {ANY, "info FILE --json"},
    {ANY, "/overview"},
    {ANY, "explain FILE"},
    {ANY, "/explain"},
    {HF_HAS_MEMORY, "top FILE"},
    {HF_HAS_MEMORY, "top FILE --at peak --by line --json"},
    {HF_HAS_MEMORY, "top FILE --at end --by module --inclusive --focus a --hide e"},
    {HF_HAS_MEMORY, "top FILE --by file --lifetime 1us.. --size ..1kB"},
    {HF_HAS_MEMORY, "tree FILE --at peak"},
    {HF_HAS_MEMORY, "tree FILE --callers --keep-recursion --json"},
    {HF_HAS_MEMORY, "diff FILE --from peak --to end"},
    {HF_HAS_MEMORY, "top FILE FILE --at peak"},
    {HF_HAS_MEMORY, "dump FILE"},
    {HF_HAS_MEMORY, "check FILE --max-peak 1kB --max-allocated 1kB --baseline FILE"},
    {HF_HAS_MEMORY, "export FILE --to memtrace --subsample 3 --strip-names -o OUT"},
    {HF_HAS_MEMORY, "/memory?points=20&focus=a"},
    {HF_HAS_MEMORY, "/flame?at=peak&search=a"},
    {HF_HAS_MEMORY, "/lifetimes"},
    {HF_HAS_ALLOCATIONS, "lifetimes FILE FILE --limit 2"},
    {HF_HAS_MEMORY, "/diff/flame?from=peak&to=end&direction=callers"},
    {HF_HAS_CPU, "top FILE --cpu"},
    {HF_HAS_CPU, "top FILE --cpu --by line --inclusive --json"},
    {HF_HAS_CPU, "tree FILE --cpu --callers"},
    {HF_HAS_CPU, "diff FILE FILE --cpu"},
    {HF_HAS_CPU, "dump FILE --cpu --json"},
    {HF_HAS_CPU, "export FILE --to firefox --cpu -o OUT"},
    {HF_HAS_CPU, "export FILE --to pprof --cpu -o OUT"},
    {HF_HAS_CPU, "/flame?cpu"},
    {HF_HAS_CPU, "/cpu/threads?points=20&focus=a"},
    {HF_HAS_CPU, "/cpu/chart"},
    {HF_HAS_NATIVE, "top FILE --heap native --at peak"},
    {HF_HAS_NATIVE, "export FILE --to pprof --heap native -o OUT"},
    {HF_HAS_NATIVE, "/memory?heap=native&points=20"},
    {HF_HAS_TIMELINE, "gc FILE"},
    {HF_HAS_TIMELINE, "gc FILE --json"},
    {HF_HAS_TIMELINE, "/timeline"},
    {HF_HAS_TIMELINE, "/timeline/view"},
    {HF_HAS_TIMELINE, "/timeline/view?search=a&limit=20"},
    {HF_HAS_TIMELINE, "/timeline/tasks"},
    {HF_HAS_TIMELINE, "/timeline/task?task=1"},
    {HF_HAS_TIMELINE, "/timeline/range"},
    {SNAPSHOTS, "heap FILE"},
    {SNAPSHOTS, "heap FILE --by site"},
    {SNAPSHOTS, "heap FILE --by type --json"},
    {SNAPSHOTS, "heap FILE --by ref"},
    {SNAPSHOTS, "heap FILE --by owner --demote . --json"},
    {SNAPSHOTS, "heap FILE --tree --under ."},
    {SNAPSHOTS, "diff FILE --by owner"},
    {SNAPSHOTS, "why FILE ."},
    {SNAPSHOTS, "why FILE a --json"},
    {SNAPSHOTS, "diff FILE FILE"},
    {SNAPSHOTS, "waste FILE"},
    {SNAPSHOTS, "check FILE --max-retained a=1kB --unreachable . --from e"},
    {SNAPSHOTS, "export FILE --to folded --retained -o OUT"},
    {SNAPSHOTS, "/query?sql=SELECT *,path(id) FROM nodes LEFT JOIN edges ON target=id ORDER BY owner&limit=99"},
    {SNAPSHOTS, "query FILE SELECT*FROM(samples),(roots) --csv --limit 9"},
    {SNAPSHOTS, "/heap/icicle"},
    {SNAPSHOTS, "/heap/children?node=1"},
    {SNAPSHOTS, "/heap/selection?node=2"},
    {SNAPSHOTS, "/heap/holders?pattern=."},
    {SNAPSHOTS, "/heap/flame?holder=1"},
};

static void require(bool condition, const char *action)
{
    if (condition)
        return;
    perror(action);
    abort();
}

static char *new_job(job_list *jobs)
{
    require(jobs->count < JOB_MAX_COUNT, "too many jobs");
    return jobs->items[jobs->count++].text;
}

void jobs_for(const hf_profile *profile, job_list *jobs_out)
{
    unsigned contents = ANY | profile->contents | (profile->snapshots.count ? SNAPSHOTS : 0);
    jobs_out->count = 0;
    for (size_t index = 0; index < HF_COUNT(known_jobs); index++) {
        if (known_jobs[index].contents & contents)
            snprintf(new_job(jobs_out), JOB_MAX_BYTES, "%s", known_jobs[index].text);
    }
    for (const hf_exporter *const *exporter = hf_exporters; *exporter; exporter++)
        snprintf(new_job(jobs_out), JOB_MAX_BYTES, "export FILE --to %s -o OUT", (*exporter)->name);
}

void job_context_deinit(job_context *context)
{
    hf_buffer_deinit(&context->printed);
    hf_warnings_deinit(&context->warnings);
}

hf_error *job_query(hf_session *session, char *query, hf_buffer *answer)
{
    const char *route = strsep(&query, "?");
    hf_setting parameters[MAX_WORDS];
    hf_settings settings = {.items = parameters};
    while (query && settings.count < MAX_WORDS) {
        char *value = strsep(&query, "&");
        const char *name = strsep(&value, "=");
        parameters[settings.count++] = (hf_setting){name, value ? value : ""};
    }
    return hf_route_answer(session, route, &settings, answer);
}

static hf_error *run_query(char *query, job_context *context)
{
    hf_source *source;
    HF_TRY(hf_source_open(context->input, NULL, &context->warnings, &source));
    hf_session session = {.keeps = true};
    hf_error *error = hf_session_add_source(&session, source);
    if (!error)
        error = job_query(&session, query, &context->printed);
    hf_session_deinit(&session);
    hf_source_close(source);
    return error;
}

static hf_error *run_words(char **words, hf_invocation *invocation)
{
    const hf_command *command;
    bool wants_help = false;
    HF_TRY(hf_command_find(words[0], &command));
    HF_TRY(hf_arguments_parse(command, words + 1, invocation, &wants_help));
    return command->run(invocation);
}

static hf_error *run_command(char *line, job_context *context)
{
    char *words[MAX_WORDS + 1] = {0};
    for (size_t count = 0; line && count < MAX_WORDS; count++) {
        char *word = strsep(&line, " ");
        if (strcmp(word, "FILE") == 0)
            word = (char *)context->input;
        words[count] = strcmp(word, "OUT") == 0 ? (char *)context->output : word;
    }
    hf_invocation invocation = {0};
    hf_error *error = run_words(words, &invocation);
    context->warnings = invocation.warnings;
    invocation.warnings = (hf_warnings){0};
    hf_invocation_deinit(&invocation);
    return error;
}

static hf_error *run_command_capturing(char *line, job_context *context)
{
    int capture = memfd_create("printed", 0);
    int standard = dup(STDOUT_FILENO);
    require(capture >= 0 && standard >= 0 && dup2(capture, STDOUT_FILENO) >= 0, "capturing the output");
    hf_error *error = run_command(line, context);
    dup2(standard, STDOUT_FILENO);
    close(standard);

    char block[4096];
    lseek(capture, 0, SEEK_SET);
    for (ssize_t length; (length = read(capture, block, sizeof block)) > 0;)
        hf_buffer_append(&context->printed, block, (size_t)length);
    close(capture);
    return error ? error : hf_buffer_error(&context->printed);
}

hf_error *job_run(job work, job_context *context)
{
    job_context_deinit(context);
    return work.text[0] == '/' ? run_query(work.text + 1, context) : run_command_capturing(work.text, context);
}

static const char *json_problem(const hf_buffer *printed)
{
    json_t *object = json_loadb((const char *)printed->bytes, printed->length, JSON_ALLOW_NUL, NULL);
    bool has_warnings = json_is_array(json_object_get(object, "warnings"));
    json_decref(object);
    return has_warnings ? NULL : "it is not a JSON object with warnings";
}

const char *job_output_problem(const job *work, const hf_buffer *printed)
{
    if (work->text[0] == '/' || strstr(work->text, "--json"))
        return json_problem(printed);

    for (size_t offset = 0; offset < printed->length;) {
        uint32_t character;
        size_t length = hf_utf8_decode((const char *)printed->bytes + offset, printed->length - offset, &character);
        if (length == 0)
            return "it is not UTF-8";
        if ((character < ' ' && character != '\n') || (character >= 0x7f && character < 0xa0))
            return "it has a control character";
        offset += length;
    }
    return NULL;
}

int job_fsync_error;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's name for it is reserved. */
int fsync(int descriptor)
{
    (void)descriptor;
    errno = job_fsync_error;
    return job_fsync_error ? -1 : 0;
}

const char *job_input_file(const void *bytes, size_t length)
{
    static int descriptor;
    static char path[32];
    if (!path[0]) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, length, 0) == (ssize_t)length,
            "writing the input");
    return path;
}
