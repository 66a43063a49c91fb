/* Memprof's tables on OCaml 5.3, where each domain has its own. Both functions do nothing on other versions. */
#ifndef HF_RECORDER_OCAML_DOMAIN_SAMPLES_H
#define HF_RECORDER_OCAML_DOMAIN_SAMPLES_H

#include <stdbool.h>
#include <stdint.h>

/* From now on, a live block is never reported as collected. */
void hf_domain_samples_protect(void);

/* A domain runs its own callbacks, so a blocked one keeps its collections to itself. This delivers those of all
 * domains now; the callbacks then come with the id 0. */
void hf_domain_samples_deliver(void (*collection)(uint64_t id, bool from_major_heap));

#endif
