#include <stdlib.h>

#include <caml/mlvalues.h>

enum {
    LIVE_BLOCKS = 1024
};

/* Replaces blocks of 16 to 256 bytes, and does nothing with them. */
value malloc_loop(value rounds)
{
    static void *volatile blocks[LIVE_BLOCKS];
    for (long round = 0; round < Long_val(rounds); round++) {
        free(blocks[round % LIVE_BLOCKS]);
        blocks[round % LIVE_BLOCKS] = malloc(16 + round * 7 % 241);
    }
    return Val_unit;
}
