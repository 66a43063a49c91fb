/* The JSON of the analyses that only the viewer draws. */
#ifndef HF_RENDER_VIEWER_CHARTS_H
#define HF_RENDER_VIEWER_CHARTS_H

#include "analysis/series/flame_chart.h"
#include "analysis/series/live_series.h"
#include "analysis/stacks/call_paths.h"
#include "render/figures.h"

json_t *hf_memory_chart_json(const hf_memory_chart *chart);

/* The rows of an inclusive table by line that are in one source file. */
json_t *hf_source_lines_json(const hf_flat_table *table, const char *file);

/* The nodes' ids come from `paths`. */
json_t *hf_flame_json(const hf_call_tree *tree, hf_call_paths *paths);

json_t *hf_thread_load_json(const hf_thread_load *load);
json_t *hf_flame_chart_json(const hf_flame_chart *chart);

#endif
