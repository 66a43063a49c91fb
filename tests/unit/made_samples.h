/* A source of seeded random allocations and CPU samples, with all that it will deliver laid out for an oracle.
 *
 * It has three processes: 100 lasts to the end, 101 ends early, and 102 is replaced by exec. Times repeat often. */
#ifndef HF_TESTS_MADE_SAMPLES_H
#define HF_TESTS_MADE_SAMPLES_H

#include "base/settings.h"
#include "model/source.h"

enum {
    MADE_MAX_DEPTH = 9,
    MADE_MAX_BLOCKS = 400,
    MADE_MAX_EVENTS = 3 * MADE_MAX_BLOCKS + 2,
    MADE_MAX_SETTINGS = 12,
};

/* Each is delivered both as an allocation and as a CPU sample. */
typedef struct {
    hf_allocation allocation;
    hf_location_id locations[MADE_MAX_DEPTH];
    size_t first_event;
    size_t last_event; /* its collection or its process's end; SIZE_MAX if neither comes */
    bool promoted;
    bool collected;
} made_block;

typedef struct {
    enum {
        MADE_ALLOCATION,
        MADE_PROMOTION,
        MADE_COLLECTION,
        MADE_PROCESS_END
    } kind;
    uint64_t time;
    size_t subject; /* a block, or a process */
} made_event;

typedef struct {
    hf_source source;
    hf_warnings warnings;
    made_block blocks[MADE_MAX_BLOCKS];
    size_t block_count;
    made_event events[MADE_MAX_EVENTS];
    size_t event_count;
    unsigned readings;
} made_samples;

made_samples *made_samples_create(uint64_t seed, size_t block_count);
void made_samples_destroy(made_samples *made);

typedef struct {
    char text[256];
    hf_setting items[MADE_MAX_SETTINGS];
    hf_settings list;
} made_settings;

/* Splits "focus=A cpu" into settings, which last as long as `storage`. */
const hf_settings *made_settings_parse(made_settings *storage, const char *text);

#endif
