/* What the kinds of waste and of weak table are called, and what to do about each. */
#ifndef HF_RENDER_HEAP_WASTE_KINDS_H
#define HF_RENDER_HEAP_WASTE_KINDS_H

#include "analysis/heap/waste.h"

typedef struct {
    const char *key;
    const char *title;
    const char *advice;
} hf_waste_words;

extern const hf_waste_words hf_waste_kinds[HF_WASTE_KIND_COUNT];
extern const hf_waste_words hf_weak_kinds[HF_WEAK_KIND_COUNT];

#endif
