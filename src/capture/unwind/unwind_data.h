/* The unwind data that x86-64 Windows requires of every C function that has a frame. */
#ifndef HF_CAPTURE_UNWIND_UNWIND_DATA_H
#define HF_CAPTURE_UNWIND_UNWIND_DATA_H

#include "capture/unwind/machine.h"

/* The address of the table's entry for the function that holds `address`, or 0. */
uintptr_t hf_unwind_data_find(hf_address_space *space, const hf_image *image, uintptr_t address);

/* Takes `machine` to the moment after that function has returned. A stopped thread may also be in a prologue or an
 * epilogue. False for data that is not understood. */
bool hf_unwind_data_apply(hf_address_space *space, const hf_image *image, uintptr_t entry, bool is_stopped,
                          hf_machine *machine);

#endif
