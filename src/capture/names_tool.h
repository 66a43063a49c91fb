/* Runs a holdfast-types that suits a program: the one on PATH, or else one that it builds and keeps in a cache.
 * On Windows it tries those of opam's switches instead. */
#ifndef HF_CAPTURE_NAMES_TOOL_H
#define HF_CAPTURE_NAMES_TOOL_H

#include "base/buffer.h"
#include "base/interned.h"
#include "base/slice.h"

/* names/build.sh and the sources that it builds. */
extern const hf_slice hf_reader_bundle;

typedef struct {
    const char *executable;
    hf_slice version;               /* of its OCaml, such as 5.3 or 5.3.0 */
    double started;                 /* in seconds since 1970 */
    const char *const *directories; /* of build files; ends in NULL */
    const hf_strings *request;      /* see formats/recording/names_request.h */
    bool may_build;
    bool was_just_run; /* so a compiler near it may be run too, which a recording's word would not justify */
} hf_names_question;

/* Appends the table, or nothing if there is nothing to tell. HF_ERROR_ABSENT means that there is no reader at all, and
 * HF_ERROR_UNRECOGNISED that the only one is on PATH and of another compiler. */
hf_error *hf_ask_names_tool(const hf_names_question *question, hf_buffer *table) HF_MUST_USE;

#endif
