#include "cli/command.h"

#include "cli/progress.h"

const char *const hf_colour_choices[] = {"auto", "always", "never", NULL};

const hf_option hf_output_options[] = {
    {"json", NULL, "print one JSON object"},
    {"color", "WHEN", "auto (on a terminal, unless NO_COLOR is set), always or never", .choices = hf_colour_choices},
    {0},
};

hf_error *hf_invocation_open(hf_invocation *invocation, const char *path, hf_source **source_out)
{
    return hf_source_open(path, &invocation->progress, &invocation->warnings, source_out);
}

static hf_error *visit_file(hf_invocation *invocation, const char *path, hf_path_visitor *visit, void *context)
{
    hf_source *source;
    HF_TRY(hf_invocation_open(invocation, path, &source));
    hf_error *error = visit(context, path, source);
    hf_source_close(source);
    return error;
}

hf_error *hf_invocation_visit_files(hf_invocation *invocation, size_t count, hf_path_visitor *visit, void *context)
{
    hf_error *first_lack = NULL;
    size_t left_out = 0;
    for (size_t index = 0; index < count; index++) {
        hf_error *error = visit_file(invocation, invocation->operands[index], visit, context);
        if (error && error->kind != HF_ERROR_ABSENT) {
            hf_error_destroy(first_lack);
            return error;
        }
        left_out += error != NULL;
        if (first_lack)
            hf_error_destroy(error);
        else
            first_lack = error;
    }
    if (!first_lack || left_out == count)
        return first_lack;
    hf_warn(&invocation->warnings, "left out %zu of %zu files%s: %s", left_out, count, left_out > 1 ? ", such as" : "",
            first_lack->message);
    hf_error_destroy(first_lack);
    return NULL;
}

bool hf_invocation_wants_json(const hf_invocation *invocation)
{
    return hf_settings_get(&invocation->options, "json") != NULL;
}

hf_error *hf_invocation_print_json(hf_invocation *invocation, json_t *object)
{
    hf_text text = {0};
    hf_error *error = hf_json_finish(object, &invocation->warnings, &text.buffer);
    if (!error)
        return hf_invocation_print_text(invocation, HF_STDOUT, &text);
    hf_buffer_deinit(&text.buffer);
    return error;
}

static bool wants_colour(const hf_invocation *invocation, bool on_terminal)
{
    const char *when = hf_settings_get(&invocation->options, "color");
    if (when && strcmp(when, "auto") != 0)
        return strcmp(when, "always") == 0;

    const char *refused = hf_environment("NO_COLOR");
    const char *terminal = hf_environment("TERM");
    return on_terminal && !(refused && *refused) && !(terminal && strcmp(terminal, "dumb") == 0);
}

hf_text hf_invocation_text(const hf_invocation *invocation, hf_stream stream)
{
    unsigned columns = hf_terminal_columns(stream);
    return (hf_text){.colour = wants_colour(invocation, columns > 0), .columns = columns};
}

hf_error *hf_invocation_print_text(hf_invocation *invocation, hf_stream stream, hf_text *text)
{
    if (invocation->progress.report)
        hf_terminal_progress_clear();
    hf_error *error = hf_buffer_error(&text->buffer);
    if (!error)
        error = hf_stream_write(stream, text->buffer.bytes, text->buffer.length);
    hf_buffer_deinit(&text->buffer);
    return error;
}

static void print_message(hf_invocation *invocation, hf_style style, const char *label, const char *message)
{
    hf_text text = hf_invocation_text(invocation, HF_STDERR);
    hf_text_style(&text, style);
    hf_text_append_name(&text, label);
    hf_text_style(&text, HF_STYLE_PLAIN);
    hf_text_printf(&text, " %s\n", message);

    hf_error *error = hf_invocation_print_text(invocation, HF_STDERR, &text);
    if (error == &hf_out_of_memory) {
        static const char fallback[] = "holdfast: out of memory\n";
        error = hf_stream_write(HF_STDERR, fallback, sizeof fallback - 1);
    }
    hf_error_destroy(error);
}

void hf_invocation_print_warnings(hf_invocation *invocation)
{
    for (; invocation->warnings_printed < hf_warnings_count(&invocation->warnings); invocation->warnings_printed++)
        print_message(invocation, HF_STYLE_YELLOW,
                      "holdfast: warning:", hf_warnings_text(&invocation->warnings, invocation->warnings_printed));
}

void hf_invocation_print_error(hf_invocation *invocation, const hf_error *error)
{
    print_message(invocation, HF_STYLE_RED, "holdfast:", error->message);
}
