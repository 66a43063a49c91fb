/* What the numbers of OCaml's Runtime_events mean, as its own library spells it. An unknown number gives NULL. */
#ifndef HF_FORMATS_RUNTIME_EVENTS_NAMES_H
#define HF_FORMATS_RUNTIME_EVENTS_NAMES_H

#include "model/timeline.h"

/* `version` is OCaml's, as 503 for 5.3. */
const char *hf_runtime_phase_name(unsigned version, unsigned number);
const char *hf_runtime_counter_name(unsigned number);
const char *hf_runtime_lifecycle_name(unsigned number);

/* The pauses are the phases that olly counts, which hold all the others. */
hf_span_kind hf_runtime_phase_kind(hf_slice name);

#endif
