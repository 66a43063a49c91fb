#include "export/exporter.h"
#include "export/page/answers.h"

static const hf_option page_options[] = {
    {"contents", NULL, "with html, include the program's values; only you can then read OUT"},
    {0},
};

static hf_error *write_html(hf_export *job)
{
    hf_source *source;
    job->request.session->keeps = true;
    HF_TRY(hf_export_create(job));
    HF_TRY(hf_export_open(job, &source));
    hf_buffer page = {0};
    hf_error *error = hf_page_export(job->request.session, &page);
    if (!error)
        error = hf_file_write(job->output, page.bytes, page.length);
    hf_buffer_deinit(&page);
    return error;
}

const hf_exporter hf_exporter_html = {
    .name = "html",
    .summary = "the viewer and a summary of the file, as one page that needs no server",
    .options = {page_options},
    .write = write_html,
};
