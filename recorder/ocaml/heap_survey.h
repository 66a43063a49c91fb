/* How much of this process OCaml's heaps have, for core/surveys.h. Both functions need the lock and the runtime. */
#ifndef HF_RECORDER_OCAML_HEAP_SURVEY_H
#define HF_RECORDER_OCAML_HEAP_SURVEY_H

#include "core/surveys.h"

/* It sets nothing for a runtime that is not described, or for bytecode. */
hf_heap_surveyor hf_ocaml_survey_heaps;

/* Samples say that about this much was allocated straight in the major heap. */
void hf_ocaml_survey_on_major_allocation(uint64_t bytes);

#endif
