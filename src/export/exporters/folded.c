#include "export/stacks.h"

#include <inttypes.h>

#include "export/output.h"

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

static hf_error *write_rows(const hf_stack_export *stacks, hf_output *output, hf_u32_vector *locations)
{
    hf_shown_column shown = hf_show_column(stacks, stacks->main_column, true);
    for (size_t row = 0; row < stacks->table.rows.count; row++) {
        uint64_t count = hf_shown_value(stacks, shown, row);
        if (count == 0)
            continue;

        HF_TRY(hf_stack_builder_unwind(&stacks->table.builder, stacks->table.rows.items[row], locations));
        for (size_t depth = locations->count; depth > 0; depth--) {
            hf_output_append_name(output, hf_only_frame(stacks, locations->items[depth - 1])->function,
                                  &output->pending);
            hf_buffer_u8(&output->pending, depth > 1 ? ';' : ' ');
        }
        hf_buffer_printf(&output->pending, "%" PRIu64 "\n", count);
        HF_TRY(hf_output_flush(output, false));
    }
    return hf_output_flush(output, true);
}

static hf_error *write_stacks(const hf_stack_export *stacks, const hf_export *job)
{
    hf_output output = {job->output, stacks->table.code, .is_text = true, adapt_name};
    hf_u32_vector locations = {0};
    hf_error *error = write_rows(stacks, &output, &locations);
    hf_output_deinit(&output);
    hf_vector_deinit(&locations);
    return error;
}

static hf_error *export_folded(hf_export *job)
{
    return hf_export_stacks(job, &(hf_stack_format){HF_SHOW_FUNCTIONS, .write = write_stacks});
}

const hf_exporter hf_exporter_folded = {
    .name = "folded",
    .summary = "stacks as lines of text, for flamegraph.pl",
    .options = {hf_retained_options, HF_SAMPLE_FILTERS},
    .write = export_folded,
};
