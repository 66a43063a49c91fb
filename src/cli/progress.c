#include "cli/progress.h"

#include <stdio.h>

#include "base/units.h"

enum {
    QUIET_NS = 400000000,
    REDRAW_NS = 100000000,
};

static uint64_t next_drawing; /* 0 until a reading has begun */
static bool showing;

static void write_line(const char *line)
{
    hf_error_destroy(hf_stream_write(HF_STDERR, line, strlen(line)));
}

static void report(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    uint64_t now = hf_monotonic_ns();
    if (next_drawing == 0)
        next_drawing = now + QUIET_NS;
    if (now < next_drawing)
        return;

    char line[96];
    snprintf(line, sizeof line, "\rReading: %u%% of %s\033[K",
             (unsigned)(100.0 * (double)done_bytes / (double)total_bytes), hf_format_size((double)total_bytes).text);
    write_line(line);
    showing = true;
    next_drawing = now + REDRAW_NS;
}

hf_progress hf_terminal_progress(void)
{
    const char *terminal = hf_environment("TERM");
    bool able = hf_terminal_columns(HF_STDERR) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (hf_progress){able ? report : NULL, NULL};
}

void hf_terminal_progress_clear(void)
{
    if (showing)
        write_line("\r\033[K");
    showing = false;
    next_drawing = 0;
}
