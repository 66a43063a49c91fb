#include "cli/generator/completion.h"

/* It needs neither the bash-completion package nor bash 4, which macOS lacks. The line is split anew because
 * COMP_WORDS is also split at = and at colons. $2 is the part of the word that a reply replaces. */
static const char completer[] =
    "_holdfast() {\n"
    "    local words word offer choices flags operands flag='' ended=''\n"
    "    # shellcheck disable=SC2162\n"
    "    IFS=$' \\t' read -a words <<<\"${COMP_LINE:0:COMP_POINT}.\"\n"
    "    local last=$((${#words[@]} - 1))\n"
    "    local current=${words[last]%.}\n"
    "    _holdfast_command \"${words[1]}\"\n"
    "    for word in \"${words[@]:2:last > 2 ? last - 2 : 0}\"; do\n"
    "        if [[ $flag ]]; then\n"
    "            flag=''\n"
    "        elif [[ $word == -- && ! $ended ]]; then\n"
    "            ended=yes\n"
    "        elif [[ $word == -* && ! $ended ]]; then\n"
    "            _holdfast_value \"${words[1]} $word\" && flag=$word\n"
    "        elif [[ $operands == programs ]]; then\n"
    "            ended=yes operands=files\n"
    "        fi\n"
    "    done\n"
    "\n"
    "    if [[ $last == 1 || $last == 2 && ${words[1]} == help ]]; then\n"
    "        _holdfast_commands\n"
    "    elif [[ $flag || $current == --*=* && ! $ended ]]; then\n"
    "        _holdfast_value \"${words[1]} ${flag:-${current%%=*}}\"\n"
    "    elif [[ $current == -* && ! $ended ]]; then\n"
    "        offer=words choices=$flags\n"
    "    else\n"
    "        offer=$operands\n"
    "    fi\n"
    "\n"
    "    COMPREPLY=()\n"
    "    case $offer in\n"
    "    files) return ;;\n"
    "    programs)\n"
    "        [[ $2 == */* ]] && return\n"
    "        while IFS= read -r word; do COMPREPLY+=(\"$word\"); done < <(compgen -c -- \"$2\")\n"
    "        ;;\n"
    "    directories) compopt -o dirnames 2>/dev/null ;;\n"
    "    words) while IFS= read -r word; do COMPREPLY+=(\"$word\"); done < <(compgen -W \"$choices\" -- \"$2\") ;;\n"
    "    esac\n"
    "    compopt +o default 2>/dev/null\n"
    "    return 0\n"
    "}\n"
    "\n"
    "complete -o default -F _holdfast holdfast\n";

static const char *const offer_names[] = {
    [HF_OFFER_NOTHING] = "nothing",         [HF_OFFER_WORDS] = "words",       [HF_OFFER_FILES] = "files",
    [HF_OFFER_DIRECTORIES] = "directories", [HF_OFFER_PROGRAMS] = "programs",
};

static void append_command_names(hf_buffer *script)
{
    hf_buffer_append_text(script, "_holdfast_commands() {\n    offer=words choices='");
    for (const hf_command *command = NULL; (command = hf_command_next(command));)
        hf_buffer_printf(script, "%s ", command->name);
    hf_buffer_append_text(script, "help --help --version'\n}\n\n");
}

static void append_flags(hf_buffer *script)
{
    hf_buffer_append_text(script, "_holdfast_command() {\n    case $1 in\n");
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        hf_buffer_printf(script, "    %s) operands=%s flags='", command->name,
                         offer_names[hf_offer_for_operands(command)]);
        for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));)
            hf_buffer_printf(script, "--%s ", option->name);
        hf_buffer_append_text(script, "--help' ;;\n");
    }
    hf_buffer_append_text(script, "    *) operands=nothing flags='' ;;\n    esac\n}\n\n");
}

static void append_value(hf_buffer *script, const hf_command *command, const hf_option *option)
{
    hf_buffer_printf(script, "    '%s --%s'", command->name, option->name);
    if (option->letter)
        hf_buffer_printf(script, " | '%s -%c'", command->name, option->letter);
    hf_buffer_printf(script, ") offer=%s", offer_names[hf_offer_for_value(option)]);
    if (hf_offer_for_value(option) == HF_OFFER_WORDS) {
        hf_buffer_append_text(script, " choices='");
        hf_append_offered_words(script, option);
        hf_buffer_append_text(script, "'");
    }
    hf_buffer_append_text(script, " ;;\n");
}

static void append_values(hf_buffer *script)
{
    hf_buffer_append_text(script, "_holdfast_value() {\n    case $1 in\n");
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
            if (option->value)
                append_value(script, command, option);
        }
    }
    hf_buffer_append_text(script, "    *) offer=nothing && return 1 ;;\n    esac\n}\n\n");
}

void hf_generate_bash(hf_buffer *script)
{
    hf_buffer_append_text(script, "# bash's completions for holdfast " HF_VERSION "\n\n");
    append_command_names(script);
    append_flags(script);
    append_values(script);
    hf_buffer_append_text(script, completer);
}
