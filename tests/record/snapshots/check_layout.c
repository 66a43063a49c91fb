/* Prints each word of the public layout in which the table differs from the compiler's headers. */
#include <stdio.h>

#include "linked_runtime.h"

int main(void)
{
    hf_ocaml_layout compiled;
    if (hf_ocaml_compiled_layout(&compiled))
        return 1;
    const hf_ocaml_layout *known = hf_ocaml_known_layout(compiled.major, compiled.minor, compiled.frame_pointers);
    if (!known)
        return 1;

    int32_t in_headers[sizeof compiled.at / sizeof(int32_t)];
    int32_t in_table[HF_COUNT(in_headers)];
    memcpy(in_headers, &compiled.at, sizeof in_headers);
    memcpy(in_table, &known->at, sizeof in_table);
    for (size_t index = 0; index < HF_COUNT(in_headers); index++) {
        if (in_headers[index] != in_table[index])
            printf("field %zu is %d in the headers, %d in the table\n", index, in_headers[index], in_table[index]);
    }
    printf("checked %u.%u%s\n", known->major, known->minor, known->frame_pointers ? " with frame pointers" : "");
    return 0;
}
