/* Where results about large snapshots are kept from one command to the next, for code that knows nothing of files.
 *
 * An index has a shelf for each result, and a shelf holds numbered runs of bytes. A result's large arrays are made on
 * its shelf and later used from there, so they are never copied. The shelf only lends them: closing it sets the
 * pointers to them to NULL, after which the result is freed like any other. An index that fails only costs time, so
 * nothing here gives an error. */
#ifndef HF_MODEL_SHELF_H
#define HF_MODEL_SHELF_H

#include "base/slice.h"
#include "base/vector.h"

typedef struct {
    void *pointer; /* the address of the result's pointer, which must not move */
    const void *array;
    uint32_t run;
} hf_loan;

typedef struct hf_shelf hf_shelf;

struct hf_shelf {
    uint32_t run_count;
    hf_vector(hf_loan) loans;

    /* For a new shelf: one more run, of zeros. NULL if there is no room, and the shelf can then not be kept. */
    void *(*add)(hf_shelf *shelf, size_t bytes);

    /* Lets later commands find a new shelf. Its runs must not change any more. */
    void (*keep)(hf_shelf *shelf);

    /* For a shelf that was found: a run, which cannot be written to; or NULL if it is damaged. */
    const void *(*get)(hf_shelf *shelf, uint32_t run, size_t *bytes_out);

    void (*destroy)(hf_shelf *shelf);
};

typedef struct hf_index hf_index;

/* `snapshot` is an entry of the source's profile. `key` says which result is meant, and all else that it depends on. */
struct hf_index {
    /* NULL unless this build kept it for the source's present bytes. */
    hf_shelf *(*find)(hf_index *index, size_t snapshot, hf_slice key);

    /* An empty shelf in place of any other with that key; or NULL, as for a small snapshot. */
    hf_shelf *(*start)(hf_index *index, size_t snapshot, hf_slice key);
};

/* Sets `*pointer` to a zeroed array: on the shelf if that is not NULL and has room, and otherwise in memory. False if
 * memory ran out. */
#define hf_shelf_array_new(shelf, pointer, count)                                                                      \
    hf_shelf_allocate((shelf), (void *)(pointer), (count), sizeof **(pointer))
bool hf_shelf_allocate(hf_shelf *shelf, void *pointer, size_t count, size_t size);

/* Sets the pointer at that address to NULL, and frees its array unless the shelf, which may be NULL, has lent it. */
void hf_shelf_array_drop(const hf_shelf *shelf, void *pointer);

/* Sets the pointer at that address to one of the shelf's runs. False if memory ran out. */
bool hf_shelf_lend(hf_shelf *shelf, hf_loan loan);

/* NULL unless the pointer at that address leads to one of the shelf's runs. */
const hf_loan *hf_shelf_find_loan(const hf_shelf *shelf, const void *pointer);

/* Accepts NULL. */
void hf_shelf_close(hf_shelf *shelf);

#endif
