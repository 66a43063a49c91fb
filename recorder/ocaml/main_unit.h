/* The end of a bytecode program's main unit, where the bindings that it does not export become garbage. Native code
 * keeps them to the exit, and they are often what the user is after. */
#ifndef HF_RECORDER_OCAML_MAIN_UNIT_H
#define HF_RECORDER_OCAML_MAIN_UNIT_H

/* Has the program call `at_end` just before, where a collection could run. It does nothing if there are no such
 * bindings, in native code, or a second time. The interpreter must have been prepared. */
void hf_main_unit_watch(void (*at_end)(void));

#endif
