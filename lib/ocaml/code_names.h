/* Names the addresses in a CPU sample's stack, whether they lie in OCaml code or in C.
 *
 * A return address of OCaml code has a descriptor, with its inlined calls. The address where a thread was stopped has
 * none: its function is spelled as that function's descriptors spell it, so that it has one name as caller and callee.
 */
#ifndef HF_OCAML_CODE_NAMES_H
#define HF_OCAML_CODE_NAMES_H

#include "ocaml/frames.h"
#include "ocaml/names.h"

/* Set in the key of an address where the thread was stopped; the others are return addresses. */
#define HF_STOPPED_HERE ((uintptr_t)1 << 62)

typedef struct {
    const hf_symbols *symbols;
    const hf_ocaml_frames *frames; /* zeroed if the runtime is not known */
    hf_ocaml_name name;            /* of the last answer */
} hf_code_names;

typedef struct {
    uintptr_t address;
    bool is_return; /* it follows a call; otherwise the thread was stopped there */

    /* From line tables, where there are any. */
    const char *file;
    uint32_t line;
} hf_code_address;

/* As a resolver does, it stores frames from the innermost and returns their number: 0 if no symbol covers the address.
 */
size_t hf_code_names_resolve(hf_code_names *names, hf_code_address code, hf_source_frame *source);

/* Whether the function is the recorder's, or a part of the runtime that works only for it. */
bool hf_code_names_is_overhead(const hf_code_names *names, uintptr_t address);

/* What a thread is for, if the runtime starts its threads of one kind in the function at `address`; else NULL. */
const char *hf_code_names_thread(const hf_code_names *names, uintptr_t address);

#endif
