#include "render/figures.h"
#include "render/live/watch.h"

static void append_level(const hf_watch_view *view, const char *label, hf_vital vital, hf_text *text)
{
    hf_level_point point = hf_watch_level(view, vital);
    bool is_partial = vital == HF_VITAL_LIVE && point.is_known && view->trends.has_stood_by;
    hf_text_printf(text, "  %s %s%s", label, is_partial ? ">" : "",
                   point.is_known ? hf_format_size((double)point.bytes).text : "unknown");
}

void hf_watch_line(const hf_watch_view *view, hf_text *text)
{
    const hf_vital_trends *trends = &view->trends;
    hf_text_printf(text, "%s", hf_format_clock(view->vitals->clock - view->vitals->start).text);
    append_level(view, "resident", HF_VITAL_RESIDENT, text);
    append_level(view, "live", HF_VITAL_LIVE, text);
    if (trends->allocated_per_second >= 0)
        hf_text_printf(text, "  allocation %s/s", hf_format_size(trends->allocated_per_second).text);
    else
        hf_text_printf(text, "  allocation unknown");
    if (trends->gc_percent >= 0)
        hf_text_printf(text, "  GC %.1f%%", trends->gc_percent);
    else
        hf_text_printf(text, "  GC unknown");

    const hf_growing_site *site = trends->sites;
    if (trends->site_count > 0)
        hf_text_printf(text, "  grows %s %s/s", hf_source_spelling(site->place.function),
                       hf_format_size_change(site->bytes_per_second).text);
    const hf_watched_owner *owner = view->owners->rows.items;
    if (view->owners->rows.count > 0)
        hf_text_printf(text, "  owner %s %s", owner->name, hf_format_size((double)owner->bytes).text);
    hf_text_printf(text, "%s\n", view->is_running ? "" : "  ended");
}
