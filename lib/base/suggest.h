/* Finds the name that the user probably meant. Start one, show it every candidate, then read `best`. */
#ifndef HF_BASE_SUGGEST_H
#define HF_BASE_SUGGEST_H

#include <stddef.h>

typedef struct {
    const char *wrong;
    const char *best; /* borrowed from the candidates; NULL if none is near */
    size_t distance;
} hf_suggestion;

hf_suggestion hf_suggestion_start(const char *wrong);
void hf_suggestion_consider(hf_suggestion *suggestion, const char *candidate);

#endif
