#include "query/samples.h"
#include "query/source_text.h"
#include "render/sampled.h"
#include "render/viewer/charts.h"

static const hf_option options[] = {
    {"name", "NAME", "the source file, as the recording names it", .is_required = true},
    {"line", "N", "a line that must be among those given", HF_TYPE_COUNT},
    {0},
};

typedef struct {
    const hf_request *request;
    hf_selection_sum samples;
    hf_flat_table table; /* in order of line */
} source_lines;

static bool mentions_file(const hf_code *code, const char *name)
{
    hf_string_id file;
    if (!*name || !hf_strings_find(&code->names, name, strlen(name), &file))
        return false;
    for (hf_location_id location = 1; location < hf_code_location_count(code); location++) {
        hf_frames frames = hf_code_frames(code, location);
        for (size_t i = 0; i < frames.count; i++) {
            if (frames.items[i].file == file)
                return true;
        }
    }
    return false;
}

static int compare_lines(const void *left, const void *right)
{
    return HF_COMPARE(((const hf_flat_row *)left)->place.line, ((const hf_flat_row *)right)->place.line);
}

static hf_error *compute(hf_request *request, source_lines *result)
{
    const char *name = hf_request_text(request, "name");
    const hf_stack_column *column = &result->samples.column;
    result->request = request;
    HF_TRY(hf_request_weigh(request, HF_WHOLE_STACKS, &result->samples));
    if (!mentions_file(column->code, name))
        return hf_error_create(HF_ERROR_ABSENT, "%s %s from %s", hf_selection_sum_name(&result->samples),
                               result->samples.is_of_many ? "have no samples" : "has no code", name);

    HF_TRY(hf_flat_table_compute(column, &(hf_flat_query){HF_BY_LINE, SIZE_MAX, .inclusive = true}, &result->table));
    hf_vector_sort(&result->table.rows, compare_lines);
    return NULL;
}

static void deinit(source_lines *result)
{
    hf_flat_table_deinit(&result->table);
    hf_selection_sum_deinit(&result->samples);
}

static json_t *as_json(const source_lines *result)
{
    const hf_request *request = result->request;
    const char *name = hf_request_text(request, "name");
    json_t *object = hf_source_text_json(request->session, &request->file->source->profile, name,
                                         hf_request_count(request, "line", 0), request->limit);
    object = hf_json_set(object, "name", hf_json_name(name));
    return hf_json_set_files(hf_json_set(object, "lines", hf_source_lines_json(&result->table, name)),
                             &result->samples);
}

HF_DEFINE_ANSWER(source_lines, compute, deinit, as_json, NULL)

const hf_question hf_question_source = {
    .name = "source",
    .summary = "the samples on each line of a source file",
    .files = HF_SUMMED_FILES,
    .limit = {"lines of text", 10000, 20000},
    .options = {options, HF_SAMPLE_FILTERS},
    .answer = answer,
    .excerpts = {{HF_ABOUT_SOURCE}},
    .refinements = "line",
    .shape = "Source",
    .types = "interface Source { name: string; text: string[] | null; missing?: string; path?: string;"
             "  doubts: string[]; first_line: number; line_count: number; files?: number;"
             "  lines: ({ line: number } & Counted & Counted<'total_'>)[] }",
};
