/* OCaml's symbols as its debug information spells the same functions: Stdlib__List.map, Login.(fun).
 *
 * It is here because readers of other profilers' files and the recorder both need it. */
#ifndef HF_BASE_DEMANGLE_H
#define HF_BASE_DEMANGLE_H

#include "base/buffer.h"
#include "base/slice.h"

/* Appends the name for a symbol of OCaml 4 (camlStdlib__List__map_123), of OCaml 5 (camlStdlib__List.map_123) or as
 * perf prints either (Stdlib.List.map_123). The stamp is dropped, as a rebuild changes it. Any other symbol is
 * appended as it is, and gives false. */
bool hf_demangle(hf_slice symbol, hf_buffer *name);

#endif
