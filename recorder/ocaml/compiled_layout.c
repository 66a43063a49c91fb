#include "linked_runtime.h"

#include "arch/processor.h"

/* The runtime's headers describe native code only under these names, which its own build defines. */
#define CAML_INTERNALS
#define NATIVE_CODE
#ifndef CAML_NAME_SPACE
#define CAML_NAME_SPACE
#endif
#if defined(HF_ARCH_X86_64)
#define TARGET_amd64
#elif defined(HF_ARCH_ARM64)
#define TARGET_arm64
#endif

#include <caml/version.h>

#include "ocaml/versions.h"

/* The internal headers of an unknown version may not even compile with what follows. */
#if HF_OCAML_IS_DESCRIBED(OCAML_VERSION / 100) && defined(HF_ARCH_IS_KNOWN)

#include "header_offsets.h"

static hf_error *take_from_headers(hf_ocaml_offsets *at)
{
#define ASSIGN(field, offset) at->field = (int32_t)(offset);
    HF_HEADER_OFFSETS(ASSIGN)
    return NULL;
}

#else

static hf_error *take_from_headers(hf_ocaml_offsets *at)
{
    (void)at;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "heap snapshots need an x86-64 or arm64 processor");
}

#endif

hf_error *hf_ocaml_compiled_layout(hf_ocaml_layout *layout_out)
{
    const hf_ocaml_layout *known = hf_ocaml_layout_of(OCAML_VERSION_STRING);
    if (!known) {
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "this holdfast does not know the heap of OCaml " OCAML_VERSION_STRING
                               "; update holdfast, or build the program with OCaml " HF_OCAML_DESCRIBED_VERSIONS);
    }
    if (sizeof(void *) == 8)
        *layout_out = *known;
    return take_from_headers(&layout_out->at);
}
