#include "export/exporter.h"
#include "export/page/answers.h"

static hf_error *write_session(hf_session *session, hf_source *source, hf_buffer *page, hf_file *output)
{
    HF_TRY(hf_session_add_source(session, source));
    HF_TRY(hf_page_export(session, page));
    return hf_file_write(output, page->bytes, page->length);
}

static hf_error *write_html(hf_export *job)
{
    hf_source *source;
    HF_TRY(hf_export_create(job));
    HF_TRY(hf_export_open(job, &source));
    hf_session session = {.keeps = true};
    hf_buffer page = {0};
    hf_error *error = write_session(&session, source, &page, job->output);
    hf_buffer_deinit(&page);
    hf_session_deinit(&session);
    return error;
}

const hf_exporter hf_exporter_html = {
    .name = "html",
    .summary = "the viewer and a summary of the file, as one page that needs no server",
    .write = write_html,
};
