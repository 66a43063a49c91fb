/* Prints each word of the layout in which the table differs from the compiler's headers. */
#include <stdio.h>

#include <caml/version.h>

#include "linked_runtime.h"

int main(void)
{
    hf_ocaml_layout compiled;
    if (hf_ocaml_compiled_layout(&compiled))
        return 1;
    hf_ocaml_layout known = *hf_ocaml_layout_of(OCAML_VERSION_STRING);
    const char *variant = "";
#ifdef WITH_FRAME_POINTERS
    known.at.first_frame += known.frame_pointer_gap;
    variant = " with frame pointers";
#endif

    int32_t in_headers[sizeof compiled.at / sizeof(int32_t)];
    int32_t in_table[HF_COUNT(in_headers)];
    memcpy(in_headers, &compiled.at, sizeof in_headers);
    memcpy(in_table, &known.at, sizeof in_table);
    for (size_t index = 0; index < HF_COUNT(in_headers); index++) {
        if (in_headers[index] != in_table[index])
            printf("field %zu is %d in the headers, %d in the table\n", index, in_headers[index], in_table[index]);
    }
    printf("checked %s%s\n", known.name, variant);
    return 0;
}
