#include "export/pdb/pdb.h"
#include "base/units.h"
#include "cli/command.h"
#include "export/pdb/debug_info.h"
#include "render/json.h"

enum {
    DOUBTS_SHOWN = 5
};

static const hf_option pdb_options[] = {
    {"output", "DIR", "where to write the PDB and the copy; it is made if need be", .letter = 'o'},
    {"source-root", "DIR", "the directory in which the compiler ran, as the debugger's machine names it"},
    {0},
};

typedef struct {
    const char *program;
    const char *directory;
    hf_handle original;
    hf_buffer contents;
    hf_buffer root;
    hf_buffer copy_path;
    hf_buffer pdb_path;
    hf_file *copy;
    hf_file *pdb;
    hf_pdb_result result;
} job;

static hf_error *name_outputs(job *work)
{
    hf_slice directory = hf_slice_of(work->directory);
    bool has_separator = hf_slice_ends_with(directory, "/") || hf_slice_ends_with(directory, "\\");
    const char *separator = strchr(work->directory, '\\') ? "\\" : "/";
    const char *name = hf_base_name(work->program);
    const char *dot = strrchr(name, '.');
    bool has_extension = dot && dot != name && strlen(dot) == strlen(".exe") && strcmp(dot, ".pdb") != 0;
    hf_buffer_printf(&work->copy_path, "%s%s%s", work->directory, has_separator ? "" : separator, name);
    hf_buffer_printf(&work->pdb_path, "%s%s%.*s.pdb", work->directory, has_separator ? "" : separator,
                     (int)(has_extension ? (size_t)(dot - name) : strlen(name)), name);

    hf_buffer *const outputs[] = {&work->copy_path, &work->pdb_path};
    for (size_t index = 0; index < HF_COUNT(outputs); index++) {
        const char *path = hf_buffer_text(outputs[index]);
        HF_TRY(hf_buffer_error(outputs[index]));
        if (hf_path_kind_of(path) != HF_PATH_ABSENT && hf_handle_is_named(&work->original, path)) {
            return hf_error_create(HF_ERROR_USAGE,
                                   "%s is the program itself, which is never changed; give -o another directory", path);
        }
    }
    return NULL;
}

static hf_error *read_program(job *work)
{
    if (hf_path_kind_of(work->program) == HF_PATH_DIRECTORY || hf_path_kind_of(work->program) == HF_PATH_OTHER)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "%s: it is not a file", work->program);
    HF_TRY(
        hf_system_error(work->program, "cannot open", hf_handle_open(work->program, HF_ACCESS_READ, &work->original)));
    HF_TRY(name_outputs(work));
    HF_TRY(hf_system_error(work->program, "cannot read", hf_handle_read_rest(&work->original, &work->contents)));
    return hf_buffer_error(&work->contents);
}

/* Neither file replaces an older one until both are written. */
static hf_error *write_outputs(job *work)
{
    if (hf_path_kind_of(work->directory) != HF_PATH_DIRECTORY)
        HF_TRY(hf_directory_create(work->directory));
    HF_TRY(hf_file_create(hf_buffer_text(&work->copy_path), &work->copy));
    HF_TRY(hf_file_create(hf_buffer_text(&work->pdb_path), &work->pdb));
    HF_TRY(hf_file_write(work->copy, work->result.executable.bytes, work->result.executable.length));
    HF_TRY(hf_file_write(work->pdb, work->result.pdb.bytes, work->result.pdb.length));
    HF_TRY(hf_file_commit(work->copy));
    return hf_file_commit(work->pdb);
}

static void warn(const job *work, hf_warnings *warnings)
{
    const hf_pdb_result *result = &work->result;
    if (!result->has_symbols) {
        hf_warn(warnings, "%s has no symbols, so only the OCaml functions that call or allocate have names",
                work->program);
    }
    if (result->replaced_pdb.length > 0) {
        hf_warn(warnings,
                "the copy no longer refers to %s; use the original for what only that PDB has, such as C's variables",
                result->replaced_pdb.text);
    }
    if (result->doubts.count > 0) {
        hf_warn(
            warnings,
            "no unwind data for %s of %s OCaml functions; a stack through one of them breaks off, or goes on wrongly",
            hf_format_count(result->doubts.count).text, hf_format_count(result->function_count).text);
    }
    for (size_t index = 0; index < HF_MIN(result->doubts.count, (size_t)DOUBTS_SHOWN); index++)
        hf_warn(warnings, "no unwind data for %s: %s", result->doubts.items[index].function,
                result->doubts.items[index].reason);
    if (result->assembly_doubt)
        hf_warn(warnings, "the runtime's assembly lacks unwind data: %s", result->assembly_doubt);
}

/* As debuggers and symbol servers write it. */
static json_t *guid_json(const uint8_t *guid)
{
    return json_sprintf("%08X-%04X-%04X-%02X%02X-%02X%02X%02X%02X%02X%02X", (unsigned)hf_load_u32(guid),
                        hf_load_u16(guid + 4), hf_load_u16(guid + 6), guid[8], guid[9], guid[10], guid[11], guid[12],
                        guid[13], guid[14], guid[15]);
}

static json_t *as_json(job *work)
{
    const hf_pdb_result *result = &work->result;
    json_t *doubts = json_array();
    for (size_t index = 0; index < result->doubts.count; index++) {
        const hf_pdb_doubt *doubt = &result->doubts.items[index];
        doubts = hf_json_append(doubts, json_pack("{s:o, s:I, s:s}", "function", hf_json_name(doubt->function),
                                                  "address", (json_int_t)doubt->address, "reason", doubt->reason));
    }
    return json_pack("{s:o, s:o, s:I, s:o, s:b, s:b, s:I, s:I, s:I, s:I, s:I, s:o, s:b}", "executable",
                     hf_json_name(hf_buffer_text(&work->copy_path)), "pdb",
                     hf_json_name(hf_buffer_text(&work->pdb_path)), "pdb_bytes", (json_int_t)result->pdb.length, "guid",
                     guid_json(result->guid), "has_symbols", result->has_symbols, "has_fibers", result->has_fibers,
                     "functions", (json_int_t)result->function_count, "calls", (json_int_t)result->call_count,
                     "calls_with_lines", (json_int_t)result->located_call_count, "inlined_calls",
                     (json_int_t)result->inlined_call_count, "globals", (json_int_t)result->global_count,
                     "without_unwind_data", doubts, "runtime_has_unwind_data", !result->assembly_doubt);
}

static void print(job *work, hf_text *text)
{
    const hf_pdb_result *result = &work->result;
    hf_text_printf(text, "Wrote %s: %s OCaml functions, %s globals, and lines for %s of %s calls.\n",
                   hf_buffer_text(&work->pdb_path), hf_format_count(result->function_count).text,
                   hf_format_count(result->global_count).text, hf_format_count(result->located_call_count).text,
                   hf_format_count(result->call_count).text);
    hf_text_printf(text, "Wrote %s, with unwind data for %s of those functions. Debug or profile this copy.\n",
                   hf_buffer_text(&work->copy_path),
                   result->doubts.count ? hf_format_count(result->function_count - result->doubts.count).text : "all");
    if (result->has_fibers) {
        hf_text_printf(
            text, "OCaml 5 runs on stacks of its own. Debuggers follow them, but expect WPA and Tracy to stop at the\n"
                  "first OCaml frame; `holdfast run --cpu` does not.\n");
    }
}

static hf_error *make(hf_invocation *invocation, job *work)
{
    if (!work->directory || !*work->directory)
        return hf_error_create(HF_ERROR_USAGE, "say where to write, with -o DIR");
    const char *root = hf_settings_get(&invocation->options, "source-root");
    if (root && !hf_source_path_is_absolute(root)) {
        HF_TRY(hf_path_resolve(root, &work->root));
        root = hf_buffer_text(&work->root);
        HF_TRY(hf_buffer_error(&work->root));
    }
    HF_TRY(read_program(work));
    const char *pdb_name = hf_base_name(hf_buffer_text(&work->pdb_path));
    HF_TRY(hf_error_prefix(hf_pdb_make(work->contents.bytes, work->contents.length, pdb_name, root, &work->result),
                           "%s", work->program));
    HF_TRY(write_outputs(work));
    warn(work, &invocation->warnings);

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    if (hf_invocation_wants_json(invocation))
        HF_TRY(hf_json_finish(as_json(work), &invocation->warnings, &text.buffer));
    else
        print(work, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run(hf_invocation *invocation)
{
    job work = {invocation->operands[0], hf_settings_get(&invocation->options, "output")};
    hf_error *error = make(invocation, &work);
    hf_file_close(work.copy);
    hf_file_close(work.pdb);
    hf_handle_close(&work.original);
    hf_pdb_result_deinit(&work.result);
    hf_buffer_deinit(&work.contents);
    hf_buffer_deinit(&work.root);
    hf_buffer_deinit(&work.copy_path);
    hf_buffer_deinit(&work.pdb_path);
    return error;
}

const hf_command hf_command_pdb = {
    .name = "pdb",
    .rank = 122,
    .operands = "PROGRAM.exe -o DIR",
    .summary = "write a PDB and unwind data, for Windows' debuggers and profilers",
    .description =
        "Reads a native OCaml program for 64-bit Windows, on either system. Writes DIR/PROGRAM.pdb, with its\n"
        "functions, lines, inlined calls and globals, and DIR/PROGRAM.exe, a copy that refers to the PDB and\n"
        "has unwind data for OCaml's code. The original is not changed.\n",
    .examples = "holdfast pdb server.exe -o debug\n"
                "holdfast pdb _build/default/bin/server.exe -o debug --source-root .\n",
    .options = {pdb_options, hf_output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
