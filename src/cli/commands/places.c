#include "capture/attach/places.h"
#include "capture/launch/launch.h"
#include "cli/command.h"
#include "render/json.h"
#include "render/table.h"

static json_t *places_json(const hf_places *places)
{
    json_t *list = json_array();
    for (const hf_program_place *place = places->all.items; place < places->all.items + places->all.count; place++) {
        list = hf_json_append(list, json_pack("{s:o, s:I, s:o}", "file", hf_json_name(place->file), "line",
                                              (json_int_t)place->line, "function", hf_json_name(place->function)));
    }
    return json_pack("{s:o}", "places", list);
}

static void print_lines(const hf_places *places, hf_text *text)
{
    static const hf_column columns[] = {{"PLACE"}, {"IN"}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (const hf_program_place *place = places->all.items; place < places->all.items + places->all.count; place++) {
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s:%u", place->file, (unsigned)place->line);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", place->function);
    }
    hf_table_finish(&table, text);
}

static void print_files(const hf_places *places, hf_text *text)
{
    static const hf_column columns[] = {{"LINES", true}, {"FILE"}};
    hf_table table;
    hf_table_init(&table, columns, HF_COUNT(columns));
    const hf_program_place *all = places->all.items;
    for (size_t start = 0, end = 0; start < places->all.count; start = end) {
        while (end < places->all.count && all[end].file == all[start].file)
            end++;
        hf_table_cell(&table, HF_STYLE_PLAIN, "%u", (unsigned)(end - start));
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", all[start].file);
    }
    hf_table_finish(&table, text);
    hf_text_printf(text, "Name one of these files, a module or a function to see its lines.\n");
}

static hf_error *list(hf_invocation *invocation, hf_buffer *executable, hf_places *places)
{
    const char *within = invocation->operand_count > 1 ? invocation->operands[1] : NULL;
    const char *program = invocation->operands[0];
    if (hf_path_kind_of(program) != HF_PATH_FILE) {
        HF_TRY(hf_launch_find(program, executable, &(hf_launch_result){0}));
        program = hf_buffer_text(executable);
    }
    HF_TRY(hf_places_list(program, within, places));

    hf_text text = hf_invocation_text(invocation, HF_STDOUT);
    if (hf_invocation_wants_json(invocation))
        HF_TRY(hf_json_finish(places_json(places), &invocation->warnings, &text.buffer));
    else if (within)
        print_lines(places, &text);
    else
        print_files(places, &text);
    return hf_invocation_print_text(invocation, HF_STDOUT, &text);
}

static hf_error *run(hf_invocation *invocation)
{
    hf_buffer executable = {0};
    hf_places places = {0};
    hf_error *error = list(invocation, &executable, &places);
    hf_places_deinit(&places);
    hf_buffer_deinit(&executable);
    return error;
}

const hf_command hf_command_places = {
    .name = "places",
    .rank = 121,
    .operands = "PROGRAM [FILE.ml | MODULE | FUNCTION]",
    .summary = "list the lines at which `run --snapshot` can stop a program",
    .description = "Reads a native OCaml executable, without running it, and lists the lines that make a call.\n"
                   "Given only the program, it counts them for each source file.\n",
    .examples = "holdfast places ./compiler.exe\n"
                "holdfast places ./compiler.exe parser.ml\n",
    .options = {hf_output_options},
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
