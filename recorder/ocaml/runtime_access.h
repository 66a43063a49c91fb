/* OCaml's two ways to a point where an errand can run. See core/errands.h. */
#ifndef HF_RECORDER_OCAML_RUNTIME_ACCESS_H
#define HF_RECORDER_OCAML_RUNTIME_ACCESS_H

#include "ocaml/host.h"

/* Each is for a thread that holds the runtime, before sampling starts. They do nothing if a symbol is missing. */
void hf_runtime_access_4_start(void);
void hf_runtime_access_5_start(void);

static inline void hf_runtime_access_start(void)
{
    (hf_host.runtime.layout.has_domains ? hf_runtime_access_5_start : hf_runtime_access_4_start)();
}

#endif
