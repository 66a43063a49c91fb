/* Keeps Memprof from drawing samples for a while, at no cost to the program.
 *
 * Gc.Memprof.stop would not do. OCaml 4 then forgets the blocks that it follows, so they would seem never to die, and
 * in OCaml 5 a new start does not reach the domains that are running. So the profile stays. In OCaml 4 its rate is set
 * to 0. In OCaml 5, whose domains share it, its status is set to stopped and back. */
#ifndef HF_RECORDER_OCAML_MEMPROF_SWITCH_H
#define HF_RECORDER_OCAML_MEMPROF_SWITCH_H

#include <stdbool.h>

/* For a thread that holds the runtime where a snapshot could be taken, while Memprof is ours. It may stop the world,
 * and runs no OCaml code. It asks only once no other thread can be switching. If this runtime's variables are out of
 * our reach it does nothing, and samples go on coming. */
void hf_memprof_switch(bool (*should_draw)(void));

#endif
