/* pprof's profile.proto, compressed with gzip. */
#ifndef HF_EXPORT_PPROF_H
#define HF_EXPORT_PPROF_H

#include "analysis/stacks/stack_sums.h"
#include "os/os.h"

/* Fails unless each `label` setting is KEY=VALUE, with a key that Pyroscope and Parca accept and that no other has. */
hf_error *hf_pprof_check_labels(const hf_settings *settings) HF_MUST_USE;

/* For HF_SHOW_LOCATIONS. Every sample gets the labels of `settings`, which have been checked. */
hf_error *hf_pprof_write(const hf_stack_sums *sums, const hf_settings *settings, hf_file *output) HF_MUST_USE;

#endif
