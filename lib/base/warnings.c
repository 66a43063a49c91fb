#include "base/warnings.h"

#include "base/buffer.h"

void hf_warnings_deinit(hf_warnings *warnings)
{
    hf_strings_deinit(&warnings->texts);
    hf_strings_deinit(&warnings->running);
    warnings->incomplete = false;
}

static bool keep(hf_strings *texts, const hf_buffer *text)
{
    hf_string_id id;
    if (texts->strings.count == HF_WARNINGS_MAX)
        return hf_strings_find(texts, text->bytes, text->length, &id);

    hf_error *error = hf_strings_intern(texts, text->bytes, text->length, &id);
    bool kept = !error;
    hf_error_destroy(error);
    return kept;
}

void hf_warn(hf_warnings *warnings, const char *format, ...)
{
    hf_buffer text = {0};
    va_list values;
    va_start(values, format);
    hf_buffer_vprintf(&text, format, values);
    va_end(values);

    if (text.failed || !keep(&warnings->texts, &text))
        warnings->incomplete = true;
    hf_buffer_deinit(&text);
}

void hf_note_running(hf_warnings *warnings, const char *file)
{
    hf_buffer text = {0};
    hf_buffer_printf(&text, "%s: the program is still running; this is what has been recorded so far", file);
    if (text.failed || !keep(&warnings->running, &text))
        warnings->incomplete = true;
    hf_buffer_deinit(&text);
}

size_t hf_warnings_count(const hf_warnings *warnings)
{
    return warnings->texts.strings.count + warnings->incomplete;
}

const char *hf_warnings_text(const hf_warnings *warnings, size_t index)
{
    if (index < warnings->texts.strings.count)
        return hf_strings_text(&warnings->texts, (hf_string_id)index + 1);
    return "further warnings were left out";
}
