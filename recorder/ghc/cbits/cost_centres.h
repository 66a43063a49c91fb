/* Cost-centre stacks, as a snapshot's stacks and locations. Without -prof there are none. */
#ifndef HF_RECORDER_GHC_COST_CENTRES_H
#define HF_RECORDER_GHC_COST_CENTRES_H

#include "closure_names.h"
#include "recording/snapshot_writer.h"
#include "rts.h"

/* Zeroed but for the writer, it is empty. */
typedef struct {
    hf_snapshot_writer *writer;
    hf_map stacks; /* every one that the program has, with its number plus 1 once it is written */
    hf_u32_vector locations;
    hf_ghc_name function;
    hf_buffer file;
} hf_cost_centres;

hf_error *hf_cost_centres_init(hf_cost_centres *centres) HF_MUST_USE;
void hf_cost_centres_deinit(hf_cost_centres *centres);

/* The writer's resolver. Its context is the hf_cost_centres. */
size_t hf_cost_centres_resolve(void *context, uintptr_t key, hf_source_frame *frames);

/* Gives the node the stack under which the closure was allocated. */
hf_error *hf_cost_centres_sample(hf_cost_centres *centres, uint32_t node, const StgClosure *closure) HF_MUST_USE;

/* If the frame will go on under a cost centre of the program, names the root after it. The name lasts until the next
 * call of any of these functions. */
bool hf_cost_centres_name_frame(hf_cost_centres *centres, const StgWord *frame, hf_snapshot_root *root);

#endif
