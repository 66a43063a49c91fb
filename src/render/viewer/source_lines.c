#include "render/viewer/charts.h"

json_t *hf_source_lines_json(const hf_flat_table *table, const char *file)
{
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
