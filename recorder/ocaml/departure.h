/* Notices when the program leaves by a way that no exit handler of OCaml's can see. */
#ifndef HF_RECORDER_OCAML_DEPARTURE_H
#define HF_RECORDER_OCAML_DEPARTURE_H

/* All but the first may collect. */
typedef struct {
    void (*before_exec)(void);
    void (*before_immediate_exit)(void); /* Unix._exit */
    void (*after_exit_handlers)(void);   /* only where hf_host.do_exit is set */
} hf_departure_handlers;

/* Each way out is noticed once, so a program whose exec fails and that tries the same function again is not. */
void hf_departure_watch(hf_departure_handlers handlers);

#endif
