/* The report of `holdfast waste`. */
#ifndef HF_RENDER_HEAP_WASTE_H
#define HF_RENDER_HEAP_WASTE_H

#include "render/heap/answers.h"
#include "render/heap/text.h"

hf_heap_report hf_heap_waste_text;
hf_heap_answer hf_heap_answer_waste;

#endif
