#include "cli/generator/completion.h"

static const char preamble[] =
    "# fish's completions for holdfast " HF_VERSION "\n"
    "\n"
    "function __holdfast_in\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = \"$argv[1]\"\n"
    "end\n"
    "\n"
    "function __holdfast_wants_command\n"
    "    string match -qr '^\\S+( help)?$' -- (string join -- ' ' (commandline -opc))\n"
    "end\n"
    "\n"
    "# Prints the words from the program's name on, and fails if our flags have not ended. $argv take values.\n"
    "function __holdfast_program\n"
    "    set -l words (commandline -opc)\n"
    "    set -e words[1..2]\n"
    "    while set -q words[1]; and string match -q -- '-*' $words[1]\n"
    "        set -l flag $words[1]\n"
    "        set -e words[1]\n"
    "        if test $flag = --\n"
    "            string escape -- $words\n"
    "            return 0\n"
    "        end\n"
    "        contains -- $flag $argv; and set -e words[1]\n"
    "    end\n"
    "    string escape -- $words\n"
    "end\n"
    "\n"
    "function __holdfast_complete_program\n"
    "    complete -C (string join -- ' ' (__holdfast_program $argv) (commandline -ct))\n"
    "end\n"
    "\n"
    "complete -c holdfast -f\n"
    "complete -c holdfast -n '__holdfast_in \"\"' -l help -d 'list the commands'\n"
    "complete -c holdfast -n '__holdfast_in \"\"' -l version -d 'print the version'\n"
    "complete -c holdfast -n '__holdfast_in \"\"' -a help -d 'describe a command'\n";

static void end_with_description(hf_buffer *script, const char *description)
{
    hf_buffer_append_text(script, " -d '");
    hf_append_quoted(script, description, "\\'", "\\");
    hf_buffer_append_text(script, "'\n");
}

static void append_flags_with_values(hf_buffer *script, const hf_command *command)
{
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        if (option->value)
            hf_buffer_printf(script, " --%s", option->name);
        if (option->value && option->letter)
            hf_buffer_printf(script, " -%c", option->letter);
    }
}

static void start_flag(hf_buffer *script, const hf_command *command, const char *name)
{
    hf_buffer_printf(script, "complete -c holdfast -n '__holdfast_in %s", command->name);
    if (command->runs_program) {
        hf_buffer_append_text(script, "; and not __holdfast_program");
        append_flags_with_values(script, command);
        hf_buffer_append_text(script, " >/dev/null");
    }
    hf_buffer_printf(script, "' -l %s", name);
}

static void append_value(hf_buffer *script, const hf_option *option)
{
    hf_offer offer = hf_offer_for_value(option);
    hf_buffer_append_text(script, offer == HF_OFFER_FILES ? " -r -F" : " -x");
    if (offer == HF_OFFER_DIRECTORIES)
        hf_buffer_append_text(script, " -a '(__fish_complete_directories)'");
    if (offer == HF_OFFER_WORDS) {
        hf_buffer_append_text(script, " -a '");
        hf_append_offered_words(script, option);
        hf_buffer_append_text(script, "'");
    }
}

static void append_operands(hf_buffer *script, const hf_command *command)
{
    if (hf_offer_for_operands(command) == HF_OFFER_FILES)
        hf_buffer_printf(script, "complete -c holdfast -n '__holdfast_in %s' -F\n", command->name);
    if (hf_offer_for_operands(command) == HF_OFFER_PROGRAMS) {
        hf_buffer_printf(script, "complete -c holdfast -n '__holdfast_in %s' -a '(__holdfast_complete_program",
                         command->name);
        append_flags_with_values(script, command);
        hf_buffer_append_text(script, ")'\n");
    }
}

static void append_command(hf_buffer *script, const hf_command *command)
{
    hf_buffer_printf(script, "\ncomplete -c holdfast -n __holdfast_wants_command -a %s", command->name);
    end_with_description(script, command->summary);
    append_operands(script, command);
    start_flag(script, command, "help");
    end_with_description(script, "describe this command");
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        start_flag(script, command, option->name);
        if (option->letter)
            hf_buffer_printf(script, " -s %c", option->letter);
        if (option->value)
            append_value(script, option);
        end_with_description(script, option->help);
    }
}

void hf_generate_fish(hf_buffer *script)
{
    hf_buffer_append_text(script, preamble);
    for (const hf_command *command = NULL; (command = hf_command_next(command));)
        append_command(script, command);
}
