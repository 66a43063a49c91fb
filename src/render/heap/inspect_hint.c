#include "render/heap/inspect_hint.h"

#include "analysis/heap/names.h"
#include "analysis/select/moment.h"

static void append_moment(const hf_profile *profile, size_t index, hf_text *text)
{
    hf_named_moment named = {0};
    hf_buffer moment = {0};
    if (hf_has_failed(hf_named_snapshot(profile, index, &named)))
        moment.failed = true;
    else
        hf_moment_append_spelling(profile, &named, &moment);
    hf_text_printf(text, " --at");
    hf_text_argument(text, hf_buffer_text(&moment));
    text->buffer.failed |= moment.failed;
    hf_buffer_deinit(&moment);
}

void hf_append_inspect_hint(const hf_source *source, size_t index, hf_node_id node, hf_text *text)
{
    hf_text_printf(text, "\nNext: holdfast inspect");
    hf_text_argument(text, source->name);
    hf_text_printf(text, " @%lu", (unsigned long)node);
    if (source->profile.snapshots.count > 1)
        append_moment(&source->profile, index, text);
    hf_text_printf(text, "\n");
}
