/* Notices when the program leaves through the Unix library, which runs no exit handler. */
#ifndef HF_RECORDER_OCAML_DEPARTURE_H
#define HF_RECORDER_OCAML_DEPARTURE_H

/* `before_exec` must not call the runtime; `before_exit` may. Each way out is noticed once, so a program whose exec
 * fails and that tries the same function again is not. */
void hf_departure_watch(void (*before_exec)(void), void (*before_exit)(void));

#endif
