/* What the formats of stacks share: a growing stack table of every input's samples or, with --retained, of its
 * snapshot, and the little else that they say. */
#ifndef HF_EXPORT_STACKS_H
#define HF_EXPORT_STACKS_H

#include "export/exporter.h"
#include "export/numbering.h"

/* --retained. */
extern const hf_option hf_retained_options[];

typedef struct {
    uint64_t time;
    hf_stack_id stack;
    uint64_t samples;
} hf_timed_sample;

/* The samples of one thread, or of one domain, in time order. */
typedef struct {
    uint32_t process;
    uint32_t thread; /* as in hf_sample */
    hf_vector(hf_timed_sample) samples;
} hf_sample_track;

/* The columns of allocations, in a format that has all. A count of blocks comes just before their bytes. */
enum {
    HF_ALLOCATED_BLOCKS,
    HF_ALLOCATED_BYTES,
    HF_LIVE_BLOCKS,
    HF_LIVE_BYTES,
};

typedef struct {
    hf_stack_table table;
    const char *column_names[HF_MAX_COLUMNS]; /* as pprof spells them */
    size_t main_column;                       /* for formats that have room for one */
    hf_measure measure;
    const char *name;
    const hf_profile *profile; /* of several inputs, it has only a start; names are in the table's code */
    uint64_t from;             /* the time that the sums cover */
    uint64_t to;
    hf_vector(hf_sample_track) tracks;
} hf_stack_export;

typedef struct {
    hf_stack_form form;
    bool has_all_columns;
    unsigned ordered; /* hf_contents bits: the measures that get tracks, if there is one input */
    hf_error *(*write)(const hf_stack_export *stacks, const hf_export *job);
} hf_stack_format;

hf_error *hf_export_stacks(hf_export *job, const hf_stack_format *format) HF_MUST_USE;

/* Makes zeroed `stacks` an empty table with the columns that suit the selection. */
void hf_stack_export_init(hf_stack_export *stacks, const hf_selection *selection, bool has_all_columns);
void hf_stack_export_deinit(hf_stack_export *stacks);

/* Each word is sampled alike, so the bytes that a sample stands for, over the block's size, estimate the blocks. */
static inline double hf_sample_blocks(const hf_sample *sample, hf_scale scale)
{
    return (double)sample->count * scale.per_sample / (double)HF_MAX(sample->bytes, 1);
}

hf_error *hf_mixed_census_error(const hf_source *source) HF_MUST_USE;

/* Rounded, and at most INT64_MAX. */
uint64_t hf_export_number(double value);

/* A column as formats show it. CPU samples count as themselves if `as_samples` is set, or their length is unknown. */
typedef struct {
    const char *name; /* this and the unit are spelled as in pprof */
    const char *unit;
    size_t column;
    double per_sample;
} hf_shown_column;

hf_shown_column hf_show_column(const hf_stack_export *stacks, size_t column, bool as_samples);

static inline uint64_t hf_shown_value(const hf_stack_export *stacks, hf_shown_column shown, size_t row)
{
    return hf_export_number(hf_stack_table_sums(&stacks->table, row)[shown.column] * shown.per_sample);
}

/* The only frame of a location in the form HF_SHOW_LINES or HF_SHOW_FUNCTIONS. */
static inline const hf_frame *hf_only_frame(const hf_stack_export *stacks, hf_location_id location)
{
    return hf_code_frames(stacks->table.code, location).items;
}

/* Numbers functions by name, as `top` tells them apart: some frames of a function may lack its file. */
typedef struct {
    hf_numbering names;
    hf_u32_vector files; /* by number: the first that is known */
} hf_function_list;

void hf_function_list_deinit(hf_function_list *list);
hf_error *hf_function_list_use(hf_function_list *list, const hf_frame *frame, uint64_t *number_out) HF_MUST_USE;

/* Appends "server.exe 4012, domain 1" or "server.exe 4012, worker 4015", in raw bytes. */
void hf_append_track_name(const hf_stack_export *stacks, const hf_sample_track *track, hf_buffer *text);

#endif
