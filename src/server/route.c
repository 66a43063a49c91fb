#include "server/route.h"

static const hf_route *find_route(const char *path)
{
    for (const hf_route_group *const *group = hf_route_groups; *group; group++) {
        for (const hf_route *route = (*group)->routes; route->path; route++) {
            if (strcmp(route->path, path) == 0)
                return route;
        }
    }
    return NULL;
}

static bool takes_parameter(const hf_route *route, const char *name)
{
    return hf_is_listed(name, route->max_limit ? "file limit" : "file") || hf_is_listed(name, route->parameters);
}

static hf_error *check_parameters(const hf_route *route, const hf_settings *query)
{
    for (size_t i = 0; i < query->count; i++) {
        const char *name = query->items[i].name;
        if (!takes_parameter(route, name))
            return hf_error_create(HF_ERROR_USAGE, "%s has no parameter \"%s\"; it takes: file %s%s", route->path, name,
                                   route->max_limit ? "limit " : "", route->parameters);
    }
    return NULL;
}

/* Leaves `*file` alone if the query does not have `key`. */
static hf_error *choose_file(hf_session *session, const hf_settings *query, const char *key, hf_viewed_file **file)
{
    size_t index = (size_t)(*file - session->files.items);
    HF_TRY(hf_settings_count(query, key, &index));
    if (index >= session->files.count)
        return hf_error_create(HF_ERROR_ABSENT, "there is no file %s; they are numbered from 0 to %zu",
                               hf_settings_get(query, key), session->files.count - 1);
    *file = &session->files.items[index];
    return NULL;
}

static void copy_warnings(const hf_warnings *from, hf_warnings *to)
{
    for (size_t i = 0; i < hf_warnings_count(from); i++)
        hf_warn(to, "%s", hf_warnings_text(from, i));
}

static hf_error *render(const hf_route *route, const hf_request *request, hf_buffer *output)
{
    hf_viewed_file *files[] = {request->file, request->new_file};
    hf_warnings warnings = {0};
    for (size_t i = 0; i < HF_COUNT(files); i++)
        files[i]->source->warnings = &warnings;

    json_t *object = NULL;
    hf_error *error = route->answer(request, &object);
    for (size_t i = 0; i < HF_COUNT(files); i++) {
        files[i]->source->warnings = files[i]->warnings;
        copy_warnings(files[i]->warnings, &warnings);
    }

    output->length = 0;
    if (!error)
        error = object ? hf_json_finish(object, &warnings, output) : &hf_out_of_memory;
    hf_warnings_deinit(&warnings);
    return error;
}

/* `settings` is the request's, and ends in `limit`. */
static hf_error *render_within_bound(const hf_route *route, hf_request *request, hf_settings *settings,
                                     hf_buffer *output)
{
    for (;;) {
        char limit[24];
        snprintf(limit, sizeof limit, "%zu", request->limit);
        settings->items[settings->count - 1].value = limit;
        HF_TRY(render(route, request, output));
        if (output->length <= HF_MAX_ANSWER_BYTES)
            return NULL;
        if (request->limit <= 1)
            return hf_error_create(HF_ERROR_LIMIT, "the answer would take %zu bytes, and at most %d are sent",
                                   output->length, HF_MAX_ANSWER_BYTES);
        request->limit /= 2;
    }
}

static hf_error *copy_with_limit(const hf_settings *query, hf_settings *settings)
{
    for (size_t i = 0; i < query->count; i++)
        HF_TRY(hf_vector_push(settings, query->items[i]));
    return hf_vector_push(settings, (hf_setting){"limit", ""});
}

hf_error *hf_route_answer(hf_session *session, const char *path, const hf_settings *query, hf_buffer *output)
{
    const hf_route *route = find_route(path);
    if (!route)
        return hf_error_create(HF_ERROR_ABSENT, "there is no route \"%s\"", path);
    HF_TRY(check_parameters(route, query));

    hf_settings settings = {0};
    hf_request request = {session, &settings, session->files.items, NULL, route->default_limit};
    HF_TRY(choose_file(session, query, "file", &request.file));
    request.new_file = request.file;
    HF_TRY(choose_file(session, query, "new-file", &request.new_file));
    HF_TRY(hf_settings_count(query, "limit", &request.limit));
    request.limit = HF_MIN(request.limit, route->max_limit);

    hf_error *error = copy_with_limit(query, &settings);
    if (!error)
        error = render_within_bound(route, &request, &settings, output);
    hf_vector_deinit(&settings);
    return error;
}
