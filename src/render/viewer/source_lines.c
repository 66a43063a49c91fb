#include "render/viewer/charts.h"

static int compare_lines(const void *left, const void *right)
{
    return HF_COMPARE(((const hf_flat_row *)left)->place.line, ((const hf_flat_row *)right)->place.line);
}

json_t *hf_source_lines_json(hf_flat_table *table, const char *file)
{
    hf_vector_sort(&table->rows, compare_lines);
    json_t *lines = json_array();
    for (size_t i = 0; i < table->rows.count; i++) {
        const hf_flat_row *row = &table->rows.items[i];
        if (strcmp(row->place.file, file) != 0)
            continue;
        json_t *line = json_pack("{s:I}", "line", (json_int_t)row->place.line);
        line = hf_json_set_samples(line, "", table->scale, row->samples);
        lines = hf_json_append(lines, hf_json_set_samples(line, "total_", table->scale, row->inclusive_samples));
    }
    return lines;
}
