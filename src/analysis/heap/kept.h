/* Takes a result about a heap from the index, or else computes it and leaves it there. */
#ifndef HF_ANALYSIS_HEAP_KEPT_H
#define HF_ANALYSIS_HEAP_KEPT_H

#include "analysis/heap/packer.h"
#include "model/source.h"

enum {
    HF_KEPT_ONE_IN = 200 /* a result about one value is worth keeping if that is this part of the heap */
};

typedef struct {
    /* Makes its large arrays on the shelf, which may be NULL. It asks for no other result that is kept. */
    hf_error *(*compute)(void *context, hf_shelf *shelf);
    void (*pack)(void *context, hf_packer *packer);

    /* Empties a result that is half made. */
    void (*discard)(void *context);
} hf_result_type;

typedef struct {
    char text[48];
} hf_short_key;

/* The key of a result that depends only on a number. */
hf_short_key hf_short_key_of(const char *name, uint64_t number);

/* An empty key says that the result is not to be kept. The warnings that computing gave come again when it is read.
 * The caller closes the shelf, which may be NULL, before it frees the result. */
hf_error *hf_result_obtain(hf_source *source, size_t snapshot, hf_slice key, const hf_result_type *type, void *context,
                           hf_shelf **shelf_out) HF_MUST_USE;

#endif
