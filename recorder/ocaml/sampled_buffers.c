#include "ocaml/sampled_buffers.h"

#include "base/shared_word.h"
#include "ocaml/bigarray.h"
#include "ocaml/host.h"

enum {
    ARRAY_IS_ALIVE,
    ARRAY_DIED_YOUNG,
    ARRAY_DIED_OLD,

    /* A search looks at all of a domain's entries, and each costs about as much as writing this many words. */
    WORDS_AN_ENTRY = 4,
};

typedef void (*finaliser)(hf_value array);

/* Guarded by the platform's lock. */
static struct {
    hf_map ids;    /* by the buffer's address */
    hf_map arrays; /* by id, whether the array that was sampled has died */
    void (*report)(uint64_t id, bool from_major_heap);
    uintptr_t operations; /* whose finaliser is ours */
    finaliser original;
    bool has_given_up;
    double debt; /* the words that must yet be sampled to pay for the searches so far */
} buffers;

typedef struct {
    uint64_t words;
    uintptr_t array;
    size_t matches;
    size_t entries;
} search;

static bool is_array_of(uintptr_t block, uint64_t words)
{
    hf_address_space own = {0};
    if (!block || block % HF_WORD_BYTES || (hf_space_word(&own, block - HF_WORD_BYTES) & 0xff) != HF_TAG_CUSTOM)
        return false;
    const char *identifier = (const char *)hf_space_field(&own, hf_space_word(&own, block), HF_CUSTOM_IDENTIFIER);
    if (!identifier || !hf_is_bigarray(identifier) ||
        !(hf_space_field(&own, block, HF_BIGARRAY_FLAGS) & HF_BIGARRAY_IS_ALLOCATED))
        return false;

    /* Versions round the size in different ways. */
    return words - hf_bigarray_bytes(&own, block) / HF_WORD_BYTES <= 1;
}

/* The entry whose callback is running has no user data just then. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the visitor's. */
static void on_entry(void *context, volatile hf_value *user_data)
{
    search *state = context;
    const hf_ocaml_offsets *at = &hf_host.runtime.layout.at;
    hf_address_space own = {0};
    state->entries++;
    if (*user_data != hf_value_of_int(0) ||
        hf_space_word(&own, (uintptr_t)user_data + (uintptr_t)at->sample_words) != state->words)
        return;
    uintptr_t block = hf_space_word(&own, (uintptr_t)user_data + (uintptr_t)at->sample_block);
    if (is_array_of(block, state->words)) {
        state->array = block;
        state->matches++;
    }
}

uintptr_t hf_sampled_buffers_find(uint64_t words, uint64_t samples, double spacing)
{
    hf_platform_lock();
    buffers.debt = HF_MAX(buffers.debt - (double)samples * spacing, 0);
    bool may_search = buffers.debt == 0 && !buffers.has_given_up && !hf_host.snapshot_obstacle;
    hf_platform_unlock();
    if (!may_search)
        return 0;

    search state = {words};
    hf_host.collector->each_sample(hf_host.current_domain(), on_entry, &state);
    hf_platform_lock();
    buffers.debt += (double)state.entries * WORDS_AN_ENTRY;
    hf_platform_unlock();
    return state.matches == 1 ? state.array : 0;
}

/* Does the finaliser's work unless this array is the last of those that share a buffer. Domains may be finalising
 * several at once, so only the step that changes the count can tell. */
static bool leave_to_others(uintptr_t array)
{
    hf_address_space own = {0};
    uintptr_t *shared = (uintptr_t *)hf_space_field(&own, array, HF_BIGARRAY_SHARED);
    if (!shared)
        return false;
    uintptr_t *counter = &shared[HF_BIGARRAY_SHARED_COUNT];
    for (uintptr_t count = (uintptr_t)hf_shared_load((hf_shared_word *)counter); count > 1;) {
        uintptr_t found = hf_exchange_word_if(counter, count, count - 1);
        if (found == count)
            return true;
        count = found;
    }
    return false;
}

static void forget(uintptr_t address)
{
    uint64_t id;
    uint64_t array = ARRAY_IS_ALIVE;
    if (hf_map_remove(&buffers.ids, address, &id) && hf_map_remove(&buffers.arrays, id, &array) &&
        array != ARRAY_IS_ALIVE)
        buffers.report(id, array == ARRAY_DIED_OLD);
}

/* Some libraries free an array's data early, and leave it with none. No noted address can be trusted then. */
static void give_up(void)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&buffers.arrays, &position));) {
        if (entry->value != ARRAY_IS_ALIVE)
            buffers.report(entry->key, entry->value == ARRAY_DIED_OLD);
    }
    hf_map_deinit(&buffers.ids);
    hf_map_deinit(&buffers.arrays);
    buffers.has_given_up = true;
}

static void finalise_array(hf_value array)
{
    hf_address_space own = {0};
    if (hf_space_field(&own, (uintptr_t)array, HF_BIGARRAY_FLAGS) & HF_BIGARRAY_IS_ALLOCATED) {
        if (leave_to_others((uintptr_t)array))
            return;
        hf_platform_lock();
        forget(hf_bigarray_buffer(&own, (uintptr_t)array));
        hf_platform_unlock();
    } else if (!hf_space_field(&own, (uintptr_t)array, HF_BIGARRAY_DATA)) {
        hf_platform_lock();
        give_up();
        hf_platform_unlock();
    }
    buffers.original(array);
}

/* A library may have operations of its own under the same name, which free the data in another way. */
static bool watch_finaliser(uintptr_t operations)
{
    uintptr_t *slot = (uintptr_t *)operations + HF_CUSTOM_FINALISER;
    if (!buffers.operations && !buffers.has_given_up && *slot && *slot == hf_host.optional.caml_ba_finalize) {
        buffers.original = (finaliser)*slot;
        buffers.has_given_up = !hf_patch_word(slot, (uintptr_t)finalise_array);
        buffers.operations = buffers.has_given_up ? 0 : operations;
    }
    return operations == buffers.operations && !buffers.has_given_up;
}

void hf_sampled_buffers_follow(uint64_t id, uintptr_t array, void (*report)(uint64_t id, bool from_major_heap))
{
    hf_address_space own = {0};
    uintptr_t address = hf_bigarray_buffer(&own, array);
    buffers.report = report;
    if (!watch_finaliser(*(const uintptr_t *)array))
        return;
    forget(address);
    if (hf_map_put(&buffers.ids, address, id) || hf_map_put(&buffers.arrays, id, ARRAY_IS_ALIVE))
        hf_map_remove(&buffers.ids, address, NULL);
}

bool hf_sampled_buffers_defer(uint64_t id, bool from_major_heap)
{
    uint64_t *array = hf_map_find(&buffers.arrays, id);
    if (array)
        *array = from_major_heap ? ARRAY_DIED_OLD : ARRAY_DIED_YOUNG;
    return array != NULL;
}

bool hf_sampled_buffers_has(uint64_t id)
{
    return hf_map_find(&buffers.arrays, id) != NULL;
}

void hf_sampled_buffers_each(hf_ocaml_sample_visitor visit, void *walker)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&buffers.ids, &position));)
        visit(walker, (hf_ocaml_sample){.id = entry->value, .buffer = (uintptr_t)entry->key});
}
