#include "model/shelf.h"

static void *array_at(const void *pointer)
{
    void *array;
    memcpy((void *)&array, pointer, sizeof array);
    return array;
}

static void set_pointer(void *pointer, const void *array)
{
    memcpy(pointer, (const void *)&array, sizeof array);
}

bool hf_shelf_lend(hf_shelf *shelf, hf_loan loan)
{
    if (hf_vector_push(&shelf->loans, loan))
        return false;
    set_pointer(loan.pointer, loan.array);
    return true;
}

bool hf_shelf_allocate(hf_shelf *shelf, void *pointer, size_t count, size_t size)
{
    void *array = shelf && count > 0 && count <= (size_t)PTRDIFF_MAX / size ? shelf->add(shelf, count * size) : NULL;
    if (array)
        return hf_shelf_lend(shelf, (hf_loan){pointer, array, shelf->run_count - 1});
    set_pointer(pointer, hf_allocate(count, size));
    return array_at(pointer) != NULL;
}

const hf_loan *hf_shelf_find_loan(const hf_shelf *shelf, const void *pointer)
{
    for (size_t index = 0; shelf && index < shelf->loans.count; index++) {
        if (shelf->loans.items[index].array == array_at(pointer))
            return &shelf->loans.items[index];
    }
    return NULL;
}

void hf_shelf_array_drop(const hf_shelf *shelf, void *pointer)
{
    if (!hf_shelf_find_loan(shelf, pointer))
        hf_free(array_at(pointer));
    set_pointer(pointer, NULL);
}

void hf_shelf_close(hf_shelf *shelf)
{
    if (!shelf)
        return;
    for (size_t index = 0; index < shelf->loans.count; index++) {
        if (array_at(shelf->loans.items[index].pointer) == shelf->loans.items[index].array)
            set_pointer(shelf->loans.items[index].pointer, NULL);
    }
    hf_vector_deinit(&shelf->loans);
    shelf->destroy(shelf);
}
