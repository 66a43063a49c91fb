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
#elif defined(HF_ARCH_I386)
#define TARGET_i386
#endif
#if defined(HF_ARCH_I386) && defined(_MSC_VER)
#define SYS_win32
#endif

#include <caml/version.h>

#include "ocaml/versions.h"

/* The internal headers of an unknown version may not even compile with what follows. */
#if HF_OCAML_IS_DESCRIBED(OCAML_VERSION / 100)

#include "header_offsets.h"

static void take_from_headers(hf_ocaml_offsets *at)
{
#define ASSIGN(field, offset) at->field = (int32_t)(offset);
    HF_HEADER_OFFSETS(ASSIGN)
#if defined(HF_ARCH_IS_KNOWN) || (defined(HF_ARCH_I386) && OCAML_VERSION_MAJOR < 5)
    HF_STACK_OFFSETS(ASSIGN)
#endif
}

#else

static void take_from_headers(hf_ocaml_offsets *at)
{
    (void)at;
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
    *layout_out = *known;
    take_from_headers(&layout_out->at);
    return NULL;
}
