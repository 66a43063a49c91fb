#include "recording/notice.h"

#include <stdio.h>
#include <string.h>

#include "arch/checksum.h"
#include "os/os.h"
#include "recording/options.h"

enum {
    LINE_MAX_BYTES = 2048
};

static bool is_first_to_say(const char *line)
{
    const char *directory = hf_recorder_variable(HF_VARIABLE_SCRATCH);
    if (!directory)
        return true;
    char path[LINE_MAX_BYTES];
    int length = snprintf(path, sizeof path, "%s/%08x.notice", directory, (unsigned)hf_crc32c(0, line, strlen(line)));
    return length >= (int)sizeof path || hf_path_claim(path);
}

void hf_notice(const char *format, ...)
{
    char line[LINE_MAX_BYTES] = "holdfast: ";
    size_t length = strlen(line);
    va_list values;
    va_start(values, format);
    vsnprintf(line + length, sizeof line - length, format, values);
    va_end(values);
    if (!is_first_to_say(line))
        return;

    /* A file's name must not steer the terminal. */
    for (; line[length]; length++) {
        if ((unsigned char)line[length] < ' ' || line[length] == 0x7f)
            line[length] = '?';
    }
    line[length] = '\n';
    hf_handle errors = hf_standard_handle(HF_STDERR);
    hf_handle_append(&errors, line, length + 1);
}
