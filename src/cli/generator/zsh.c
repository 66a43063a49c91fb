#include "cli/generator/completion.h"

#define QUOTE "'\\''"

static const char *const actions[] = {
    [HF_OFFER_NOTHING] = " ",
    [HF_OFFER_FILES] = "_files",
    [HF_OFFER_DIRECTORIES] = "_files -/",
};

/* One line of _arguments, for one way to spell the option. */
static void append_option(hf_buffer *script, const hf_option *option, bool as_letter)
{
    hf_buffer_printf(script, " \\\n        '%s", option->repeatable ? "*" : "");
    if (as_letter)
        hf_buffer_printf(script, "-%c[", option->letter);
    else
        hf_buffer_printf(script, "--%s%s[", option->name, option->value ? "=" : "");
    hf_append_quoted(script, option->help, QUOTE, "\\[]:");
    hf_buffer_append_text(script, "]");
    if (option->value) {
        hf_buffer_append_text(script, ":");
        hf_append_quoted(script, option->value, QUOTE, "\\:");
        if (hf_offer_for_value(option) == HF_OFFER_WORDS) {
            hf_buffer_append_text(script, ":(");
            hf_append_offered_words(script, option);
            hf_buffer_append_text(script, ")");
        } else {
            hf_buffer_printf(script, ":%s", actions[hf_offer_for_value(option)]);
        }
    }
    hf_buffer_append_text(script, "'");
}

static void append_command(hf_buffer *script, const hf_command *command)
{
    hf_buffer_printf(script, "%s)\n    _arguments -S '--help[describe this command]'", command->name);
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        append_option(script, option, false);
        if (option->letter)
            append_option(script, option, true);
    }
    if (hf_offer_for_operands(command) == HF_OFFER_PROGRAMS)
        hf_buffer_append_text(script, " \\\n        '(-)1:program:_command_names -e' '*::argument:_normal'");
    if (hf_offer_for_operands(command) == HF_OFFER_FILES)
        hf_buffer_append_text(script, " \\\n        '*:file:_files'");
    hf_buffer_append_text(script, "\n    ;;\n");
}

void hf_generate_zsh(hf_buffer *script)
{
    hf_buffer_append_text(script, "#compdef holdfast\n\nlocal -a subcommands=(\n");
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        hf_buffer_printf(script, "    '%s:", command->name);
        hf_append_quoted(script, command->summary, QUOTE, "\\");
        hf_buffer_append_text(script, "'\n");
    }
    hf_buffer_append_text(script, "    'help:describe a command'\n"
                                  ")\n"
                                  "\n"
                                  "if [[ $CURRENT == 2 && $PREFIX == -* ]]; then\n"
                                  "    _arguments '--help[list the commands]' '--version[print the version]'\n"
                                  "    return\n"
                                  "elif [[ $CURRENT == 2 || $CURRENT == 3 && $words[2] == help ]]; then\n"
                                  "    _describe command subcommands\n"
                                  "    return\n"
                                  "fi\n"
                                  "\n"
                                  "local curcontext=${curcontext%:*:*}:holdfast-$words[2]:\n"
                                  "shift words\n"
                                  "((CURRENT--))\n"
                                  "case $words[1] in\n");
    for (const hf_command *command = NULL; (command = hf_command_next(command));)
        append_command(script, command);
    hf_buffer_append_text(script, "esac\n");
}
