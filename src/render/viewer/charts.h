/* The JSON of the analyses that only the viewer draws. docs/api.md lists the keys. */
#ifndef HF_RENDER_VIEWER_CHARTS_H
#define HF_RENDER_VIEWER_CHARTS_H

#include "analysis/series/flame_chart.h"
#include "analysis/series/lifetimes.h"
#include "analysis/series/live_series.h"
#include "analysis/stacks/call_paths.h"
#include "analysis/stacks/flame.h"
#include "render/figures.h"

/* `selected` says whether the points' field of that name is set. */
json_t *hf_live_series_json(const hf_live_index *index, const hf_chart_layers *layers, const hf_live_series *series,
                            bool selected);

json_t *hf_lifetimes_json(const hf_lifetimes *lifetimes, hf_scale scale);

/* The rows of an inclusive table by line that are in one source file, in order of line. It sorts the table so. */
json_t *hf_source_lines_json(hf_flat_table *table, const char *file);

/* The nodes' ids come from `paths`. */
json_t *hf_flame_json(const hf_flame *flame, hf_call_paths *paths);

/* `selected` says whether the tracks' fields of that name are set. */
json_t *hf_thread_load_json(const hf_store *store, const hf_thread_load *load, bool selected);
json_t *hf_flame_chart_json(const hf_store *store, const hf_flame_chart *chart);

#endif
