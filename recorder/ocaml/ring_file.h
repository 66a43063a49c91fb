/* Prepares the file in which OCaml 5 will keep its rings of events, for a program that has not asked for them.
 *
 * By default the runtime makes it in the current directory. It aborts the program if it cannot, also in every fork, and
 * the program dies of SIGBUS if the disk fills later. So we choose a directory that works. On Linux the name there is
 * only a link to memory. */
#ifndef HF_RECORDER_OCAML_RING_FILE_H
#define HF_RECORDER_OCAML_RING_FILE_H

#define HF_RINGS_DIRECTORY_VARIABLE "OCAML_RUNTIME_EVENTS_DIR"

/* Just before the runtime starts its rings in this process. NULL, or why it must not. */
const char *hf_ring_file_prepare(void);

#endif
