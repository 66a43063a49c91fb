#include "formats/cost_centres.h"

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static hf_error *read_position(hf_code *code, hf_slice span, hf_frame *frame)
{
    for (size_t colon = 1; colon + 1 < span.length; colon++) {
        size_t next = colon + 1 + (span.text[colon + 1] == '(');
        if (span.text[colon] != ':' || next >= span.length || !is_digit(span.text[next]))
            continue;
        for (; next < span.length && is_digit(span.text[next]) && frame->line < UINT32_MAX / 10; next++)
            frame->line = frame->line * 10 + (uint32_t)(span.text[next] - '0');
        return hf_code_intern_name(code, (hf_slice){span.text, colon}, &frame->file);
    }
    return NULL;
}

/* The runtime's own cost centres, such as GC, are their module's namesakes. */
void hf_ghc_append_qualified(hf_buffer *name, hf_slice module, hf_slice label)
{
    bool is_namesake = module.length == label.length && memcmp(module.text, label.text, label.length) == 0;
    if (module.length && !is_namesake)
        hf_buffer_printf(name, "%.*s.", (int)module.length, module.text);
    hf_buffer_append(name, label.text, label.length);
}

hf_error *hf_ghc_intern_location(hf_code *code, hf_slice name, hf_slice span, hf_location_id *location_out)
{
    hf_frame frame = {0};
    HF_TRY(hf_code_intern_name(code, name, &frame.function));
    HF_TRY(read_position(code, span, &frame));
    return hf_code_intern_location(code, &frame, 1, location_out);
}

const char *hf_ghc_census_bands(char letter)
{
    static const char letters[] = "dyrbTe";
    static const char *const words[] = {"closure", "type", "retainer", "biography", "closure type", "era"};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? words[found - letters] : NULL;
}
