/* Sums of stacks in the formats of other tools. docs/exports.md says what each holds. */
#ifndef HF_EXPORT_STACKS_H
#define HF_EXPORT_STACKS_H

#include "analysis/stacks/stack_sums.h"
#include "export/numbering.h"
#include "os/os.h"

typedef hf_error *hf_stacks_writer(const hf_stack_sums *sums, hf_file *output);

/* For HF_SHOW_FUNCTIONS. */
hf_stacks_writer hf_folded_write;

/* For HF_SHOW_FUNCTIONS. Each track is a profile; without tracks the rows are one. */
hf_stacks_writer hf_speedscope_write;

/* For HF_SHOW_LINES. Each track is a thread; without tracks the rows are one. */
hf_stacks_writer hf_firefox_write;

/* The only frame of a location in one of those two forms. */
static inline const hf_frame *hf_only_frame(const hf_stack_sums *sums, hf_location_id location)
{
    return hf_code_frames(&sums->source->profile.code, location).items;
}

/* Numbers functions by name, as `top` tells them apart: some frames of a function may lack its file. */
typedef struct {
    hf_numbering names;
    hf_u32_vector files; /* by number: the first that is known */
} hf_function_list;

void hf_function_list_deinit(hf_function_list *list);
hf_error *hf_function_list_use(hf_function_list *list, const hf_frame *frame, uint64_t *number_out) HF_MUST_USE;

/* Appends "server.exe 4012, domain 1" or "server.exe 4012, worker 4015", in raw bytes. */
void hf_append_track_name(const hf_stack_sums *sums, const hf_sample_track *track, hf_buffer *text);

#endif
