#include "export/escaped_names.h"

void hf_escaped_names_deinit(hf_escaped_names *names)
{
    hf_vector_deinit(&names->by_name);
    hf_arena_deinit(&names->texts);
}

static hf_slice escape(hf_escaped_names *names, hf_string_id name)
{
    hf_text printable = {0};
    hf_buffer adapted = {0};
    hf_text_append_name(&printable, hf_code_name(names->code, name));
    if (names->adapt)
        names->adapt(&adapted, hf_slice_of(hf_buffer_text(&printable.buffer)));

    hf_slice escaped = hf_slice_of(hf_buffer_text(names->adapt ? &adapted : &printable.buffer));
    bool failed = printable.buffer.failed || adapted.failed;
    escaped.text = failed ? NULL : hf_arena_duplicate(&names->texts, escaped.text, escaped.length);
    hf_buffer_deinit(&printable.buffer);
    hf_buffer_deinit(&adapted);
    return escaped;
}

void hf_escaped_names_append(hf_escaped_names *names, hf_string_id name, hf_buffer *output)
{
    hf_slice *known = hf_vector_extend(&names->by_name, (size_t)name + 1) ? NULL : &names->by_name.items[name];
    if (known && !known->text)
        *known = escape(names, name);
    if (known && known->text)
        hf_buffer_append(output, known->text, known->length);
    else
        output->failed = true;
}
