#include "export/chrome.h"
#include "cli/exporter.h"
#include "cli/timeline_export.h"

static hf_error *write_chrome(hf_invocation *invocation, hf_source *source, hf_file *output)
{
    return hf_export_timeline(invocation, source, hf_chrome_write, output);
}

const hf_exporter hf_exporter_chrome = {
    .name = "chrome",
    .summary = "the timeline as Chrome's JSON, for Perfetto and Tracy's importer",
    .settings = "process",
    .write = write_chrome,
};
