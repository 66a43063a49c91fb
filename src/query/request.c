#include "query/question.h"

static hf_error *check_option(const hf_request *request, const hf_option *option)
{
    size_t count;
    unsigned choice;
    if ((option->is_required || option->is_operand) && !hf_request_text(request, option->name))
        return hf_error_create(HF_ERROR_USAGE, "%s needs --%s %s: %s", request->question->name, option->name,
                               option->value, option->help);
    if (option->type == HF_TYPE_COUNT)
        return hf_settings_count(request->settings, option->name, &count);
    if (option->type == HF_TYPE_CHOICE)
        return hf_settings_choice(request->settings, option->name, option->choices, &choice);
    return NULL;
}

const char *hf_request_text(const hf_request *request, const char *name)
{
    return hf_settings_get(request->settings, name);
}

size_t hf_request_count(const hf_request *request, const char *name, size_t otherwise)
{
    hf_error_destroy(hf_settings_count(request->settings, name, &otherwise));
    return otherwise;
}

unsigned hf_request_choice(const hf_request *request, const char *name)
{
    unsigned choice = 0;
    const hf_option *option = hf_option_find(request->question->options, name);
    hf_error_destroy(hf_settings_choice(request->settings, name, option->choices, &choice));
    return choice;
}

/* Until the request ends, what the source warns of concerns this answer alone. */
static hf_error *use_file(hf_request *request, hf_session_file *file)
{
    HF_TRY(hf_session_open(request->session, file));
    file->source->warnings = request->warnings;
    file->is_in_use = true;
    return NULL;
}

static void release_file(hf_request *request, hf_session_file *file)
{
    if (!file->is_in_use)
        return;
    file->is_in_use = false;
    file->source->warnings = file->warnings;
    for (size_t i = 0; file->warnings != request->warnings && i < hf_warnings_count(file->warnings); i++)
        hf_warn(request->warnings, "%s", hf_warnings_text(file->warnings, i));
    if (hf_profile_running(&file->source->profile))
        hf_note_running(request->warnings, file->source->name);
    if (!request->session->keeps)
        hf_session_close(file);
}

hf_error *hf_request_named_file(hf_request *request, const char *name, hf_session_file **file_out)
{
    *file_out = NULL;
    if (!hf_request_text(request, name))
        return NULL;
    HF_TRY(hf_session_find(request->session, name, hf_request_text(request, name), file_out));
    return use_file(request, *file_out);
}

static hf_error *visit_file(hf_request *request, size_t index, hf_file_visitor *visit, void *result)
{
    if (index > 0 && !request->session->keeps)
        release_file(request, request->files[index - 1]);
    HF_TRY(use_file(request, request->files[index]));
    return visit(request, request->files[index], result);
}

hf_error *hf_request_each_file(hf_request *request, hf_file_visitor *visit, void *result)
{
    hf_error *first_lack = NULL;
    size_t count = request->file_count;
    size_t left_out = 0;
    for (size_t index = 0; index < count; index++) {
        hf_error *error = visit_file(request, index, visit, result);
        if (error && (error->kind != HF_ERROR_ABSENT || request->question->files != HF_SUMMED_FILES)) {
            hf_error_destroy(first_lack);
            return error;
        }
        left_out += error != NULL;
        if (first_lack)
            hf_error_destroy(error);
        else
            first_lack = error;
    }
    if (!first_lack || left_out == count)
        return first_lack;
    hf_warn(request->warnings, "left out %zu of %zu files%s: %s", left_out, count, left_out > 1 ? ", such as" : "",
            first_lack->message);
    hf_error_destroy(first_lack);
    return NULL;
}

static hf_error *check_and_answer(hf_request *request, hf_reply *reply)
{
    const hf_question *question = request->question;
    for (const hf_option *option = NULL; (option = hf_option_next(question->options, option));)
        HF_TRY(check_option(request, option));

    request->file = request->files[0];
    request->new_file = request->files[request->file_count - 1];
    if (!hf_question_takes_many(question)) {
        HF_TRY(use_file(request, request->file));
        HF_TRY(use_file(request, request->new_file));
    }
    return question->answer(request, reply);
}

hf_error *hf_request_answer(hf_request *request, hf_reply *reply)
{
    hf_error *error = check_and_answer(request, reply);
    for (size_t i = 0; i < request->session->files.count; i++)
        release_file(request, &request->session->files.items[i]);
    return error;
}
