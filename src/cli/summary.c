#include "cli/summary.h"

#include "capture/libraries.h"
#include "capture/names.h"
#include "query/route.h"

hf_error *hf_summary_print(hf_invocation *invocation, const char *path)
{
    hf_session *session = &invocation->session;
    session->progress = &invocation->progress;
    HF_TRY(hf_session_add_path(session, path, &invocation->warnings));

    const hf_question *explain = hf_route_find("explain");
    hf_session_file *file = &session->files.items[session->files.count - 1];
    hf_request request = {explain, session, &(hf_settings){0}, explain->limit.served, &invocation->warnings, 1, &file};
    hf_text text = hf_invocation_text(invocation, HF_STDERR);
    hf_error *error = hf_request_answer(&request, &(hf_reply){&text});
    if (!error)
        return hf_invocation_print_text(invocation, HF_STDERR, &text);
    hf_buffer_deinit(&text.buffer);
    return error;
}

/* Names are optional, so holdfast-types is missed only by one who asked for them. */
/* On Windows none is built on demand, so the summary says what to install. */
static bool is_reader_expected(const hf_settings *options)
{
#ifdef _WIN32
    if (hf_names_are_automatic(options) && !hf_settings_get(options, "quiet"))
        return true;
#endif
    return hf_settings_get(options, "build-dir") != NULL;
}

void hf_summary_add_names(hf_invocation *invocation, const char *path)
{
    size_t count;
    hf_error *error = hf_store_installed_files(path);
    if (!error)
        error = hf_store_names(&invocation->options, path, HF_NAME_WHAT_IS_NEEDED, &count);
    if (error && (error->kind != HF_ERROR_ABSENT || is_reader_expected(&invocation->options)))
        hf_warn(&invocation->warnings, "%s", error->message);
    hf_error_destroy(error);
}
