/* One look at a watched program: as a screen, as a line, and as JSON. */
#ifndef HF_RENDER_LIVE_WATCH_H
#define HF_RENDER_LIVE_WATCH_H

#include "analysis/live/vitals.h"
#include "base/units.h"
#include "render/json.h"
#include "render/live/owners.h"
#include "render/text.h"

typedef struct {
    const char *path;
    const char *program;
    uint64_t pid;
    size_t running_count; /* of the processes that are watched */
    bool is_running;
    const hf_vitals *vitals;
    hf_vital_trends trends;
    const hf_watched_owners *owners;

    /* For the screen alone. */
    const char *status; /* may be empty */
    bool is_status_bad;
    bool has_keys;
} hf_watch_view;

/* At most `rows` lines, of which the last has no end. It fits the text's columns if they are 60 or more. */
void hf_watch_screen(const hf_watch_view *view, unsigned rows, hf_text *text);
void hf_watch_line(const hf_watch_view *view, hf_text *text);
json_t *hf_watch_json(const hf_watch_view *view);

/* "+1.20 MB", "-40 B" or "0". */
hf_short_text hf_format_size_change(double bytes);

/* "0:07", "12:40" or "3:05:00". */
hf_short_text hf_format_clock(uint64_t nanoseconds);

/* Its size now. */
static inline hf_level_point hf_watch_level(const hf_watch_view *view, hf_vital vital)
{
    return vital == HF_VITAL_LIVE && !view->trends.is_sampling ? (hf_level_point){0} : view->vitals->levels[vital].now;
}

#endif
