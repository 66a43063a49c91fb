/* How much of this process OCaml's heaps have, for core/surveys.h. Both functions need the runtime. */
#ifndef HF_RECORDER_OCAML_HEAP_SURVEY_H
#define HF_RECORDER_OCAML_HEAP_SURVEY_H

#include "core/surveys.h"

/* For a runtime that is not described, surveys then have only what the system says. */
void hf_ocaml_survey_start(bool has_samples);

/* With the lock held: samples say that about this much was allocated straight in the major heap. */
void hf_ocaml_survey_on_major_allocation(uint64_t bytes);

#endif
