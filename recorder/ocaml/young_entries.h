/* Before the callback for a block of the major heap, OCaml 5.3.0 copies its stack into the minor heap and stores that
 * in the block's entry, but does not count the entry as young again. If a minor collection follows at once, as one that
 * another domain asks for can, the callback gets a pointer to freed memory. */
#ifndef HF_RECORDER_OCAML_YOUNG_ENTRIES_H
#define HF_RECORDER_OCAML_YOUNG_ENTRIES_H

/* Call when a minor collection begins, with the domain's `memprof`. Every entry with a callback to come is then young.
 */
void hf_young_entries_widen(void *domain_samples);

#endif
