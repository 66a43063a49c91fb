/* Finds the runtime's static variables, also in a stripped executable: an exported function that uses one has its
 * address among its instructions. */
#ifndef HF_CAPTURE_ATTACH_LINUX_STATICS_H
#define HF_CAPTURE_ATTACH_LINUX_STATICS_H

#include "capture/attach/linux/target.h"

enum {
    HF_MAX_STATICS = 16
};

/* Distinct, in the order of their first use. The rest are 0. */
typedef struct {
    uintptr_t addresses[HF_MAX_STATICS];
} hf_statics;

/* Empty if there is no such function. */
hf_code_range hf_target_function(const hf_target *target, const char *name);

/* The variables without an initial value that the function uses. */
hf_statics hf_target_statics(hf_target *target, const char *function);

/* The variable with this name, or else the first that the function uses; or 0. */
uintptr_t hf_target_static(hf_target *target, const char *name, const char *function);

#endif
