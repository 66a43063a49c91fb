/* Pointers that leave OCaml's heap, and lead to none of its static data. */
#include <sys/mman.h>

#include <caml/mlvalues.h>

value foreign_string(value unit);
value unreadable_pointer(value unit);

enum {
    PAGE_BYTES = 4096,
    BLACK = 3 << 8,
};

value foreign_string(value unit)
{
    static struct {
        header_t header;
        char bytes[8];
    } block = {1 << 10 | BLACK | String_tag, "foreign"};
    (void)unit;
    return (value)block.bytes;
}

/* Only OCaml 4 allows it. */
value unreadable_pointer(value unit)
{
    (void)unit;
    return (value)mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE_BYTES / 2;
}
