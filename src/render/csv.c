#include "render/csv.h"

#include <string.h>

#include "render/text.h"

/* An apostrophe keeps a cell from being a formula. A cell can also start after a semicolon, since spreadsheets split
 * there in many countries, whatever the quotes. */
void hf_csv_adapt_name(hf_buffer *output, hf_slice name)
{
    bool starts_cell = true;
    for (size_t index = 0; index < name.length; index++) {
        char letter = name.text[index];
        if (starts_cell && strchr("=+-@", letter))
            hf_buffer_u8(output, '\'');
        if (letter == '"')
            hf_buffer_u8(output, '"');
        hf_buffer_u8(output, (uint8_t)letter);
        starts_cell = letter == ';' || (starts_cell && (letter == ' ' || letter == '"'));
    }
}

void hf_csv_append_text(hf_buffer *output, const char *text)
{
    hf_text printable = {0};
    hf_text_append_name(&printable, text);
    hf_buffer_u8(output, '"');
    hf_csv_adapt_name(output, hf_slice_of(hf_buffer_text(&printable.buffer)));
    hf_buffer_u8(output, '"');
    output->failed |= printable.buffer.failed;
    hf_buffer_deinit(&printable.buffer);
}
