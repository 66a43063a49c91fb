#include "export/page/answers.h"

#include "export/page/html.h"

enum {
    SECTION_BUDGET_BYTES = 3000000
};

static void fail_if(hf_page *page, bool is_out_of_memory)
{
    if (is_out_of_memory && !page->error)
        page->error = &hf_out_of_memory;
}

/* Words of the form NAME, for any value, or NAME=VALUE. */
static const char *list_ignored(hf_page *page, const hf_question *question)
{
    page->ignored.length = 0;
    hf_buffer_printf(&page->ignored, "limit file=0%s%s", question->refinements ? " " : "",
                     question->refinements ? question->refinements : "");
    for (const hf_option *option = NULL; (option = hf_option_next(question->options, option));) {
        const char *value = option->type == HF_TYPE_CHOICE ? option->choices[0] : option->by_default;
        if (value)
            hf_buffer_printf(&page->ignored, " %s=%s", option->name, value);
    }
    return hf_buffer_text(&page->ignored);
}

static void append_url_encoded(hf_buffer *key, const char *value)
{
    for (const unsigned char *next = (const unsigned char *)value; *next; next++) {
        if (*next <= ' ' || *next > '~' || strchr("%&+=#?", *next))
            hf_buffer_printf(key, "%%%02X", *next);
        else
            hf_buffer_u8(key, *next);
    }
}

static const char *spell_key(hf_page *page, const hf_question *question)
{
    const char *ignored = list_ignored(page, question);
    char separator = '?';
    page->key.length = 0;
    hf_buffer_append_text(&page->key, hf_question_route(question));
    for (size_t index = 0; index < page->query.count; index++) {
        const hf_setting *setting = &page->query.items[index];
        size_t start = page->key.length;
        hf_buffer_printf(&page->key, "%c%s=", separator, setting->name);
        append_url_encoded(&page->key, setting->value);
        const char *key = hf_buffer_text(&page->key);
        if (page->key.failed || hf_is_listed(setting->name, ignored) || hf_is_listed(key + start + 1, ignored))
            page->key.length = start;
        else
            separator = '&';
    }
    const char *key = hf_buffer_text(&page->key);
    fail_if(page, page->key.failed || page->ignored.failed);
    return key;
}

static void start_query(hf_page *page, const hf_setting *subject)
{
    page->query.count = 0;
    for (; subject->name; subject++)
        fail_if(page, subject->value && hf_vector_push(&page->query, *subject));
}

static hf_error *add_answer(hf_page *page, const hf_question *question, const char *key)
{
    hf_error *error = hf_route_answer(page->session, hf_question_route(question), &page->query, &page->text);
    if (error && (error->kind == HF_ERROR_ABSENT || error->kind == HF_ERROR_LIMIT)) {
        page->over_budget += error->kind == HF_ERROR_LIMIT;
        hf_error_destroy(error);
        return NULL;
    }
    HF_TRY(error);

    size_t cost = page->text.length + strlen(key);
    if (cost > page->remaining_bytes) {
        page->remaining_bytes = 0;
        page->over_budget++;
        return NULL;
    }
    page->remaining_bytes -= cost;
    json_t *answer = json_loadb((const char *)page->text.bytes, page->text.length, JSON_ALLOW_NUL, NULL);
    return json_object_set_new(page->answers, key, answer) == 0 ? NULL : &hf_out_of_memory;
}

static void ask(hf_page *page, const hf_question *question)
{
    const char *key = spell_key(page, question);
    if (page->error || json_object_get(page->answers, key))
        return;
    if (page->remaining_bytes == 0)
        page->over_budget++;
    else
        page->error = add_answer(page, question, key);
}

static void add_excerpt(hf_page *page, const hf_question *question, const hf_excerpt *excerpt)
{
    for (size_t i = 0; i < HF_COUNT(excerpt->settings) && excerpt->settings[i].name; i++)
        fail_if(page, hf_vector_push(&page->query, excerpt->settings[i]) != NULL);
    if (!excerpt->for_each) {
        ask(page, question);
        return;
    }
    const hf_option *option = hf_option_find(question->options, excerpt->for_each);
    fail_if(page, hf_vector_push(&page->query, (hf_setting){option->name}) != NULL);
    for (const char *const *choice = option->choices; *choice && !page->error; choice++) {
        page->query.items[page->query.count - 1].value = *choice;
        ask(page, question);
    }
}

void hf_page_add(hf_page *page, unsigned about, const hf_setting *subject)
{
    for (const hf_question *const *question = hf_questions; *question; question++) {
        for (size_t i = 0; i < HF_COUNT((*question)->excerpts); i++) {
            if (!((*question)->excerpts[i].about & about))
                continue;
            start_query(page, subject);
            add_excerpt(page, *question, &(*question)->excerpts[i]);
        }
    }
}

const json_t *hf_page_answer(hf_page *page, const char *route, const hf_setting *subject)
{
    start_query(page, subject);
    return json_object_get(page->answers, spell_key(page, hf_route_find(route)));
}

void hf_page_leave_out(hf_page *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    page->text.length = 0;
    hf_buffer_vprintf(&page->text, format, values);
    va_end(values);
    page->left_out = hf_json_append(page->left_out, hf_json_name(hf_buffer_text(&page->text)));
    fail_if(page, page->text.failed);
}

static json_t *collect_answers(hf_page *page)
{
    page->remaining_bytes = SECTION_BUDGET_BYTES;
    hf_page_add(page, HF_ABOUT_FILE, HF_SUBJECT({0}));
    const json_t *files = json_object_get(hf_page_answer(page, "files", HF_SUBJECT({0})), "files");
    for (hf_page_section *const *section = hf_page_sections; *section; section++) {
        page->remaining_bytes = SECTION_BUDGET_BYTES;
        (*section)(page, json_object_get(json_array_get(files, 0), "info"));
    }
    const hf_source *source = page->session->files.items->source;
    if (source->profile.has_values && !source->load_contents)
        hf_page_leave_out(page, "The recording has contents, but this page has none of them.");
    if (page->over_budget > 0)
        hf_page_leave_out(page, "%zu further views did not fit in the page.", page->over_budget);

    json_t *ignored = json_object();
    for (const hf_question *const *question = hf_questions; *question; question++)
        ignored = hf_json_set(ignored, hf_question_route(*question), json_string(list_ignored(page, *question)));
    fail_if(page, page->ignored.failed);
    return json_pack("{s:O, s:O, s:o}", "answers", page->answers, "left_out", page->left_out, "ignored", ignored);
}

hf_error *hf_page_export(hf_session *session, hf_buffer *html)
{
    hf_page page = {.session = session, .answers = json_object(), .left_out = json_array()};
    hf_buffer data = {0};
    hf_error *error = hf_json_finish(collect_answers(&page), session->files.items->warnings, &data);
    hf_page_append_standalone(html, &data);
    json_decref(page.answers);
    json_decref(page.left_out);
    hf_vector_deinit(&page.query);
    hf_buffer_deinit(&page.ignored);
    hf_buffer_deinit(&page.key);
    hf_buffer_deinit(&page.text);
    hf_buffer_deinit(&data);
    if (page.error)
        hf_error_destroy(error);
    HF_TRY(page.error ? page.error : error);
    return hf_buffer_error(html);
}
