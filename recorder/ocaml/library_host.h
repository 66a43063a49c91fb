/* The runtime that the library was compiled for. */
#ifndef HF_RECORDER_OCAML_LIBRARY_HOST_H
#define HF_RECORDER_OCAML_LIBRARY_HOST_H

#include <stdbool.h>

/* Fills in hf_host. The module Holdfast must have registered its closures. */
void hf_library_host_init(bool is_native);

#endif
