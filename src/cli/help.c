#include "cli/help.h"

#include "cli/arguments.h"
#include "render/table.h"

const char hf_overview_examples[] =
    "holdfast run -- ./server.exe                # record, and print what holds the peak\n"
    "holdfast why server.holdfast Login.create   # the paths that keep those blocks alive\n"
    "holdfast top trace.ctf --at peak            # what was live in a memtrace file\n"
    "holdfast view server.holdfast               # all of it in a browser\n";

static const hf_column two_columns[2];

static void append_examples(hf_text *text, const char *lines)
{
    hf_text_heading(text, "Examples:");
    while (*lines) {
        lines += strspn(lines, " ");
        int length = (int)strcspn(lines, "\n");
        hf_text_printf(text, "  %.*s\n", length, lines);
        lines += length + (lines[length] != 0);
    }
}

/* Help is wrapped by the terminal rather than shortened. */
static void finish_whole(hf_table *table, hf_text *text)
{
    text->columns = 0;
    hf_table_finish(table, text);
}

static void append_commands(hf_text *text, const char *heading, bool ranked)
{
    hf_text_heading(text, heading);
    hf_table table;
    hf_table_init(&table, two_columns, HF_COUNT(two_columns));
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        if ((command->rank != 0) != ranked)
            continue;
        hf_table_cell(&table, HF_STYLE_BOLD, "%s", command->name);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", command->summary);
    }
    finish_whole(&table, text);
}

void hf_help_overview(hf_text *text)
{
    hf_text_printf(text, "holdfast shows " HF_WHAT_IT_SHOWS ".\n\n"
                         "Usage: holdfast COMMAND [OPTIONS] ARGUMENTS\n");
    append_commands(text, "Commands:", true);
    append_commands(text, "The viewer's other questions, as commands that print JSON:", false);
    append_examples(text, hf_overview_examples);
    hf_text_printf(text, "\nholdfast COMMAND --help describes a command; holdfast --version prints the version.\n");
}

void hf_help_command(const hf_command *command, hf_text *text)
{
    hf_text_printf(text, "Usage: holdfast %s [OPTIONS] %s\n\n", command->name, command->operands);
    hf_buffer_append_text(&text->buffer, command->description);
    if (command->describe_more)
        command->describe_more(text);
    hf_text_heading(text, "Options:");

    hf_table table;
    hf_table_init(&table, two_columns, HF_COUNT(two_columns));
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        const char letter[] = {'-', option->letter, ',', ' ', 0};
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s--%s%s%s", option->letter ? letter : "", option->name,
                      option->value ? " " : "", option->value ? option->value : "");
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", option->help);
    }
    finish_whole(&table, text);
    if (command->examples)
        append_examples(text, command->examples);
}
