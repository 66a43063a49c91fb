/* How the reports on sampled stacks write a figure and a place. */
#ifndef HF_RENDER_FIGURES_H
#define HF_RENDER_FIGURES_H

#include "analysis/stacks/flat_table.h"
#include "base/spelling.h"
#include "base/units.h"
#include "render/json.h"
#include "render/table.h"

#define HF_PLUS_MINUS "\xc2\xb1"

/* "BYTES", "TIME" or "SAMPLES". */
const char *hf_scale_heading(hf_scale scale);

/* "FUNCTION" and so on. */
const char *hf_grouping_heading(hf_grouping by);

/* An amount that is already in the scale's unit, and not negative. */
hf_short_text hf_format_amount(hf_scale scale, double amount);

/* What the samples stand for, and its error: "±12 kB", or "exact". */
/* As hf_grouping_heading, but in a census's own word where its bands are not code. */
hf_short_text hf_rows_heading(hf_scale scale, hf_grouping by);

hf_short_text hf_format_samples(hf_scale scale, uint64_t samples);
hf_short_text hf_format_sample_count(hf_scale scale, uint64_t samples);
hf_short_text hf_format_error(hf_scale scale, uint64_t samples);

/* "3 files". */
hf_short_text hf_format_files(size_t count);

/* A cell with "FILE:LINE", or with the function where the row's name is a line; empty for a module or a file. */
void hf_table_place(hf_table *table, hf_grouping by, hf_place place);

/* A cell with the row's main callers outside the libraries. */
void hf_table_callers(hf_table *table, const hf_flat_row *row);

/* Ends a row with "(212 others)". */
void hf_table_rest(hf_table *table, size_t rows);

/* A whole number, clamped to what JSON readers take. */
json_t *hf_json_rounded(double value);

/* The functions below take over `object` and return it, as hf_json_set does. */

/* Adds `exact`, and the total with its error. */
json_t *hf_json_set_total(json_t *object, hf_scale scale, uint64_t samples);

/* Adds PREFIXsamples, and PREFIXbytes or PREFIXtime_ns where the scale has a unit. */
json_t *hf_json_set_samples(json_t *object, const char *prefix, hf_scale scale, uint64_t samples);

/* Adds PREFIXbytes, PREFIXtime_ns or PREFIXsamples, whichever is the scale's unit. */
json_t *hf_json_set_amount(json_t *object, const char *prefix, hf_scale scale, double amount);

/* The same for the error of a count. */
json_t *hf_json_set_error(json_t *object, const char *prefix, hf_scale scale, uint64_t samples);

/* Adds `function`, `file` and `line`, each if it is known. */
json_t *hf_json_set_place(json_t *object, hf_place place);

/* Adds `callers`. */
json_t *hf_json_set_callers(json_t *object, hf_scale scale, const hf_flat_row *row);

#endif
