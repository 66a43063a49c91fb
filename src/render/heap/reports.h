/* The answers about snapshots, as text and as JSON. */
#ifndef HF_RENDER_HEAP_REPORTS_H
#define HF_RENDER_HEAP_REPORTS_H

#include "analysis/heap/origins.h"
#include "analysis/heap/paths.h"
#include "analysis/heap/report.h"
#include "analysis/heap/waste.h"
#include "render/json.h"
#include "render/text.h"

void hf_heap_report_text(const hf_heap_report *report, hf_text *text);
json_t *hf_heap_report_json(const hf_heap_report *report);

typedef struct {
    bool outside; /* the rows' outside buffers rather than their blocks */
    bool with_blocks;
    bool with_tiny_rows; /* otherwise those under a thousandth are among the rest */
} hf_rows_layout;

/* A report's first rows, one for the rest, and the total, as aligned columns. */
void hf_heap_rows_text(const hf_heap_report *report, hf_rows_layout layout, hf_text *text);

/* Those of its blocks and, if they matter, of its outside buffers, which come first if they are the larger part. */
void hf_heap_tables_text(const hf_heap_report *report, hf_rows_layout layout, hf_text *text);

/* With a heading, and without. */
void hf_why_text(const hf_paths *paths, hf_text *text);
void hf_paths_text(const hf_paths *paths, hf_text *text);
json_t *hf_paths_json(const hf_paths *paths);

/* A line for each step, but for those in the middle if there are more than `most`, which is even. */
void hf_steps_text(const hf_step *steps, size_t count, size_t most, hf_text *text);

/* A step without the start and the end of its line. */
void hf_step_text(const hf_step *step, hf_text *text);

/* The tree of a report that has one. */
void hf_heap_tree_text(const hf_heap_report *report, hf_text *text);
json_t *hf_heap_tree_json(const hf_heap_report *report);

void hf_waste_text(const hf_waste_table *table, hf_text *text);
json_t *hf_waste_json(const hf_waste_table *table);

/* A group of one of a heap's trees, and what was asked about it. */
typedef struct {
    hf_heap *heap;
    hf_heap_group group;
    size_t limit;
    size_t offset;        /* of the first child */
    hf_u32_vector icicle; /* see hf_icicle_choose */
    hf_origins origins;
} hf_tree_view;

static inline void hf_tree_view_deinit(hf_tree_view *view)
{
    hf_vector_deinit(&view->icicle);
    hf_origins_deinit(&view->origins);
}

json_t *hf_children_json(const hf_tree_view *view);
json_t *hf_icicle_json(const hf_tree_view *view);
json_t *hf_origins_json(const hf_tree_view *view);

#endif
