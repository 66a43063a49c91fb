#include "capture/names.h"
#include "capture/libraries.h"
#include "cli/command.h"

const hf_option hf_names_options[] = {
    {"build-dir", "DIR", "where the program's .cmi and .cmt files are, for names and types; may be repeated",
     .repeatable = true},
    {0},
};

const hf_option hf_names_choice_options[] = {
    {"names", "WHEN", "read build files: auto, installed (only with a holdfast-types on PATH) or off",
     .choices = HF_CHOICES("auto", "installed", "off")},
    {0},
};

/* The reports give the file's other warnings. */
static hf_error *warn_of_contents(hf_invocation *invocation, const char *path)
{
    hf_warnings unshown = {0};
    hf_source *source = NULL;
    hf_error *error = hf_source_open(path, NULL, &unshown, &source);
    if (!error)
        hf_warn_of_contents(source, &invocation->warnings);
    hf_source_close(source);
    hf_warnings_deinit(&unshown);
    return error;
}

static hf_error *run(hf_invocation *invocation)
{
    const char *path = invocation->operands[0];
    HF_TRY(hf_names_options_check(&invocation->options));
    size_t count;
    HF_TRY(hf_store_names(&invocation->options, path, HF_NAME_ALL_UNITS, &count));
    HF_TRY(hf_store_installed_files(path));
    HF_TRY(warn_of_contents(invocation, path));
    if (count == 0)
        return hf_error_create(HF_ERROR_ABSENT,
                               "%s: nothing to name; that takes a snapshot of a running native OCaml program, its "
                               "unchanged executable and its build files",
                               path);

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    hf_text_printf(&text, "Added the names of %u program%s to %s.\n", (unsigned)count, count == 1 ? "" : "s", path);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

const hf_command hf_command_names = {
    .name = "names",
    .rank = 65,
    .operands = "FILE",
    .summary = "add the names of OCaml's globals and types to a recording",
    .description =
        "Reads the .cmi and .cmt files of the recorded programs and appends what it learns to FILE.\n"
        "`holdfast run` and `holdfast snapshot --pid` do this by themselves; a recording that the library made\n"
        "needs this command, before the program is built again.\n",
    .examples = "holdfast names app.holdfast\n"
                "holdfast names app.holdfast --build-dir _build/default\n",
    .options = {hf_names_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
