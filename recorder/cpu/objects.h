/* The executable and the libraries that are loaded, in a form that a signal handler can search.
 *
 * A list is never changed or freed once it is published; a new one takes its place. */
#ifndef HF_RECORDER_CPU_OBJECTS_H
#define HF_RECORDER_CPU_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t code_start;
    uintptr_t code_end;
    uintptr_t bias;
    const uint8_t *unwind_index; /* may be NULL */
    char *path;                  /* empty for the executable */
    bool is_recorder;            /* one of our libraries */
} hf_object;

typedef struct {
    uint64_t loads; /* both count since the process began */
    uint64_t unloads;
    size_t count;
    hf_object items[];
} hf_objects;

/* Publishes a new list if a library came or went. Needs the platform's lock. */
void hf_objects_refresh(void);

/* Never NULL. */
const hf_objects *hf_objects_current(void);

/* The object whose code holds the address, or NULL. */
const hf_object *hf_objects_find(const hf_objects *objects, uintptr_t address);

/* Whether two entries, of any lists, are one file at one place. */
bool hf_objects_are_same(const hf_object *first, const hf_object *second);

#endif
