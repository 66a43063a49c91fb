/* The distinct frames of an answer, which its nodes refer to by index. */
#ifndef HF_RENDER_VIEWER_FRAMES_H
#define HF_RENDER_VIEWER_FRAMES_H

#include "analysis/stacks/labels.h"
#include "render/json.h"

typedef struct {
    json_t *array; /* NULL once memory has run out */
    hf_strings keys;
    hf_buffer key;
} hf_frame_list;

hf_frame_list hf_frame_list_start(void);

/* The index of the frame, which is added if it is new. */
json_t *hf_frame_list_index(hf_frame_list *list, const char *name, hf_place place);

/* Frees the list and gives its array. */
json_t *hf_frame_list_finish(hf_frame_list *list);

#endif
