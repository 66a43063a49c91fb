#include "server/summary.h"

#include "server/page.h"

enum {
    GROUP_BUDGET_BYTES = 3000000
};

struct hf_page_summary {
    hf_session *session;
    json_t *answers;
    json_t *left_out;
    size_t remaining_bytes; /* of the current group's budget */
    size_t over_budget;     /* answers that did not fit */

    /* Reused from one answer to the next. */
    hf_settings query;
    hf_buffer key;
    hf_buffer text;
};

static void append_url_encoded(hf_buffer *key, const char *value)
{
    for (const unsigned char *next = (const unsigned char *)value; *next; next++) {
        if (*next <= ' ' || *next > '~' || strchr("%&+=#?", *next))
            hf_buffer_printf(key, "%%%02X", *next);
        else
            hf_buffer_u8(key, *next);
    }
}

static hf_error *start_query(hf_page_summary *summary, const char *route, const hf_setting *query)
{
    summary->query.count = 0;
    summary->key.length = 0;
    hf_buffer_append_text(&summary->key, route);

    char separator = '?';
    for (const hf_setting *setting = query; setting->name; setting++) {
        if (!setting->value)
            continue;
        HF_TRY(hf_vector_push(&summary->query, *setting));
        if (hf_is_listed(setting->name, "limit points inclusive"))
            continue;
        hf_buffer_printf(&summary->key, "%c%s=", separator, setting->name);
        append_url_encoded(&summary->key, setting->value);
        separator = '&';
    }
    hf_buffer_u8(&summary->key, '\0');
    return hf_buffer_error(&summary->key);
}

static hf_error *add_answer(hf_page_summary *summary, const char *route, const char *key)
{
    if (summary->remaining_bytes == 0) {
        summary->over_budget++;
        return NULL;
    }

    hf_error *error = hf_route_answer(summary->session, route, &summary->query, &summary->text);
    if (error && (error->kind == HF_ERROR_ABSENT || error->kind == HF_ERROR_LIMIT)) {
        summary->over_budget += error->kind == HF_ERROR_LIMIT;
        hf_error_destroy(error);
        return NULL;
    }
    HF_TRY(error);

    size_t cost = summary->text.length + strlen(key);
    if (cost > summary->remaining_bytes) {
        summary->remaining_bytes = 0;
        summary->over_budget++;
        return NULL;
    }
    summary->remaining_bytes -= cost;
    json_t *answer = json_loadb((const char *)summary->text.bytes, summary->text.length, JSON_ALLOW_NUL, NULL);
    return json_object_set_new(summary->answers, key, answer) == 0 ? NULL : &hf_out_of_memory;
}

hf_error *hf_page_summary_add(hf_page_summary *summary, const char *route, const hf_setting *query,
                              const json_t **answer_out)
{
    HF_TRY(start_query(summary, route, query));
    const char *key = (const char *)summary->key.bytes;
    if (!json_object_get(summary->answers, key))
        HF_TRY(add_answer(summary, route, key));
    if (answer_out)
        *answer_out = json_object_get(summary->answers, key);
    return NULL;
}

hf_error *hf_page_summary_info(hf_page_summary *summary, const json_t **info_out)
{
    const json_t *files;
    HF_TRY(HF_SUMMARISE(summary, "files", &files, {0}));
    *info_out = json_object_get(json_array_get(json_object_get(files, "files"), 0), "info");
    return NULL;
}

const char *hf_answer_text(const json_t *answer, const char *list, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(json_object_get(answer, list), index), key));
}

hf_error *hf_page_summary_leave_out(hf_page_summary *summary, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    summary->text.length = 0;
    hf_buffer_vprintf(&summary->text, format, values);
    va_end(values);

    json_t *sentence = hf_json_name(hf_buffer_text(&summary->text));
    if (json_array_append_new(summary->left_out, sentence) != 0)
        return &hf_out_of_memory;
    return hf_buffer_error(&summary->text);
}

static hf_error *collect_answers(hf_page_summary *summary)
{
    for (hf_page_section *const *group = hf_page_sections; *group; group++) {
        summary->remaining_bytes = GROUP_BUDGET_BYTES;
        HF_TRY((*group)(summary, summary->session->files.items));
    }
    if (summary->over_budget == 0)
        return NULL;
    return hf_page_summary_leave_out(summary, "%zu further views did not fit in the page.", summary->over_budget);
}

static hf_error *write_page(hf_page_summary *summary, hf_buffer *page)
{
    if (!summary->answers || !summary->left_out)
        return &hf_out_of_memory;
    HF_TRY(collect_answers(summary));

    json_t *object = json_pack("{s:O, s:O}", "answers", summary->answers, "left_out", summary->left_out);
    if (!object)
        return &hf_out_of_memory;
    summary->text.length = 0;
    HF_TRY(hf_json_finish(object, summary->session->files.items->warnings, &summary->text));
    hf_page_append_standalone(page, &summary->text);
    return hf_buffer_error(page);
}

hf_error *hf_page_export(hf_session *session, hf_buffer *page)
{
    hf_page_summary summary = {.session = session, .answers = json_object(), .left_out = json_array()};
    hf_error *error = write_page(&summary, page);
    json_decref(summary.answers);
    json_decref(summary.left_out);
    hf_vector_deinit(&summary.query);
    hf_buffer_deinit(&summary.key);
    hf_buffer_deinit(&summary.text);
    return error;
}
