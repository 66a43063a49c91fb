#include "report/viewer/charts.h"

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
        json_t *bytes = hf_json_rounded((double)row->samples * table->scale.per_sample);
        json_t *total = hf_json_rounded((double)row->inclusive_samples * table->scale.per_sample);
        lines = hf_json_append(lines, json_pack("{s:I, s:o, s:o}", "line", (json_int_t)row->place.line, "bytes", bytes,
                                                "total_bytes", total));
    }
    return lines;
}
