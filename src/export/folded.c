#include "export/stacks.h"

#include <inttypes.h>

#include "export/escaped_names.h"
#include "render/output.h"

typedef struct {
    hf_escaped_names names;
    hf_u32_vector locations;
    hf_buffer pending;
} writer;

/* Where the blank before a name's last word is, if that word is a number; otherwise the name's length. */
static size_t blank_before_number(hf_slice name)
{
    size_t start = name.length;
    while (start > 0 && strchr("0123456789.", name.text[start - 1]))
        start--;
    return start > 0 && start < name.length && name.text[start - 1] == ' ' ? start - 1 : name.length;
}

/* A semicolon would start a frame, and a leading # a comment. A number at the end, as in "tag 0, size 2", would pass
 * for the first count of a differential profile, so a no-break space joins it to the name. */
static void adapt_name(hf_buffer *output, hf_slice name)
{
    size_t blank = blank_before_number(name);
    for (size_t index = 0; index < name.length; index++) {
        char letter = name.text[index];
        if (index == blank)
            hf_buffer_append_text(output, "\xc2\xa0");
        else if (letter == ';' || (letter == '#' && index == 0))
            hf_buffer_printf(output, "\\x%02x", (unsigned)letter);
        else
            hf_buffer_u8(output, (uint8_t)letter);
    }
}

static hf_error *write_row(writer *state, const hf_stack_sums *sums, const hf_stack_row *row)
{
    uint64_t count = hf_stack_sums_value(sums, row, sums->cpu ? HF_CPU_SAMPLES : sums->main_measure);
    if (count == 0)
        return NULL;

    HF_TRY(hf_stack_builder_unwind(&sums->stacks, row->stack, &state->locations));
    for (size_t depth = state->locations.count; depth > 0; depth--) {
        hf_escaped_names_append(&state->names, hf_only_frame(sums, state->locations.items[depth - 1])->function,
                                &state->pending);
        hf_buffer_u8(&state->pending, depth > 1 ? ';' : ' ');
    }
    hf_buffer_printf(&state->pending, "%" PRIu64 "\n", count);
    return NULL;
}

hf_error *hf_folded_write(const hf_stack_sums *sums, hf_file *output)
{
    writer state = {.names = {&sums->source->profile.code, adapt_name}};
    hf_error *error = NULL;
    for (size_t index = 0; !error && index < sums->rows.count; index++) {
        error = write_row(&state, sums, &sums->rows.items[index]);
        if (!error)
            error = hf_output_flush(&state.pending, output, index + 1 == sums->rows.count);
    }
    hf_escaped_names_deinit(&state.names);
    hf_vector_deinit(&state.locations);
    hf_buffer_deinit(&state.pending);
    return error;
}
