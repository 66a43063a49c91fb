/* Has a domain of OCaml 5 hand its samples to the others before it ends.
 *
 * The runtime does so only after the domain has stopped taking part in collections. If a major cycle ends in between,
 * the samples are not told which of their blocks died, and the next cycle reads those blocks after they are freed. */
#ifndef HF_RECORDER_OCAML_ENDING_DOMAINS_H
#define HF_RECORDER_OCAML_ENDING_DOMAINS_H

/* For good, and from the domain that starts Memprof. It does nothing on OCaml 4. */
void hf_ending_domains_protect(void);

#endif
