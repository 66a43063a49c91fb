/* Records an OCaml program: joins the sampler to the session and the snapshots.
 *
 * Call these from a thread that holds the OCaml runtime, where it could collect. Trouble is never the program's
 * concern: it gives a notice, and recording stops. Texts must lie outside the OCaml heap. */
#ifndef HF_RECORDER_OCAML_RECORDER_H
#define HF_RECORDER_OCAML_RECORDER_H

#include "base/slice.h"
#include "recording/options.h"

/* Does nothing unless HOLDFAST is set. */
void hf_recorder_start_from_variables(void);
void hf_recorder_start(const char *path, const hf_recorder_options *options);

bool hf_recorder_is_on(void);
void hf_recorder_mark(hf_slice name);
void hf_recorder_snapshot(hf_slice name);

/* Takes the last snapshots and ends the recording. */
void hf_recorder_stop(void);

/* For Stdlib.at_exit: takes the last snapshots, but leaves the rest until no OCaml code will run any more, since a
 * collection now would run finalisers that the program does not expect. */
void hf_recorder_at_exit(void);

/* Consumes `error`, and tells the user that it keeps the program from being recorded. */
void hf_recorder_refuse(hf_error *error);

#endif
