/* Written by scripts/describe-ocaml from the compilers' sources. Run that instead of editing this. */
#ifndef HF_OCAML_VERSIONS_H
#define HF_OCAML_VERSIONS_H

/* clang-format off */
#define HF_OCAML_IS_DESCRIBED(number) ((number) == 413 || (number) == 414 || (number) == 503 || (number) == 504 || (number) == 505)
#define HF_OCAML_DESCRIBED_VERSIONS "4.13, 4.14, 5.3, 5.4 or 5.5"
/* clang-format on */

#endif
