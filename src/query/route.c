#include "query/route.h"

typedef struct {
    hf_request request;
    hf_vector(hf_session_file *) files;
    hf_settings settings; /* the query, and then `limit` as it is in the request */
    char limit[24];
} route_call;

static const hf_route *table_route;

static hf_error *answer_from_table(hf_request *request, hf_reply *reply)
{
    HF_TRY(table_route->answer(request, &reply->object));
    return reply->object ? NULL : &hf_out_of_memory;
}

static const hf_question *find_in_table(const char *path)
{
    static hf_question question;
    for (const hf_route_group *const *group = hf_route_groups; *group; group++) {
        for (const hf_route *route = (*group)->routes; route->path; route++) {
            if (strcmp(route->path, path) != 0)
                continue;
            table_route = route;
            question = (hf_question){.name = route->path, .files = HF_TWO_FILES, .answer = answer_from_table};
            question.limit = (hf_limit){route->max_limit ? "rows" : NULL, route->default_limit, route->max_limit};
            return &question;
        }
    }
    return NULL;
}

const hf_question *hf_route_find(const char *route)
{
    for (const hf_question *const *question = hf_questions; *question; question++) {
        if (strcmp(hf_question_route(*question), route) == 0)
            return *question;
    }
    return find_in_table(route);
}

static hf_error *check_parameter(const hf_question *question, const char *name)
{
    hf_buffer names = {0};
    hf_buffer_printf(&names, "file%s%s", question->files == HF_TWO_FILES ? " new-file" : "",
                     question->limit.of ? " limit" : "");
    for (const hf_option *option = NULL; (option = hf_option_next(question->options, option));)
        hf_buffer_printf(&names, " %s", option->name);
    if (question->answer == answer_from_table)
        hf_buffer_printf(&names, " %s", table_route->parameters);

    const char *text = hf_buffer_text(&names);
    hf_error *error = hf_buffer_error(&names);
    if (!error && !hf_is_listed(name, text))
        error = hf_error_create(HF_ERROR_USAGE, "%s has no parameter \"%s\"; it takes: %s", hf_question_route(question),
                                name, text);
    hf_buffer_deinit(&names);
    return error;
}

static hf_error *add_file(route_call *call, const char *name, const char *number)
{
    hf_session_file *file;
    HF_TRY(hf_session_find(call->request.session, name, number, &file));
    return hf_vector_push(&call->files, file);
}

static hf_error *choose_files(route_call *call, const hf_settings *query)
{
    hf_file_use use = call->request.question->files;
    const char *number = hf_settings_get(query, "file");
    if (!number || use == HF_ONE_FILE || use == HF_TWO_FILES) {
        HF_TRY(add_file(call, "file", number ? number : "0"));
        number = hf_settings_get(query, "new-file");
        return number ? add_file(call, "new-file", number) : NULL;
    }
    for (size_t position = 0; (number = hf_settings_next(query, "file", &position));)
        HF_TRY(add_file(call, "file", number));
    return NULL;
}

static hf_error *render(route_call *call, hf_buffer *output)
{
    hf_warnings warnings = {0};
    hf_reply reply = {0};
    hf_request request = call->request;
    request.warnings = &warnings;
    snprintf(call->limit, sizeof call->limit, "%zu", request.limit);

    output->length = 0;
    hf_error *error = hf_request_answer(&request, &reply);
    if (!error)
        error = hf_json_finish(reply.object, &warnings, output);
    hf_warnings_deinit(&warnings);
    return error;
}

static hf_error *answer_call(route_call *call, const hf_settings *query, hf_buffer *output)
{
    hf_request *request = &call->request;
    for (size_t i = 0; i < query->count; i++) {
        HF_TRY(check_parameter(request->question, query->items[i].name));
        HF_TRY(hf_vector_push(&call->settings, query->items[i]));
    }
    HF_TRY(hf_vector_push(&call->settings, (hf_setting){"limit", call->limit}));
    HF_TRY(choose_files(call, query));
    request->files = call->files.items;
    request->file_count = call->files.count;
    HF_TRY(hf_settings_count(query, "limit", &request->limit));

    for (request->limit = HF_MIN(request->limit, request->question->limit.most);; request->limit /= 2) {
        HF_TRY(render(call, output));
        if (output->length <= HF_MAX_ANSWER_BYTES)
            return NULL;
        if (request->limit <= 1)
            return hf_error_create(HF_ERROR_LIMIT, "the answer would take %zu bytes, and at most %d are sent",
                                   output->length, HF_MAX_ANSWER_BYTES);
    }
}

hf_error *hf_route_answer(hf_session *session, const char *route, const hf_settings *query, hf_buffer *output)
{
    const hf_question *question = hf_route_find(route);
    if (!question)
        return hf_error_create(HF_ERROR_ABSENT, "there is no route \"%s\"", route);

    route_call call = {{question, session, &call.settings, question->limit.served}};
    hf_error *error = answer_call(&call, query, output);
    hf_vector_deinit(&call.files);
    hf_vector_deinit(&call.settings);
    return error;
}
