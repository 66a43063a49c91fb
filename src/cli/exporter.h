/* How a format of `holdfast export` plugs in. Each exporters/NAME.c defines `const hf_exporter hf_exporter_NAME`, and
 * the build lists them. The command opens the input, and commits the output only if the exporter succeeds. */
#ifndef HF_CLI_EXPORTER_H
#define HF_CLI_EXPORTER_H

#include "cli/command.h"

typedef struct {
    const char *name;
    const char *summary; /* one short line */
    bool filters;        /* whether it honours --process */
    hf_error *(*write)(hf_invocation *invocation, hf_source *source, hf_file *output);

    /* In place of `write`, for a format that is a directory. It sees to it that the output is whole or absent. */
    hf_error *(*write_directory)(hf_invocation *invocation, hf_source *source, const char *path);
} hf_exporter;

/* Ends in NULL. */
extern const hf_exporter *const hf_exporters[];

#endif
