#include "base/slice.h"
#include "cli/generator/generator.h"

static const char opening[] = ".nh\n"
                              ".ad l\n"
                              ".SH NAME\n"
                              "holdfast \\- show " HF_WHAT_IT_SHOWS "\n"
                              ".SH SYNOPSIS\n"
                              "\\fBholdfast\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] \\fIARGUMENTS\\fR\n"
                              ".br\n"
                              "\\fBholdfast\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n"
                              ".br\n"
                              "\\fBholdfast \\-\\-version\\fR\n"
                              ".SH DESCRIPTION\n"
                              "holdfast is a profiler for OCaml programs and GHC heaps.\n"
                              "It records a program's allocations, heap snapshots, CPU time and timeline in one file.\n"
                              "It reports on that file, or on one from memtrace, perf or GHC.\n";

static const char closing[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B HOLDFAST\n"
    "A program that links the holdfast library records in the file that this names.\n"
    ".TP\n.B HOLDFAST_RATE, HOLDFAST_SNAPSHOT, ...\n"
    "Stand for the flags of \\fBrun\\fR, which override them.\n"
    ".TP\n.B BROWSER\n"
    "The program that \\fBview\\fR opens.\n"
    ".TP\n.B NO_COLOR\n"
    "Turns colour off, unless \\fB\\-\\-color always\\fR is given.\n"
    ".TP\n.B TMPDIR\n"
    "Where pipes and compressed files are copied while they are read.\n"
    ".SH EXIT STATUS\n"
    "0 on success, also with warnings; 1 for unreadable input or a failed check; 2 for wrong usage.\n"
    "\\fBrun\\fR exits as its program did.\n"
    ".SH SEE ALSO\n"
    "The tutorial and the full manual are in \\fIshare/doc/holdfast\\fR, under the prefix that holds the command.\n";

/* groff would otherwise set some of these as typography, which cannot be pasted into a shell. */
static void append_escaped(hf_buffer *page, hf_slice text)
{
    static const char special[] = "\\-'`~^\"";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha", "\\(dq"};
    if (hf_slice_starts_with(text, "."))
        hf_buffer_append_text(page, "\\&");
    for (size_t index = 0; index < text.length; index++) {
        const char *found = strchr(special, text.text[index]);
        if (found)
            hf_buffer_append_text(page, escapes[found - special]);
        else
            hf_buffer_append(page, &text.text[index], 1);
    }
}

static void append_in_font(hf_buffer *page, char font, const char *dashes, const char *text)
{
    hf_buffer_printf(page, "\\f%c%s", font, dashes);
    append_escaped(page, hf_slice_of(text));
    hf_buffer_append_text(page, "\\fR");
}

static void append_lines(hf_buffer *page, const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (length == 0)
            hf_buffer_append_text(page, ".sp");
        append_escaped(page, (hf_slice){lines, length});
        hf_buffer_append_text(page, "\n");
        lines += length + (lines[length] != 0);
    }
}

static void append_verbatim(hf_buffer *page, const char *lines)
{
    hf_buffer_append_text(page, ".PP\n.RS 2\n.nf\n");
    append_lines(page, lines + strspn(lines, "\n"));
    hf_buffer_append_text(page, ".fi\n.RE\n");
}

static void append_option(hf_buffer *page, const hf_option *option)
{
    hf_buffer_append_text(page, ".TP\n");
    if (option->letter)
        hf_buffer_printf(page, "\\fB\\-%c\\fR, ", option->letter);
    append_in_font(page, 'B', "\\-\\-", option->name);
    if (option->value) {
        hf_buffer_append_text(page, " ");
        append_in_font(page, 'I', "", option->value);
    }
    hf_buffer_append_text(page, "\n");
    append_lines(page, option->help);
}

/* The one under which a shared option is described. */
static const hf_command *first_command_with(const hf_option *wanted)
{
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
            if (option == wanted)
                return command;
        }
    }
    return NULL;
}

static void append_options_shared_with(hf_buffer *page, const hf_command *command, const hf_command *earlier)
{
    size_t count = 0;
    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        if (first_command_with(option) != earlier)
            continue;
        if (count++ == 0)
            hf_buffer_printf(page, ".PP\nAs for \\fB%s\\fR:\n", earlier->name);
        else
            hf_buffer_append_text(page, ",\n");
        append_in_font(page, 'B', "\\-\\-", option->name);
    }
    if (count)
        hf_buffer_append_text(page, ".\n");
}

static void append_command(hf_buffer *page, const hf_command *command)
{
    hf_buffer_printf(page, ".SS holdfast %s [OPTIONS] ", command->name);
    append_escaped(page, hf_slice_of(command->operands));
    hf_buffer_append_text(page, "\n");
    append_lines(page, command->description);
    if (command->describe_more) {
        hf_text more = {0};
        command->describe_more(&more);
        append_verbatim(page, hf_buffer_text(&more.buffer));
        page->failed |= more.buffer.failed;
        hf_buffer_deinit(&more.buffer);
    }

    for (const hf_option *option = NULL; (option = hf_command_next_option(command, option));) {
        if (first_command_with(option) == command)
            append_option(page, option);
    }
    for (const hf_command *earlier = NULL; (earlier = hf_command_next(earlier)) && earlier != command;)
        append_options_shared_with(page, command, earlier);
    if (command->examples)
        append_verbatim(page, command->examples);
}

void hf_generate_man_page(const char *date, hf_buffer *page)
{
    hf_buffer_printf(page, ".TH HOLDFAST 1 %s \"holdfast " HF_VERSION "\" \"User Commands\"\n%s", date, opening);
    for (const hf_command *command = NULL; (command = hf_command_next(command));) {
        hf_buffer_printf(page, ".TP 11\n.B %s\n", command->name);
        append_lines(page, command->summary);
    }
    hf_buffer_append_text(page, ".SH EXAMPLES\n.nf\n");
    append_lines(page, hf_overview_examples);
    hf_buffer_append_text(page, ".fi\n.SH COMMANDS\n");
    for (const hf_command *command = NULL; (command = hf_command_next(command));)
        append_command(page, command);
    hf_buffer_append_text(page, closing);
}
