#include "query/route.h"

typedef hf_vector(hf_session_file *) file_list;

const hf_question *hf_route_find(const char *route)
{
    for (const hf_question *const *question = hf_questions; *question; question++) {
        if (strcmp(hf_question_route(*question), route) == 0)
            return *question;
    }
    return NULL;
}

static hf_error *check_parameter(const hf_question *question, const char *name)
{
    hf_buffer names = {0};
    hf_buffer_printf(&names, "file%s%s", question->files == HF_TWO_FILES ? " new-file" : "",
                     question->limit.of ? " limit" : "");
    for (const hf_option *option = NULL; (option = hf_option_next(question->options, option));)
        hf_buffer_printf(&names, " %s", option->name);

    const char *text = hf_buffer_text(&names);
    hf_error *error = hf_buffer_error(&names);
    if (!error && !hf_is_listed(name, text))
        error = hf_error_create(HF_ERROR_USAGE, "%s has no parameter \"%s\"; it takes: %s", hf_question_route(question),
                                name, text);
    hf_buffer_deinit(&names);
    return error;
}

static hf_error *add_file(hf_session *session, const char *name, const char *number, file_list *files)
{
    hf_session_file *file;
    HF_TRY(hf_session_find(session, name, number, &file));
    return hf_vector_push(files, file);
}

static hf_error *choose_files(const hf_request *request, file_list *files)
{
    const char *number = hf_request_text(request, "file");
    if (!number || !hf_question_takes_many(request->question)) {
        HF_TRY(add_file(request->session, "file", number ? number : "0", files));
        number = hf_request_text(request, "new-file");
        return number ? add_file(request->session, "new-file", number, files) : NULL;
    }
    for (size_t position = 0; (number = hf_settings_next(request->settings, "file", &position));)
        HF_TRY(add_file(request->session, "file", number, files));
    return NULL;
}

static hf_error *render(hf_request request, hf_buffer *output)
{
    hf_warnings warnings = {0};
    hf_reply reply = {0};
    request.warnings = &warnings;
    output->length = 0;
    hf_error *error = hf_request_answer(&request, &reply);
    if (!error)
        error = hf_json_finish(reply.object, &warnings, output);
    hf_warnings_deinit(&warnings);
    return error;
}

static hf_error *render_within_bound(hf_request request, file_list *files, hf_buffer *output)
{
    HF_TRY(choose_files(&request, files));
    request.files = files->items;
    request.file_count = files->count;
    HF_TRY(hf_settings_count(request.settings, "limit", &request.limit));

    for (request.limit = HF_MIN(request.limit, request.question->limit.most);; request.limit /= 2) {
        HF_TRY(render(request, output));
        if (output->length <= HF_MAX_ANSWER_BYTES)
            return NULL;
        if (request.limit <= 1)
            return hf_error_create(HF_ERROR_LIMIT, "the answer would take %zu bytes, and at most %d are sent",
                                   output->length, HF_MAX_ANSWER_BYTES);
    }
}

hf_error *hf_route_answer(hf_session *session, const char *route, const hf_settings *query, hf_buffer *output)
{
    const hf_question *question = hf_route_find(route);
    if (!question)
        return hf_error_create(HF_ERROR_ABSENT, "there is no route \"%s\"", route);
    for (size_t i = 0; i < query->count; i++)
        HF_TRY(check_parameter(question, query->items[i].name));

    file_list files = {0};
    hf_error *error =
        render_within_bound((hf_request){question, session, query, question->limit.served}, &files, output);
    hf_vector_deinit(&files);
    return error;
}
