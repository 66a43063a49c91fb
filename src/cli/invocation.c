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
    HF_TRY(hf_source_open(path, &invocation->progress, &invocation->warnings, source_out));
    (*source_out)->ask_names = invocation->session.ask_names;
    return NULL;
}

/* A question knows files by number, so that a route cannot name a path. */
static hf_error *number_file(hf_invocation *invocation, hf_setting *setting)
{
    HF_TRY(hf_session_add_path(&invocation->session, setting->value, &invocation->warnings));
    setting->value = hf_arena_printf(&invocation->file_numbers, "%zu", invocation->session.files.count - 1);
    return setting->value ? NULL : &hf_out_of_memory;
}

hf_error *hf_invocation_request(hf_invocation *invocation, size_t file_count, hf_request *request_out)
{
    hf_session *session = &invocation->session;
    session->progress = &invocation->progress;
    for (size_t i = 0; i < file_count; i++)
        HF_TRY(hf_session_add_path(session, invocation->operands[i], &invocation->warnings));
    for (size_t i = 0; i < invocation->options.count; i++) {
        hf_setting *setting = &invocation->options.items[i];
        if (hf_option_find(invocation->command->options, setting->name)->type == HF_TYPE_FILE)
            HF_TRY(number_file(invocation, setting));
    }
    for (size_t i = 0; i < file_count; i++)
        HF_TRY(hf_vector_push(&invocation->files, &session->files.items[i]));
    *request_out = (hf_request){.session = session,
                                .settings = &invocation->options,
                                .warnings = &invocation->warnings,
                                .file_count = file_count,
                                .files = invocation->files.items};
    return NULL;
}

void hf_invocation_deinit(hf_invocation *invocation)
{
    hf_session_deinit(&invocation->session);
    hf_vector_deinit(&invocation->files);
    hf_arena_deinit(&invocation->file_numbers);
    hf_vector_deinit(&invocation->options);
    hf_warnings_deinit(&invocation->warnings);
}

bool hf_invocation_wants_json(const hf_invocation *invocation)
{
    return hf_settings_get(&invocation->options, "json") != NULL;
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
    const hf_strings *running = &invocation->warnings.running;
    while (invocation->running_printed < running->strings.count)
        print_message(invocation, HF_STYLE_PLAIN, "holdfast:", hf_strings_text(running, ++invocation->running_printed));
    for (; invocation->warnings_printed < hf_warnings_count(&invocation->warnings); invocation->warnings_printed++)
        print_message(invocation, HF_STYLE_YELLOW,
                      "holdfast: warning:", hf_warnings_text(&invocation->warnings, invocation->warnings_printed));
}

void hf_invocation_print_error(hf_invocation *invocation, const hf_error *error)
{
    print_message(invocation, HF_STYLE_RED, "holdfast:", error->message);
}
