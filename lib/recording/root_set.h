/* Gathers the values of roots, so that roots with one description become one root: the frames of a recursion, the
 * finalisers with one function. Otherwise what they hold in common would seem shared. A zeroed set is empty. */
#ifndef HF_RECORDING_ROOT_SET_H
#define HF_RECORDING_ROOT_SET_H

#include "base/address_table.h"
#include "recording/snapshot_writer.h"

typedef struct {
    hf_strings texts;
    hf_strings descriptions;
    hf_address_table held; /* values by the number of their root's description */
} hf_root_set;

void hf_root_set_deinit(hf_root_set *set);

/* Copies the texts. */
hf_error *hf_root_set_add(hf_root_set *set, hf_snapshot_root root, uintptr_t value) HF_MUST_USE;

/* Begins each root, calls `add_edge` with each of its values, and leaves the set without values. */
hf_error *hf_root_set_write(hf_root_set *set, hf_snapshot_writer *writer,
                            hf_error *(*add_edge)(void *context, uintptr_t value), void *context) HF_MUST_USE;

#endif
