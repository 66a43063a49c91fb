#include "capture/libraries.h"
#include "capture/names.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/progress.h"

enum {
    EXIT_FAILED = 1,
    EXIT_WRONG_USAGE = 2,
};

/* `command` is NULL for the overview. */
static hf_error *print_help(hf_invocation *invocation, const hf_command *command, hf_stream stream)
{
    hf_text text = hf_invocation_text(invocation, stream);
    if (command)
        hf_help_command(command, &text);
    else
        hf_help_overview(&text);
    return hf_invocation_print_text(invocation, stream, &text);
}

static hf_error *run_command(hf_invocation *invocation, char **arguments)
{
    const hf_command *command;
    bool wants_help = false;
    HF_TRY(hf_command_find(arguments[0], &command));
    HF_TRY(hf_arguments_parse(command, arguments + 1, invocation, &wants_help));
    if (wants_help)
        return print_help(invocation, command, HF_STDOUT);

    unsigned colour;
    HF_TRY(hf_settings_choice(&invocation->options, "color", hf_colour_choices, &colour));
    return command->run(invocation);
}

static hf_error *dispatch(hf_invocation *invocation, char **arguments)
{
    static const char version[] = "holdfast " HF_VERSION "\n";
    const char *first = arguments[0];
    if (!first) {
        invocation->exit_status = EXIT_WRONG_USAGE;
        return print_help(invocation, NULL, HF_STDERR);
    }
    if (strcmp(first, "--version") == 0)
        return hf_stream_write(HF_STDOUT, version, sizeof version - 1);
    if (strcmp(first, "help") != 0 && strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0)
        return run_command(invocation, arguments);

    const hf_command *command = NULL;
    if (arguments[1])
        HF_TRY(hf_command_find(arguments[1], &command));
    return print_help(invocation, command, HF_STDOUT);
}

int main(int argument_count, char **arguments)
{
    hf_os_start(&argument_count, &arguments);
    hf_invocation invocation = {.progress = hf_terminal_progress(),
                                .session = {.ask_names = hf_ask_names, .find_installed = hf_find_installed_files}};
    hf_error *error = dispatch(&invocation, arguments + (argument_count > 0));

    hf_terminal_progress_clear();
    hf_invocation_print_warnings(&invocation);
    if (error) {
        hf_invocation_print_error(&invocation, error);
        invocation.exit_status = error->kind == HF_ERROR_USAGE ? EXIT_WRONG_USAGE : EXIT_FAILED;
    }
    hf_error_destroy(error);
    hf_invocation_deinit(&invocation);
    return invocation.exit_status;
}
