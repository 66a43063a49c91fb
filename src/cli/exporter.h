/* How a format of `holdfast export` plugs in. Each exporters/NAME.c defines `const hf_exporter hf_exporter_NAME`, and
 * the build lists them. The command opens the input, and commits the output only if the exporter succeeds. */
#ifndef HF_CLI_EXPORTER_H
#define HF_CLI_EXPORTER_H

#include "cli/command.h"

typedef struct {
    const char *name;
    const char *summary;  /* one short line */
    const char *settings; /* the names of the flags that it honours, between spaces; may be NULL */

    /* It has one of these. */
    hf_error *(*write)(hf_invocation *invocation, hf_source *source, hf_file *output);

    /* For a format that takes many inputs. It opens them itself. */
    hf_error *(*write_all)(hf_invocation *invocation, hf_file *output);

    /* For a format that is a directory. It sees to it that the output is whole or absent. */
    hf_error *(*write_directory)(hf_invocation *invocation, hf_source *source, const char *path);
} hf_exporter;

/* The first flag that was given and is neither --to, --output nor one of `settings`; or NULL. */
const char *hf_export_flag_besides(const hf_invocation *invocation, const char *settings);

/* Ends in NULL. */
extern const hf_exporter *const hf_exporters[];

#endif
