/* Numbers keys from 0 in the order of their first use, so that an export lists only what it refers to. A zeroed
 * numbering is empty. */
#ifndef HF_EXPORT_NUMBERING_H
#define HF_EXPORT_NUMBERING_H

#include "base/map.h"
#include "base/vector.h"

typedef struct {
    hf_map numbers;     /* from 1 */
    hf_u64_vector keys; /* by number */
} hf_numbering;

static inline void hf_numbering_deinit(hf_numbering *numbering)
{
    hf_map_deinit(&numbering->numbers);
    hf_vector_deinit(&numbering->keys);
}

static inline hf_error *hf_numbering_use(hf_numbering *numbering, uint64_t key, uint64_t *number_out)
{
    uint64_t *number = hf_map_slot(&numbering->numbers, key);
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&numbering->keys, key));
        *number = numbering->keys.count;
    }
    *number_out = *number - 1;
    return NULL;
}

#endif
