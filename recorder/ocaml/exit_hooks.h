/* Notices when the program leaves by a way that no exit handler of OCaml's can see. */
#ifndef HF_RECORDER_OCAML_EXIT_HOOKS_H
#define HF_RECORDER_OCAML_EXIT_HOOKS_H

#include <stdbool.h>

/* All but the first may collect. That one may take a snapshot. */
typedef struct {
    void (*before_exec)(void);
    void (*before_immediate_exit)(void); /* Unix._exit */
    void (*after_exit_handlers)(void);   /* only where hf_host.do_exit is set */
} hf_exit_handlers;

/* Each way out is noticed once, so a program whose exec fails and that tries the same function again is not. */
void hf_exit_hooks_install(hf_exit_handlers handlers);

/* Whether `after_exit_handlers` will be called. It takes a known processor, and leave to change code. */
bool hf_exit_hooks_see_last_handler(void);

#endif
