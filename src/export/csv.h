/* Tables as RFC 4180 has them, with a header. No cell is a formula to a spreadsheet. */
#ifndef HF_EXPORT_CSV_H
#define HF_EXPORT_CSV_H

#include "analysis/stacks/stack_sums.h"
#include "os/os.h"

/* Zeroed but for the first two fields, it is ready. */
typedef struct {
    hf_file *output;
    bool with_stacks;
    const char *columns; /* those that depend on the kind of samples, once the header is written */
} hf_csv_table;

/* Writes a row for each sampled block, CPU sample or band of a census. */
hf_error *hf_csv_add_samples(hf_csv_table *table, const hf_choice *choice) HF_MUST_USE;

/* A row for each path of hf_retained_stacks_compute. */
hf_error *hf_csv_write_retained(const hf_stack_sums *sums, hf_file *output) HF_MUST_USE;

#endif
