/* How a format of `holdfast export` plugs in. Each exporters/NAME.c holds all of one format, with its flags, and
 * defines `const hf_exporter hf_exporter_NAME`. The build lists them. */
#ifndef HF_EXPORT_EXPORTER_H
#define HF_EXPORT_EXPORTER_H

#include "os/os.h"
#include "query/samples.h"

typedef struct hf_exporter hf_exporter;

/* One run of `export`. */
typedef struct {
    hf_request request; /* its flags, its warnings and its inputs */
    const hf_exporter *exporter;
    const char *path;
    hf_file *output; /* once it is created; it is committed only if the exporter succeeds */

    /* Shows the warnings so far and forgets them, for an export that does not end. */
    void (*flush_warnings)(void *context);
    void *context;
} hf_export;

struct hf_exporter {
    const char *name;
    const char *summary;      /* one short line */
    hf_option_groups options; /* the flags that it honours */
    hf_error *(*write)(hf_export *job);
};

/* Ends in NULL. */
extern const hf_exporter *const hf_exporters[];

/* Runs the exporter that the setting `to` names. The job has its request's session, settings and warnings. */
hf_error *hf_export_run(hf_export *job) HF_MUST_USE;

/* The rest is for exporters. */

/* Creates the job's `output`, unless that would replace an input or a recording. With --contents it is private. */
hf_error *hf_export_create(hf_export *job) HF_MUST_USE;

/* For a format that takes one input: opens it. Without --contents its graphs will have none. */
hf_error *hf_export_open(hf_export *job, hf_source **source_out) HF_MUST_USE;

/* Calls `write` for the processes that the flags pick. A source without a timeline is an error. */
typedef hf_error *hf_timeline_writer(const hf_export *job, hf_source *source, const hf_process_set *processes,
                                     hf_file *output);
hf_error *hf_export_timeline(const hf_export *job, hf_source *source, hf_timeline_writer *write,
                             hf_file *output) HF_MUST_USE;

/* The first flag that was given and is neither --to, --output nor one of `names`, by default the exporter's; or NULL.
 */
const char *hf_export_flag_besides(const hf_export *job, const char *names);

#endif
