/* The report of `holdfast waste`. */
#ifndef HF_REPORT_HEAP_WASTE_H
#define HF_REPORT_HEAP_WASTE_H

#include "report/heap/answers.h"
#include "report/heap/text.h"

hf_heap_report hf_heap_waste_text;
hf_heap_answer hf_heap_answer_waste;

#endif
