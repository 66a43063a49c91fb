#include "cli/arguments.h"

#include <stdio.h>

#include "base/suggest.h"

hf_error *hf_command_find(const char *name, const hf_command **command_out)
{
    hf_suggestion suggestion = hf_suggestion_start(name);
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        if (strcmp(command->name, name) == 0) {
            *command_out = command;
            return NULL;
        }
        hf_suggestion_consider(&suggestion, command->name);
    }
    if (suggestion.best)
        return hf_error_create(HF_ERROR_USAGE, "no command named \"%s\"; did you mean \"%s\"?", name, suggestion.best);
    if (hf_path_kind_of(name) == HF_PATH_FILE)
        return hf_error_create(HF_ERROR_USAGE, "a command comes first, as in: holdfast info %s", name);
    return hf_error_create(HF_ERROR_USAGE, "no command named \"%s\"; holdfast --help lists them", name);
}

const hf_option *hf_command_next_option(const hf_command *command, const hf_option *previous)
{
    do
        previous = hf_option_next(command->options, previous);
    while (previous && previous->is_operand);
    return previous;
}

static hf_error *unknown_option(const hf_command *command, const char *argument)
{
    int length = (int)strcspn(argument, "=");
    int dashes = (int)strspn(argument, "-");
    char name[64];
    snprintf(name, sizeof name, "%.*s", length - dashes, argument + dashes);

    hf_suggestion suggestion = hf_suggestion_start(name);
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));)
        hf_suggestion_consider(&suggestion, option->name);
    if (suggestion.best)
        return hf_error_create(HF_ERROR_USAGE, "%s has no flag %.*s; did you mean --%s?", command->name, length,
                               argument, suggestion.best);
    return hf_error_create(HF_ERROR_USAGE, "%s has no flag %.*s; holdfast %s --help lists them", command->name, length,
                           argument, command->name);
}

/* Accepts --name, --name=VALUE and -x. */
static const hf_option *find_option(const hf_command *command, const char *argument, const char **value_out)
{
    size_t length = strcspn(argument, "=");
    *value_out = argument[length] ? argument + length + 1 : NULL;
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        if (argument[1] == '-'
                ? strlen(option->name) == length - 2 && memcmp(option->name, argument + 2, length - 2) == 0
                : length == 2 && argument[1] == option->letter)
            return option;
    }
    return NULL;
}

/* Moves `*next` past the flag and its value. */
static hf_error *parse_option(const hf_command *command, char ***next, hf_settings *settings)
{
    const char *argument = *(*next)++;
    const char *value;
    const hf_option *option = find_option(command, argument, &value);
    if (!option)
        return unknown_option(command, argument);
    if (!option->value && value)
        return hf_error_create(HF_ERROR_USAGE, "--%s takes no value", option->name);
    if (option->value && !value) {
        if (!**next || strcmp(**next, "--") == 0)
            return hf_error_create(HF_ERROR_USAGE, "%s needs a value: %s %s", argument, argument, option->value);
        value = *(*next)++;
    }
    if (option->value && !option->repeatable && hf_settings_get(settings, option->name))
        return hf_error_create(HF_ERROR_USAGE, "--%s can be given only once", option->name);
    return hf_vector_push(settings, (hf_setting){option->name, value ? value : ""});
}

static hf_error *check_operands(const hf_command *command, const hf_invocation *invocation)
{
    if (invocation->operand_count < command->min_operands)
        return hf_error_create(HF_ERROR_USAGE, "too few arguments; the form is: holdfast %s [OPTIONS] %s",
                               command->name, command->operands);
    if (invocation->operand_count > command->max_operands)
        return hf_error_create(HF_ERROR_USAGE, "\"%s\" is one argument too many; the form is: holdfast %s [OPTIONS] %s",
                               invocation->operands[command->max_operands], command->name, command->operands);
    return NULL;
}

hf_error *hf_arguments_parse(const hf_command *command, char **arguments, hf_invocation *invocation,
                             bool *wants_help_out)
{
    invocation->command = command;
    invocation->operands = arguments;
    bool reading_flags = true;
    for (char **next = arguments; *next;) {
        if (!reading_flags || (*next)[0] != '-' || !(*next)[1]) {
            arguments[invocation->operand_count++] = *next++;
            reading_flags &= !command->runs_program;
        } else if (strcmp(*next, "--") == 0) {
            reading_flags = false;
            next++;
        } else if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0) {
            *wants_help_out = true;
            return NULL;
        } else {
            HF_TRY(parse_option(command, &next, &invocation->options));
        }
    }
    arguments[invocation->operand_count] = NULL;
    return check_operands(command, invocation);
}
