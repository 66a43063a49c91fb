#include "capture/names_tool.h"

#include <stdio.h>

#include "capture/launch/launch.h"
#include "os/os.h"

/* What a reader prints in place of a table. */
static const char other_compiler[] = "other compiler";

typedef struct {
    const hf_names_question *question;
    hf_buffer *table;
    hf_buffer scratch;
    hf_buffer cache; /* empty if there can be none */
    hf_buffer path;
    hf_buffer text;
    hf_vector(const char *) arguments;
    bool is_answered;
} asker;

/* Leaves the file's path in `path`. */
static hf_error *write_scratch_file(asker *state, const char *name, hf_slice contents)
{
    state->path.length = 0;
    hf_buffer_printf(&state->path, "%s/%s", hf_buffer_text(&state->scratch), name);
    const char *path = hf_buffer_text(&state->path);
    HF_TRY(hf_buffer_error(&state->path));
    hf_handle file;
    HF_TRY(hf_system_error(path, "cannot create it", hf_handle_open(path, HF_ACCESS_CREATE, &file)));
    const char *cause = hf_handle_write(&file, contents.text, contents.length);
    hf_handle_close(&file);
    return hf_system_error(path, "cannot write it", cause);
}

static hf_error *pass_request(asker *state)
{
    const hf_strings *request = state->question->request;
    for (hf_string_id line = 1; line < hf_strings_count(request); line++)
        hf_buffer_printf(&state->text, "%s\n", hf_strings_text(request, line));
    hf_slice text = hf_slice_of(hf_buffer_text(&state->text));
    HF_TRY(hf_buffer_error(&state->text));
    HF_TRY(write_scratch_file(state, "request", text));
    bool is_set = hf_environment_set("HOLDFAST_TYPES_REQUEST", hf_buffer_text(&state->path)) &&
                  hf_environment_set("HOLDFAST_TYPES_CACHE", hf_buffer_text(&state->cache));
    return is_set ? NULL : &hf_out_of_memory;
}

static hf_error *ask_reader(asker *state, const char *reader)
{
    char started[32];
    (void)snprintf(started, sizeof started, "%.6f", state->question->started);
    state->arguments.count = 0;
    HF_TRY(hf_vector_push(&state->arguments, reader));
    HF_TRY(hf_vector_push(&state->arguments, state->question->executable));
    HF_TRY(hf_vector_push(&state->arguments, started));
    for (const char *const *directory = state->question->directories; *directory; directory++)
        HF_TRY(hf_vector_push(&state->arguments, *directory));
    HF_TRY(hf_vector_push(&state->arguments, NULL));

    hf_buffer *table = state->table;
    size_t start = table->length;
    HF_TRY(hf_tool_run((char *const *)state->arguments.items, table));
    state->is_answered =
        !hf_slice_equals((hf_slice){hf_buffer_text(table) + start, table->length - start}, other_compiler);
    if (!state->is_answered)
        table->length = start;
    return NULL;
}

static hf_error *unless_absent(hf_error *error)
{
    if (!error || error->kind != HF_ERROR_ABSENT)
        return error;
    hf_error_destroy(error);
    return NULL;
}

#ifdef _WIN32

/* A compiler here needs Cygwin's or MSVC's tools, so no reader is built. But each opam switch that has the library has
 * its reader too. */
#define NO_READER                                                                                                      \
    "holdfast-types.exe is not on PATH, so names and types from build files are missing; run `opam install holdfast` " \
    "in the program's switch of OCaml %.*s, and put that switch on PATH"
#define OTHER_READER "put the holdfast-types.exe of its own switch first on PATH"

static void find_cache(hf_buffer *cache)
{
    if (!hf_cache_directory("names", cache))
        cache->length = 0;
}

static hf_error *ask_reader_of_switch(void *context, const char *name)
{
    asker *state = context;
    state->text.length = 0;
    hf_buffer_printf(&state->text, "%s\\%s\\bin\\holdfast-types.exe", hf_buffer_text(&state->path), name);
    return state->is_answered ? NULL : unless_absent(ask_reader(state, hf_buffer_text(&state->text)));
}

static hf_error *ask_other_readers(asker *state)
{
    const char *root = hf_environment("OPAMROOT");
    const char *local = hf_environment("LOCALAPPDATA");
    state->path.length = 0;
    if (root && *root)
        hf_buffer_append_text(&state->path, root);
    else if (local && *local)
        hf_buffer_printf(&state->path, "%s\\opam", local);
    if (state->path.length == 0 || hf_path_kind_of(hf_buffer_text(&state->path)) != HF_PATH_DIRECTORY)
        return NULL;
    return hf_directory_list(hf_buffer_text(&state->path), ask_reader_of_switch, state);
}

#else

#define NO_READER "holdfast-types is not on PATH, and cannot be built without the program's own OCaml %.*s"
#define OTHER_READER "put its own ocamlopt on PATH"

static bool has_directory(hf_buffer *path)
{
    hf_error_destroy(hf_directory_create(hf_buffer_text(path)));
    return hf_path_kind_of(hf_buffer_text(path)) == HF_PATH_DIRECTORY;
}

static void find_cache(hf_buffer *cache)
{
    const char *base = hf_environment("XDG_CACHE_HOME");
    const char *home = hf_environment("HOME");
    if (base && base[0] == '/')
        hf_buffer_append_text(cache, base);
    else if (home && home[0] == '/')
        hf_buffer_printf(cache, "%s/.cache", home);

    static const char *const steps[] = {"", "/holdfast", "/names"};
    for (size_t index = 0; index < HF_COUNT(steps) && cache->length > 0; index++) {
        hf_buffer_append_text(cache, steps[index]);
        if (!has_directory(cache))
            cache->length = 0;
    }
}

/* Leaves in `text` the path of the reader for the compiler with that number, or nothing. */
static hf_error *build_reader(asker *state, unsigned number)
{
    char version[64];
    char ordinal[16];
    hf_slice wanted = state->question->version;
    (void)snprintf(version, sizeof version, "%.*s", (int)wanted.length, wanted.text);
    (void)snprintf(ordinal, sizeof ordinal, "%u", number);
    const char *arguments[] = {"/bin/sh",
                               hf_buffer_text(&state->path),
                               hf_buffer_text(&state->cache),
                               version,
                               state->question->was_just_run ? state->question->executable : "",
                               ordinal,
                               NULL};
    state->text.length = 0;
    HF_TRY(hf_tool_run((char *const *)arguments, &state->text));
    state->text.length -= state->text.length > 0;
    return NULL;
}

/* Only a compiler's reader can tell whether it has the program's patch level and options, such as flambda. */
static hf_error *ask_other_readers(asker *state)
{
    HF_TRY(write_scratch_file(state, "build.sh", hf_reader_bundle));
    for (unsigned number = 1; !state->is_answered; number++) {
        HF_TRY(build_reader(state, number));
        if (state->text.length == 0)
            break;
        HF_TRY(ask_reader(state, hf_buffer_text(&state->text)));
    }
    return NULL;
}

#endif

static hf_error *ask(asker *state)
{
    const hf_names_question *question = state->question;
    find_cache(&state->cache);
    HF_TRY(pass_request(state));
    hf_error *error = ask_reader(state, "holdfast-types");
    bool is_installed = !error;
    HF_TRY(unless_absent(error));
    if (!state->is_answered && question->may_build && state->cache.length > 0)
        HF_TRY(unless_absent(ask_other_readers(state)));
    if (state->is_answered)
        return NULL;
    if (is_installed)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "%s: it was not built by the OCaml that built holdfast-types, so its build files are "
                               "not read; " OTHER_READER,
                               question->executable);
    return hf_error_create(HF_ERROR_ABSENT, NO_READER, (int)question->version.length, question->version.text);
}

hf_error *hf_ask_names_tool(const hf_names_question *question, hf_buffer *table)
{
    asker state = {question, table};
    hf_error *error = hf_scratch_directory_create(&state.scratch);
    if (!error) {
        error = ask(&state);
        hf_scratch_directory_remove(hf_buffer_text(&state.scratch));
    }
    hf_buffer_deinit(&state.scratch);
    hf_buffer_deinit(&state.cache);
    hf_buffer_deinit(&state.path);
    hf_buffer_deinit(&state.text);
    hf_vector_deinit(&state.arguments);
    return error;
}
