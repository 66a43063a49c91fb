/* Bounds the cost of a sample in a deep recursion, and still tells who began it.
 *
 * Memprof copies only the innermost frames of a stack. For a stack that it has cut, the outermost ones come from an
 * earlier walk to the end, as long as their return addresses are still in their places. Such walks have a budget. */
#ifndef HF_RECORDER_OCAML_STACK_ENDS_H
#define HF_RECORDER_OCAML_STACK_ENDS_H

#include "recording/event_writer.h"

/* How many frames to ask Memprof for. */
size_t hf_stack_ends_inner_depth(void);

/* With the platform's lock, in the sample's callback. A stack that was cut goes on with HF_ELIDED_KEY, and then with
 * its outermost frames if they are known. It lasts until the lock is released. */
void hf_stack_ends_complete(hf_sampled_block *block);

/* Whether the running fiber has parents, which a callback cannot see. It is not known of bytecode. */
bool hf_stack_ends_is_in_inner_fiber(void);

#endif
